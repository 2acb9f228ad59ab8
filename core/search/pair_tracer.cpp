#include "search/pair_tracer.h"

#include "runner/run_context.h"
#include "trace/closer_look.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// Which requests share a step is a race, so the same rounds do not always give the same answers.
constexpr int MostReplays = 8;
/// After so many, the nearest thing to B that came will do.
constexpr int ReplaysForExactlyB = 3;
constexpr int MostCloserReplays = 4;
/// If B's round comes before A's, the first start has no values of A's yet when it meets B.
constexpr int MostCloserPasses = 2;

} // namespace

PairTracer::PairTracer(const Study& study, const RecordingFile& file, const Recording& recording, PairToTrace asked)
    : m_study(study), m_recording(recording), m_emptyTrace{.asked = {asked.pair.a, asked.pair.b},
                                                           .cause = std::move(asked.cause),
                                                           .refusal = obstacleToTracing(recording, asked.pair)},
      m_tracer(tracerOf(recording.startOf(asked.pair.a).engine)) {
    const auto [a, b, position] = asked.pair;
    if (!m_emptyTrace.refusal.empty())
        return;
    if (recording.roundOf(a).start == recording.roundOf(b).start) {
        m_parts.push_back(
            {recording.startOf(a).arm, Replay(file, recording, asked.pair), {0, 1}, recording.startOf(a).node()});
        return;
    }
    m_parts.push_back({recording.startOf(a).arm, Replay(file, recording, {a, a}), {0}, recording.startOf(a).node()});
    m_parts.push_back({recording.startOf(b).arm, Replay(file, recording, {b, b}), {1}, recording.startOf(b).node()});
}

PairTracer::Likeness PairTracer::likenessOf(const std::optional<TracedAnswer>& twin, std::size_t side) const {
    const bool whole = twin && twin->tokens == m_recording.payloadOf(twin->answer).size();
    return {whole && twin->answer == m_emptyTrace.asked.at(side), whole, twin ? twin->tokens : 0};
}

std::optional<TracedAnswer> PairTracer::untracedTwinOf(const Replay::Reply& reply, std::size_t side) const {
    const AnswerId wanted = m_emptyTrace.asked.at(side);
    if (m_recording.answers[reply.recorded].round != m_recording.answers[wanted].round)
        return std::nullopt;
    if (m_recording.payloadOf(wanted).fingerprint() == reply.payload->fingerprint())
        return TracedAnswer{wanted, reply.label, reply.payload->size()};
    // Each token of a copy depends on who shared its step, so long answers seldom come again whole. But the origin lies
    // before the first bit that differs from A, and a twin is needed only that far.
    std::optional<TracedAnswer> best;
    Comparer comparer(m_recording);
    for (const AnswerId id : side == 1 ? m_recording.answers.ids() : IdRange<AnswerId>(0)) {
        if (m_recording.startOf(id).arm != m_recording.startOf(wanted).arm ||
            !obstacleToTracing(m_recording, {m_emptyTrace.asked[0], id}).empty())
            continue;
        const Payload& untraced = m_recording.payloadOf(id);
        const TracedAnswer twin{id, reply.label,
                                std::min({compare(untraced, *reply.payload).firstBit.value_or(SIZE_MAX),
                                          untraced.size(), reply.payload->size()})};
        if (twin.tokens > comparer(m_emptyTrace.asked[0], id).firstBit.value_or(SIZE_MAX) &&
            likenessOf(twin, side) > likenessOf(best, side))
            best = twin;
    }
    return best;
}

PairTracer::Sought PairTracer::seek(const Part& part, Tracer tracer, RunObserver& observer, const Reporter& report,
                                    const std::stop_token& stop) {
    const char* how = tracer == Tracer::None ? "without the tracer" : "under the tracer";
    report(fmt::format("starting the server {}", how));
    TracedServer server(m_study, {part.arm, m_starts++, part.node}, tracer, observer, stop);
    server.open();
    Sought sought;
    const auto willDo = [&](std::size_t side) {
        return likenessOf(sought.found[side], side).isAsked ||
               (sought.found[side] && sought.replays >= ReplaysForExactlyB);
    };
    while (sought.replays < MostReplays && !std::ranges::all_of(part.sides, willDo)) {
        report(fmt::format("replay {} {}", ++sought.replays, how));
        for (const Replay::Reply& reply : server.send(part.replay, m_nextLabel))
            for (const std::size_t side : part.sides)
                if (const std::optional<TracedAnswer> twin = untracedTwinOf(reply, side);
                    likenessOf(twin, side) > likenessOf(sought.found[side], side))
                    sought.found[side] = twin;
        const auto file = std::make_shared<const std::string>(tracer == Tracer::None ? "" : server.trace());
        for (std::optional<TracedAnswer>& found : sought.found)
            if (found)
                found->file = file;
    }
    return sought;
}

RecordedTrace PairTracer::trace(RunObserver& observer, const Reporter& report, const std::stop_token& stop) {
    RecordedTrace made = m_emptyTrace;
    try {
        for (const Part& part : m_parts) {
            const Sought traced = seek(part, m_tracer, observer, report, stop);
            for (const std::size_t side : part.sides) {
                if (traced.found[side]) {
                    made.sides[side] = *traced.found[side];
                    continue;
                }
                made = m_emptyTrace;
                made.outcome = seek(part, Tracer::None, observer, report, stop).found[side]
                                   ? TraceOutcome::Unfaithful
                                   : TraceOutcome::NotReproduced;
                made.missingSide = static_cast<int>(side);
                made.replays = traced.replays;
                return made;
            }
        }
        if (m_parts.empty())
            return made;
        made.outcome = TraceOutcome::Faithful;
        return withoutOtherRows(made, TracedPair(m_recording, made));
    } catch (const Error& failure) {
        const char* lead = dynamic_cast<const StartError*>(&failure) != nullptr ? "the server failed. "
                           : made.outcome == TraceOutcome::Faithful             ? "the tracer's file is of no use: "
                                                                                : "";
        made = m_emptyTrace;
        made.refusal = Masker(m_study).mask(lead + std::string(failure.what()));
        return made;
    }
}

std::optional<PairTracer::CloserLook> PairTracer::lookCloser(const RecordedTrace& trace, RunObserver& observer,
                                                             const Reporter& report, const std::stop_token& stop) try {
    if (trace.outcome != TraceOutcome::Faithful || m_tracer != Tracer::Ggml)
        return std::nullopt;
    const TracedPair pair(m_recording, trace);
    const std::optional<OriginPlace> origin = findOrigin(pair);
    CloserLook look;
    std::string valuesOfA;
    for (int pass = 0; origin && pass < MostCloserPasses; ++pass) {
        for (const Part& part : m_parts) {
            report("measuring the origin");
            TracedServer server(m_study, {part.arm, m_starts++, part.node}, m_tracer, observer, stop);
            server.open();
            server.files().writeFresh("trace-values", valuesOfA);
            server.files().writeFresh("trace-orders", ordersForCloserLook(pair, *origin));
            std::string records;
            const int replays = part.sides.back() == 1 ? MostCloserReplays : 1;
            for (int replay = 0; replay < replays && !closerLookMetOrigin(records); ++replay) {
                server.send(part.replay, m_nextLabel);
                records = server.trace();
            }
            forEachTraceRecord(records, [&](std::string_view line, const Json& record) {
                if (record.contains("mended") || record.contains("operator"))
                    look.records += line;
            });
            for (std::size_t side = 0; std::string & inputs : look.inputs)
                if (std::string saved = server.files().readFresh(fmt::format("trace-operator-{}", side++));
                    !saved.empty())
                    inputs = std::move(saved);
            if (closerLookMetOrigin(records))
                return look;
            valuesOfA = server.files().readFresh("trace-values");
        }
    }
    return std::nullopt;
} catch (const Error&) {
    // The origin stands without its size.
    return std::nullopt;
}

} // namespace neartie
