#include "report/trace_sections.h"

#include "report/json_values.h"
#include "wording/pair_text.h"

#include <fmt/format.h>

namespace neartie {
namespace {

Json originToJson(const Origin& origin) {
    const std::optional<DifferenceSize>& size = origin.size;
    return {{"op", origin.op},
            {"tensor", origin.tensor},
            {"layer", orNull(origin.layer)},
            {"position", origin.position},
            {"rows", origin.rows},
            {"backend", origin.backend},
            {"kind", nameOf(origin.kind)},
            {"weights", origin.weights.empty() ? Json() : Json(origin.weights)},
            {"not_compared", origin.notCompared},
            {"relative_size", size ? Json(size->relative) : orNull(origin.estimatedSize)},
            {"values_differing", size ? shareToJson({size->differing, size->of}) : Json()},
            {"farthest_values", size ? Json(size->farthest) : Json()},
            {"float64_error", Json::array({orNull(origin.float64Error[0]), orNull(origin.float64Error[1])})}};
}

Json draftedForkToJson(const ForkJudgement& fork) {
    return {{"position", fork.position},
            {"kind", nameOf(fork.kind)},
            {"margins", Json::array({orNull(fork.marginA), orNull(fork.marginB)})}};
}

Json traceToJson(const RecordedTrace& trace, const TraceFindings& found, const TraceText& text) {
    const auto ifRead = [&](Json value) { return found.wasRead() ? std::move(value) : Json(); };
    Json further = Json::array();
    for (const FurtherOrigin& each : found.further)
        further.push_back({{"op", each.op},
                           {"tensor", each.tensor},
                           {"layers", each.layers},
                           {"position", each.position},
                           {"rows", each.rows},
                           {"backend", each.backend},
                           {"relative_size", orNull(each.largestSize)}});
    return {{"cause", trace.cause.empty() ? Json() : Json(trace.cause)},
            {"answers", found.answers},
            {"outcome", found.unreadable.empty() ? nameOf(trace.outcome) : "unreadable"},
            {"faithful", trace.outcome == TraceOutcome::Unfaithful ? Json(false) : ifRead(true)},
            {"origin", found.origin ? originToJson(*found.origin) : Json()},
            {"further_origins", further},
            {"experts", expertsToJson(found.experts)},
            {"drafted_fork", found.draftedFork ? draftedForkToJson(*found.draftedFork) : Json()},
            {"not_hashed", ifRead(found.unhashed)},
            {"measured_anew", ifRead({trace.sides[0].anew != nullptr, trace.sides[1].anew != nullptr})},
            {"without_fusion", ifRead(trace.withoutFusion)},
            {"positions_compared", ifRead(found.positions)},
            {"prompts_differ", ifRead(found.promptsDiffer)},
            {"graphs_differ", ifRead(found.graphsDiffer)},
            {"differing_weights", ifRead(found.differingWeights)},
            {"widths", ifRead({found.schedules[0].widest, found.schedules[1].widest})},
            {"headline", text.headline},
            {"detail", text.detail}};
}

} // namespace

Json expertsToJson(const std::optional<ExpertChanges>& experts) {
    if (!experts)
        return {};
    Json json = shareToJson({experts->changed.size(), experts->compared});
    json["first"] = nullptr;
    if (const ExpertChange* first = experts->changed.empty() ? nullptr : &experts->changed.front())
        json["first"] = {{"layer", first->layer},
                         {"position", first->position},
                         {"margin", orNull(first->margins[0])},
                         {"margin_in_b", orNull(first->margins[1])},
                         {"chosen", Json::array({first->chosen[0], first->chosen[1]})}};
    return json;
}

Section traceSection(const Recording& recording, const Findings& findings, const FindingsText& text, TraceId id) {
    const TraceText& said = text.traces[id];
    const std::string& cause = recording.traces[id].cause;
    const auto label = [&](AnswerId answer) {
        return fmt::format("answer {} ({}, {})", int{answer}, recording.armOf(answer).name,
                           describeAnswer(recording, answer));
    };
    const auto [a, b] = findings.traces[id].answers;
    Section section{.title = cause.empty() ? "Trace" : "Trace: " + cause,
                    .paragraphs = {said.headline, said.detail, said.inside, said.evidence,
                                   fmt::format("A is {}, and B is {}.", label(a), label(b)),
                                   said.further.empty()
                                       ? ""
                                       : "After the origin, these differ too, even when they are given A's values:"},
                    .items = said.further,
                    .leading = true};
    std::erase(section.paragraphs, "");
    return section;
}

Json tracesToJson(const Recording& recording, const Findings& findings, const FindingsText& text,
                  std::optional<TraceId> lead) {
    Json traces = Json::array();
    for (const TraceId id : recording.traces.ids())
        traces.push_back(traceToJson(recording.traces[id], findings.traces[id], text.traces[id]));
    const Json ofLead = lead ? traces[*lead] : Json();
    return {{"faithful", member(ofLead, "faithful")}, {"origin", member(ofLead, "origin")}, {"traces", traces}};
}

} // namespace neartie
