#include "trace/trace_findings.h"

#include "base/error.h"
#include "evidence/comparison.h"
#include "trace/closer_look.h"
#include "trace/layer_map.h"
#include "trace/origin.h"
#include "trace/schedule.h"

#include <algorithm>

namespace neartie {
namespace {

/// Notes what differs about the two models, whether or not the origin owes anything to it.
void compareModels(const TracedPair& pair, TraceFindings& found) {
    std::set<std::string_view> listed;
    for (std::size_t position = 0; position < pair.commonLength(); ++position) {
        const TraceGraph& a = pair.side(0).graph(position);
        const TraceGraph& b = pair.side(1).graph(position);
        for (const TraceGraph* graph : {&a, &b})
            for (const TraceNode& node : *graph)
                if (!node.hashed && node.op != "VIEW" && std::ranges::count(found.unhashed, node.op) == 0)
                    found.unhashed.push_back(node.op);
        found.graphsDiffer = found.graphsDiffer || pair.commonNodes(position).size() < std::max(a.size(), b.size());
        for (const CommonNode& node : pair.commonNodes(position)) {
            found.hashesCompared += pair.differs(position, node).has_value() ? 1 : 0;
            if (readOtherWeights(a[node[0]], b[node[1]]) && listed.insert(b[node[1]].weights).second)
                found.differingWeights.push_back(b[node[1]].weights);
        }
    }
}

std::optional<ExpertChanges> expertChangesIn(const TracedPair& pair) {
    ExpertChanges changes;
    for (std::size_t position = 0; position < pair.commonLength(); ++position) {
        const std::vector<RouterChoice>& ofA = pair.side(0).row(position).choices;
        for (const RouterChoice& b : pair.side(1).row(position).choices) {
            const auto a = std::ranges::find(ofA, b.layer, &RouterChoice::layer);
            changes.compared += a != ofA.end() ? 1 : 0;
            if (a != ofA.end() && a->experts != b.experts)
                changes.changed.push_back({b.layer, position, {a->experts, b.experts}, {a->margin, b.margin}});
        }
    }
    return changes.compared > 0 ? std::optional(changes) : std::nullopt;
}

/// Every position takes the tracer's logprobs, because the server's own are rounded in another way.
PayloadPtr withLogprobsOf(const TracedSequence& traced, const Payload& answer) {
    PayloadBuilder builder;
    for (std::size_t position = 0; traced.promptLength - 1 + position < traced.rows.size(); ++position) {
        const Entry& chosen = answer.chosen(position);
        const auto& top = traced.row(traced.promptLength - 1 + position).logprobs;
        const auto own = std::ranges::find(top, chosen.id, &std::pair<std::int32_t, double>::first);
        builder.addToken(chosen.id, answer.bytes(chosen),
                         own != top.end() ? builder.read(own->second) : Logprob::absent());
        for (const auto& [id, logprob] : top)
            builder.addTop(id, {}, builder.read(logprob));
    }
    builder.setText(answer.text());
    builder.setEnding(answer.ending());
    return std::move(builder).build();
}

void readDraftedFork(const TracedPair& pair, const Payload& a, const Payload& b, std::size_t fork,
                     TraceFindings& found) {
    const auto lacksLogprobs = [&](const Payload& answer) { return fork < answer.size() && answer.top(fork).empty(); };
    if (!found.endsAtFork || (!lacksLogprobs(a) && !lacksLogprobs(b)) ||
        pair.side(0).row(found.positions - 1).logprobs.empty())
        return;
    found.withTracedLogprobs = {withLogprobsOf(pair.side(0), a), withLogprobsOf(pair.side(1), b)};
    found.draftedFork = judgeFork(*found.withTracedLogprobs[0], *found.withTracedLogprobs[1], {});
}

void readTrace(const Recording& recording, const RecordedTrace& trace, TraceFindings& found) {
    const TracedPair pair(recording, trace);
    found.tracer = pair.side(1).file.tracer;
    found.promptLength = pair.side(0).promptLength;
    found.positions = pair.commonLength();
    found.promptsDiffer = found.positions < std::max(found.promptLength, pair.side(1).promptLength);
    const Payload& a = recording.payloadOf(trace.sides[0]);
    const Payload& b = recording.payloadOf(trace.sides[1]);
    const std::optional<std::size_t> fork = compare(a, b, {Scope::Shared}).fork;
    found.endsAtFork = fork && !found.promptsDiffer && found.positionOfToken(*fork) + 1 == found.positions;
    compareModels(pair, found);
    if (found.hashesCompared == 0 && !found.promptsDiffer)
        throw Error("the two sides have no operator in common");
    found.map = layerMapOf(pair);
    found.experts = expertChangesIn(pair);
    if (!found.experts)
        found.experts = expertChangesBetween(a, b, fork);
    if (fork)
        readDraftedFork(pair, a, b, *fork, found);
    const std::optional<OriginPlace> place = findOrigin(pair);
    for (std::size_t side = 0; side < found.schedules.size(); ++side)
        found.schedules[side] = scheduleOf(pair.side(side), place ? std::optional(place->position) : std::nullopt);
    if (!place)
        return;
    found.origin = describeOrigin(pair, *place);
    found.origin->estimatedSize = estimatedDifference(pair, place->position, place->node);
    found.further = readCloserLook(trace.closerLook, pair, *place, *found.origin);
}

} // namespace

std::string_view nameOf(Origin::Kind kind) {
    constexpr std::array<std::string_view, 5> names{"kernel", "weights", "settings", "graphs", "inputs"};
    return names.at(static_cast<std::size_t>(kind));
}

TraceFindings analyseTrace(const Recording& recording, const RecordedTrace& trace) {
    const bool faithful = trace.outcome == TraceOutcome::Faithful;
    TraceFindings bare{.outcome = trace.outcome,
                       .answers = faithful ? std::array{trace.sides[0].answer, trace.sides[1].answer} : trace.asked};
    const auto payloadOf = [&](std::size_t side) -> const Payload& {
        return faithful ? recording.payloadOf(trace.sides.at(side)) : recording.payloadOf(trace.asked.at(side));
    };
    bare.answersDiffer = compare(payloadOf(0), payloadOf(1), {Scope::Shared}).differs();
    try {
        TraceFindings found = bare;
        if (faithful)
            readTrace(recording, trace, found);
        return found;
    } catch (const Error& failure) {
        bare.unreadable = failure.what();
        return bare;
    }
}

} // namespace neartie
