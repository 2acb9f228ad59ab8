#include "trace/closer_look.h"

#include "base/files.h"
#include "base/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

/// The server holds A's values in its memory, so the closer look ends at the position that reaches this.
constexpr std::size_t MostBytesKept = 256 * MiB;

std::optional<DifferenceSize> sizeIn(const Json& record) {
    const Json& size = member(record, "size");
    const auto valueOfSide = [&](std::size_t side) {
        return static_cast<float>(
            std::clamp(numberOf(element(member(size, "farthest"), side)).value_or(0), -3e38, 3e38));
    };
    const std::optional<double> relative = numberOf(member(size, "relative"));
    if (!relative)
        return std::nullopt;
    return DifferenceSize{static_cast<std::size_t>(integerOf(member(size, "differing")).value_or(0)),
                          static_cast<std::size_t>(integerOf(member(size, "of")).value_or(0)),
                          *relative,
                          {valueOfSide(0), valueOfSide(1)}};
}

std::optional<TracedSum> sumIn(const Json& record) {
    constexpr std::size_t MostTermsShown = 8;
    const Json& sum = member(record, "sum");
    if (!sum.is_object())
        return std::nullopt;
    const auto countOf = [](const Json& number) -> std::optional<std::size_t> { return integerOf(number); };
    TracedSum read{
        countOf(member(sum, "terms")).value_or(0),
        {},
        numberOf(member(sum, "exact")).value_or(0),
        {countOf(element(member(sum, "running_sums"), 0)), countOf(element(member(sum, "running_sums"), 1))}};
    for (const Json& term : arrayAt(sum, "first"))
        if (read.firstTerms.size() < MostTermsShown)
            read.firstTerms.push_back(numberOf(term).value_or(0));
    return read;
}

/// With the same inputs, two results lie no further apart than their two errors.
bool hadOtherInputs(const Origin& origin) {
    const auto [ofA, ofB] = origin.float64Error;
    return origin.size && ofA && ofB &&
           std::abs(origin.size->farthest[0] - origin.size->farthest[1]) > 2 * (*ofA + *ofB);
}

std::optional<Json> recordOfOrigin(std::string_view records) {
    std::optional<Json> found;
    forEachTraceRecord(records, [&](std::string_view, const Json& record) {
        if (!found && member(record, "origin") == true)
            found = record;
    });
    return found;
}

/// What a node has in common with its like in other layers: its key, without the digits of the layer.
std::string likenessOf(const TraceNode& node) {
    std::string likeness = node.key;
    std::erase_if(likeness, [](unsigned char letter) { return std::isdigit(letter) != 0; });
    return likeness;
}

} // namespace

std::string ordersForCloserLook(const TracedPair& pair, const OriginPlace& place) {
    const TracedSequence& a = pair.side(0);
    const TracedSequence& b = pair.side(1);
    Json orders{
        {"keep_from", place.lowestDiffering},
        {"origin",
         {{"key", b.graph(place.position)[place.node[1]].key},
          {"context", a.row(place.position).context},
          {"hashes", {a.row(place.position).hashOf(place.node[0]), b.row(place.position).hashOf(place.node[1])}}}}};
    std::map<std::string_view, std::size_t> columns;
    for (const CommonNode& node : pair.commonNodes(place.position)) {
        const std::string& key = b.graph(place.position)[node[1]].key;
        if (columns.try_emplace(key, columns.size()).second)
            orders["keys"].push_back(key);
    }
    for (std::size_t position = 0, bytes = 0; position < pair.commonLength() && bytes < MostBytesKept; ++position) {
        std::string hashes(columns.size() * DigitsOfTraceHash, '-');
        for (std::size_t index = 0; const TraceNode& node : a.graph(position)) {
            const std::string_view hash = a.row(position).hashOf(index++);
            if (hash.empty() || !columns.contains(node.key))
                continue;
            hashes.replace(columns[node.key] * DigitsOfTraceHash, DigitsOfTraceHash, hash);
            bytes += position >= place.lowestDiffering ? node.bytesPerRow : 0;
        }
        orders["hashes"][a.row(position).context] = hashes;
    }
    return dumpJson(orders);
}

bool closerLookMetOrigin(std::string_view records) {
    return recordOfOrigin(records).has_value();
}

std::vector<FurtherOrigin> readCloserLook(std::string_view records, const TracedPair& pair, const OriginPlace& place,
                                          Origin& origin) {
    const std::optional<Json> ofOrigin = recordOfOrigin(records);
    if (!ofOrigin)
        return {};
    origin.size = sizeIn(*ofOrigin);
    origin.sum = sumIn(*ofOrigin);
    const TraceGraph& graph = pair.side(1).graph(place.position);
    std::map<std::string, const TraceNode*> unlisted;
    for (const TraceNode& node : graph)
        unlisted[node.key] = &node;
    unlisted.erase(graph[place.node[1]].key);

    std::vector<FurtherOrigin> further;
    std::map<std::string, std::size_t> entries;
    forEachTraceRecord(records, [&](std::string_view, const Json& record) {
        if (const std::optional<std::int64_t> side = integerOf(member(record, "operator"))) {
            origin.float64Error.at(*side == 0 ? 0 : 1) = numberOf(member(record, "error"));
            if (record.contains("unsaved"))
                origin.whyNoInputs = shortened(textOf(record["unsaved"]), 300);
        }
        // Other rounds were sent only to lead up to this one.
        if (member(record, "round") != member(*ofOrigin, "round") ||
            !unlisted.contains(textOf(member(record, "mended"))))
            return;
        const TraceNode& node = *unlisted.extract(textOf(member(record, "mended"))).mapped();
        const auto [known, isNew] = entries.try_emplace(likenessOf(node), further.size());
        if (isNew)
            further.push_back(
                {.op = node.op,
                 .tensor = node.tensor,
                 .position = static_cast<std::uint32_t>(integerOf(member(record, "position")).value_or(0)),
                 .rows = static_cast<std::uint32_t>(integerOf(member(record, "rows")).value_or(0)),
                 .backend = shortened(textOf(member(record, "backend")), 200)});
        FurtherOrigin& entry = further[known->second];
        if (node.layer >= 0)
            entry.layers.push_back(node.layer);
        if (const std::optional<DifferenceSize> size = sizeIn(record))
            entry.largestSize = std::max(entry.largestSize.value_or(0), size->relative);
    });
    if (origin.kind == Origin::Kind::Kernel && hadOtherInputs(origin))
        origin.kind = Origin::Kind::Inputs;
    for (FurtherOrigin& entry : further) {
        std::ranges::sort(entry.layers);
        entry.layers.erase(std::unique(entry.layers.begin(), entry.layers.end()), entry.layers.end());
    }
    return further;
}

} // namespace neartie
