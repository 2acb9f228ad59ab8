#include "trace/origin.h"

#include <algorithm>

namespace neartie {
namespace {

/// The tracer's name for a node that computes nothing, and only gives a name to what came before it.
constexpr std::string_view OnlyAView = "VIEW";

/// The places of the nodes that ran since the last one that was seen to be equal, and of those earlier ones that the
/// origin is computed from and that have no hash.
std::set<std::size_t> nodesNotCompared(const TracedPair& pair, const OriginPlace& place, std::size_t side) {
    std::size_t first = 0;
    for (const CommonNode& node : pair.commonNodes(place.position))
        if (node[side] < place.node[side] && pair.differs(place.position, node).has_value())
            first = std::max(first, node[side] + 1);
    const TraceGraph& graph = pair.side(side).graph(place.position);
    const std::vector<std::size_t>& sources = graph[place.node[side]].unhashedSources;
    std::set<std::size_t> nodes(sources.begin(), sources.end());
    for (std::size_t index = first; index < place.node[side]; ++index)
        nodes.insert(index);
    std::erase_if(nodes, [&](std::size_t index) { return graph[index].op == OnlyAView; });
    return nodes;
}

/// A node that could not be compared is the origin all the same, if it read other weights.
OriginPlace withWeightsBlamed(const TracedPair& pair, OriginPlace place) {
    const std::set<std::size_t> unseen = nodesNotCompared(pair, place, 1);
    for (const CommonNode& node : pair.commonNodes(place.position))
        if (unseen.contains(node[1]) &&
            readOtherWeights(pair.side(0).graph(place.position)[node[0]], pair.side(1).graph(place.position)[node[1]]))
            return {place.position, node, place.lowestDiffering};
    return place;
}

Origin::Kind kindOfOrigin(const Origin& origin, const TraceNode& a, const TraceNode& b) {
    if (readOtherWeights(a, b))
        return Origin::Kind::Weights;
    if (origin.notCompared[0] != origin.notCompared[1])
        return Origin::Kind::Graphs;
    const bool sameSettings = a.inputTypes == b.inputTypes && a.parameters == b.parameters &&
                              a.bytesPerRow == b.bytesPerRow && a.weightsLayout == b.weightsLayout;
    return sameSettings ? Origin::Kind::Kernel : Origin::Kind::Settings;
}

} // namespace

bool readOtherWeights(const TraceNode& a, const TraceNode& b) {
    return a.weightsHash != b.weightsHash && (a.weightsLayout == b.weightsLayout || a.inputTypes != b.inputTypes);
}

std::optional<OriginPlace> findOrigin(const TracedPair& pair) {
    const TracedSequence& b = pair.side(1);
    std::optional<OriginPlace> first;
    for (std::size_t position = 0; position < pair.commonLength(); ++position) {
        // A step runs each node for all of its rows before it goes on to the next node.
        if (first && b.row(position).step != b.row(first->position).step)
            break;
        for (const CommonNode& node : pair.commonNodes(position))
            if (pair.differs(position, node) == true && (!first || node[1] < first->node[1]))
                first = OriginPlace{position, node, first ? first->lowestDiffering : position};
    }
    return first;
}

Origin describeOrigin(const TracedPair& pair, const OriginPlace& firstDiffering) {
    const OriginPlace place = withWeightsBlamed(pair, firstDiffering);
    const TraceNode& ofB = pair.side(1).graph(place.position)[place.node[1]];
    Origin origin{.op = ofB.op,
                  .tensor = ofB.tensor,
                  .layer = ofB.layer >= 0 ? std::optional(ofB.layer) : std::nullopt,
                  .position = place.position,
                  .outputsOnly = ofB.outputsOnly,
                  .weights = ofB.weights};
    for (std::size_t side = 0; side < place.node.size(); ++side) {
        const TraceNode& node = pair.side(side).graph(place.position)[place.node[side]];
        const TraceStep& step = pair.side(side).step(place.position);
        origin.rows[side] = node.outputsOnly ? step.outputs : step.rows;
        origin.backend[side] = node.backend;
        origin.inputTypes[side] = node.inputTypes;
        origin.weightsLayout[side] = node.weightsLayout;
        for (const std::size_t index : nodesNotCompared(pair, place, side))
            origin.notCompared[side].push_back(pair.side(side).graph(place.position)[index].op);
        if (origin.op == OnlyAView && !origin.notCompared[side].empty())
            origin.op = origin.notCompared[side].back();
    }
    origin.kind = kindOfOrigin(origin, pair.side(0).graph(place.position)[place.node[0]], ofB);
    return origin;
}

} // namespace neartie
