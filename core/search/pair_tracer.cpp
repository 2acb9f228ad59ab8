#include "search/pair_tracer.h"

#include "base/text.h"
#include "runner/run_context.h"
#include "trace/closer_look.h"
#include "trace/ranks.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace neartie {
namespace {

using Task = TracerOrders::Task;

/// More than any replay has rounds, so that the labels of two starts never meet.
constexpr int LabelsOfStart = 1000;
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

std::unique_ptr<TracedServer> PairTracer::start(const Part& part, Task task, RunObserver& observer,
                                                const std::stop_token& stop) {
    const TracerOrders orders{m_tracer, task, m_withoutFusion, m_starts * LabelsOfStart};
    auto server =
        std::make_unique<TracedServer>(m_study, PlannedStart{part.arm, m_starts++, part.node}, orders, observer, stop);
    server->open();
    return server;
}

/// Whether a new answer may stand in for this side's. A lone answer with no history of its own has to come again: if it
/// does not, this is no longer that server.
bool PairTracer::mayBeMeasuredAnew(std::size_t side) const {
    const auto [a, b] = m_emptyTrace.asked;
    const RecordedAnswer& wanted = m_recording.answers[m_emptyTrace.asked.at(side)];
    // A draft depends on every request that the server has seen.
    const bool hasOwnHistory = wanted.counts.draftedTokens > 0 || m_recording.rounds[wanted.round].answers.size() > 1;
    const bool differ = m_recording.payloadOf(a).fingerprint() != m_recording.payloadOf(b).fingerprint();
    return m_withoutFusion || (differ && (hasOwnHistory || (side == 1 && m_parts.size() == 1)));
}

PairTracer::Chosen PairTracer::choose(const Playing& playing) const {
    Chosen chosen{};
    Comparer comparer(m_recording);
    const bool mustDiffer = comparer(m_emptyTrace.asked[0], m_emptyTrace.asked[1]).differs();
    for (std::size_t side = 0; side < chosen.size() && (side == 0 || chosen[0] != nullptr); ++side) {
        const AnswerId wanted = m_emptyTrace.asked.at(side);
        // Less is better: the very bits, then those of another answer of the run, then a reply to the very request.
        std::tuple<bool, bool, bool> best;
        for (const Replay::Reply& reply : playing[partOf(side)].replies) {
            if (&reply == chosen[0] || m_recording.answers[reply.recorded].round != m_recording.answers[wanted].round ||
                !answerSameRequest(m_recording, wanted, reply.recorded) ||
                (side == 1 && compare(*chosen[0]->payload, *reply.payload, {Scope::Shared}).differs() != mustDiffer))
                continue;
            const std::optional<AnswerId> twin = recordedTwinOf(reply, side);
            const std::tuple rank(twin != wanted, !twin, reply.recorded != wanted);
            if ((twin == wanted || mayBeMeasuredAnew(side)) && (chosen[side] == nullptr || rank < best))
                std::tie(chosen[side], best) = std::pair(&reply, rank);
        }
    }
    return chosen;
}

PairTracer::Chosen PairTracer::sameIn(const Playing& other, const Chosen& chosen) const {
    Chosen same{};
    for (std::size_t side = 0; side < chosen.size(); ++side)
        for (const Replay::Reply& reply : other[partOf(side)].replies)
            if (reply.recorded == chosen[side]->recorded && reply.choice == chosen[side]->choice &&
                reply.payload->fingerprint() == chosen[side]->payload->fingerprint())
                same[side] = &reply;
    return same;
}

std::optional<AnswerId> PairTracer::recordedTwinOf(const Replay::Reply& reply, std::size_t side) const {
    const AnswerId wanted = m_emptyTrace.asked.at(side);
    const auto isTwin = [&](AnswerId id) {
        return m_recording.payloadOf(id).fingerprint() == reply.payload->fingerprint() &&
               m_recording.startOf(id).arm == m_recording.startOf(wanted).arm &&
               answerSameRequest(m_recording, wanted, id);
    };
    if (isTwin(wanted))
        return wanted;
    for (const AnswerId id : m_recording.answers.ids())
        if (isTwin(id))
            return id;
    return std::nullopt;
}

RecordedTrace PairTracer::faithfulTrace(const Playing& traced, const Chosen& chosen) const {
    RecordedTrace made = m_emptyTrace;
    made.outcome = TraceOutcome::Faithful;
    made.withoutFusion = m_withoutFusion;
    for (std::size_t side = 0; side < chosen.size(); ++side) {
        const Replay::Reply& reply = *chosen[side];
        const std::optional<AnswerId> twin = recordedTwinOf(reply, side);
        std::vector<std::string> files = withRanksJoined(traced[partOf(side)].files);
        // If none has it, reading the last one says so.
        const auto file = std::find_if(files.begin(), files.end() - 1, [&](const std::string& each) {
            return holdsAnswer(each, *reply.payload, reply.label);
        });
        made.sides[side] = {twin.value_or(made.asked[side]), reply.label, reply.payload->size(),
                            std::make_shared<const std::string>(std::move(*file)), twin ? nullptr : reply.payload};
    }
    return made;
}

RecordedTrace PairTracer::search(const std::function<Playing(Task)>& play) {
    const auto isWhole = [](const Chosen& chosen) { return chosen[0] != nullptr && chosen[1] != nullptr; };
    const auto stepsAgree = [](const Playing& a, const Playing& b) {
        return std::ranges::equal(
            a, b, [](const Played& x, const Played& y) { return std::ranges::equal(x.files, y.files, tookSameSteps); });
    };
    // A reply that failed or was cut is missing for another reason than fusion.
    const auto wholeRepliesIn = [](const Played& played) {
        return std::ranges::count_if(played.replies,
                                     [](const Replay::Reply& reply) { return !reply.payload->ending().empty(); });
    };
    RecordedTrace failed = m_emptyTrace;
    const auto fail = [&](TraceOutcome outcome, const Chosen& chosen) {
        failed.outcome = outcome;
        failed.missingSide = chosen[0] == nullptr ? 0 : 1;
        return failed;
    };
    fail(TraceOutcome::NotReproduced, {});
    bool wasLate = false;
    for (std::size_t next = 0; next < EveryJoining.size();) {
        m_joining = EveryJoining.at(next++);
        m_withoutFusion = false;
        ++failed.replays;
        const Playing traced = play(Task::HashRows);
        if (const Chosen own = choose(traced); isWhole(own) && recordedTwinOf(*own[0], 0) && recordedTwinOf(*own[1], 1))
            return faithfulTrace(traced, own);

        const Playing unpaused = play(Task::NoteSteps);
        const Chosen measured = choose(unpaused);
        if (measured[0] == nullptr && !mayBeMeasuredAnew(0))
            return fail(TraceOutcome::NotReproduced, measured);
        if (!isWhole(measured)) {
            fail(TraceOutcome::NotReproduced, measured);
            continue;
        }
        if (isWhole(sameIn(traced, measured)))
            return faithfulTrace(traced, sameIn(traced, measured));
        fail(TraceOutcome::Unfaithful, sameIn(traced, measured));
        // A request came late, through a tunnel or another process.
        if (!stepsAgree(traced, unpaused)) {
            m_transit *= 4;
            // The first time, the same reading is tried again.
            next -= std::exchange(wasLate, true) ? 0 : 1;
            continue;
        }
        if (m_tracer != Tracer::Ggml)
            break;

        // A pause inside a fused kernel turns that kernel off, so the untraced run has to do without it too.
        m_withoutFusion = true;
        const Playing unfused = play(Task::NoteSteps);
        const Chosen apart = choose(unfused);
        if (!isWhole(apart) && apart[0] != nullptr && stepsAgree(unpaused, unfused) &&
            std::ranges::equal(unpaused, unfused, {}, wholeRepliesIn, wholeRepliesIn))
            return fail(TraceOutcome::OnlyWithFusion, apart);
        if (!isWhole(apart))
            break;
        const Playing again = isWhole(sameIn(traced, apart)) ? traced : play(Task::HashRows);
        return isWhole(sameIn(again, apart)) ? faithfulTrace(again, sameIn(again, apart)) : failed;
    }
    return failed;
}

RecordedTrace PairTracer::trace(RunObserver& observer, const Reporter& report, const std::stop_token& stop) {
    RecordedTrace made = m_emptyTrace;
    const auto play = [&](Task task) {
        report(fmt::format("sending the rounds {}{}", task == Task::HashRows ? "under the tracer" : "with no pauses",
                           m_withoutFusion ? ", without fusion" : ""));
        Playing playing;
        for (const Part& part : m_parts) {
            const std::unique_ptr<TracedServer> server = start(part, task, observer, stop);
            std::vector<Replay::Reply> replies = server->send(part.replay, m_joining, m_transit);
            playing.push_back({std::move(replies), server->traces()});
        }
        return playing;
    };
    try {
        if (!m_parts.empty())
            made = search(play);
        return made.outcome == TraceOutcome::Faithful ? withoutOtherRows(made, TracedPair(m_recording, made)) : made;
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
            const std::unique_ptr<TracedServer> started = start(part, Task::HashRows, observer, stop);
            TracedServer& server = *started;
            server.files().writeFresh("trace-values", valuesOfA);
            server.files().writeFresh("trace-orders", ordersForCloserLook(pair, *origin));
            server.send(part.replay, m_joining, m_transit);
            const std::string records = join(server.traces(), "");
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
