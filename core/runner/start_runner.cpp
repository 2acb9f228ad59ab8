#include "runner/start_runner.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace neartie {
namespace {

// Each may take a whole timeout, and a night can go to a server that will never answer.
constexpr int MostFailedSoloRounds = 3;

} // namespace

std::set<std::string> blocksDone(const Recording& recording, PlannedStart planned) {
    // Blocks run in order, so one is done once a later one has begun in the same start.
    std::set<std::string> done;
    for (std::size_t index = 1; index < recording.rounds.size(); ++index) {
        const Round& last = recording.rounds[index - 1];
        const Round& next = recording.rounds[index];
        const Start& start = recording.starts[last.start];
        if (start.arm == planned.arm && start.pass == planned.pass && next.start == last.start &&
            next.block != last.block)
            done.insert(last.block);
    }
    return done;
}

StartRunner::StartRunner(RunContext& context, ProgressMeter& meter, PlannedStart planned)
    : m_context(context), m_meter(meter), m_planned(planned),
      m_arm(context.study.arms[planned.arm]), m_start{.arm = planned.arm,
                                                      .pass = planned.pass,
                                                      .beganAtMs = unixTimeMs()},
      m_id(context.recorder.putStart(m_start)),
      m_server(
          context.study, m_arm, context.masker,
          [this](const std::string& line) { m_context.observer.logged(m_planned.arm, line); }, context.stop) {}

Status StartRunner::run() {
    try {
        open();
        measure();
        m_start.status = Status::Finished;
    } catch (const Cancelled&) {
        m_start.status = Status::Stopped;
    } catch (const StartError& failure) {
        m_start.status = Status::Failed;
        m_start.error = m_context.masker.mask(failure.what());
    }
    m_meter.plan(m_planned, {});
    announce(ServerState::Stopping);
    m_server.stop();
    m_start.endedAtMs = unixTimeMs();
    save();
    announce(m_start.status == Status::Failed ? ServerState::Failed : ServerState::Stopped, m_start.error);
    return m_start.status;
}

void StartRunner::open() {
    announce(ServerState::Starting);
    m_meter.report(stage(m_arm.launched() ? "starting the server" : "connecting"));
    const Clock::time_point began = Clock::now();
    m_server.open(m_start.facts);
    m_meter.launched(secondsSince(began));
    m_start.engine = m_server.engine().name;
    m_start.capabilities = m_server.adapter().capabilities();
    notePromptTokens();
    noteResumption();
    save();
    announce(ServerState::Ready, m_context.masker.mask(m_server.endpoint().root));
}

void StartRunner::notePromptTokens() {
    constexpr std::size_t MostPromptsTokenised = 16;
    const Study& study = m_context.study;
    std::vector<int> all;
    for (std::size_t index = 0; index < std::min(study.prompts.size(), MostPromptsTokenised); ++index) {
        const std::vector<int> ids = m_server.adapter().promptTokens({study.prompts[index], study.requestFor(m_arm)});
        if (ids.empty())
            return;
        all.insert(all.end(), ids.begin(), ids.end());
    }
    const std::string hash = toHex(sha256(fmt::format("{}", fmt::join(all, " "))));
    m_start.facts.push_back({PromptTokensFact, fmt::format("{}, with SHA-256 {}", all.size(), hash.substr(0, 16))});
}

void StartRunner::noteResumption() {
    const bool resumed = m_context.recorder.read([&](const Recording& all) {
        for (std::size_t id = m_id; id-- > 0;)
            if (all.starts[id].arm == m_planned.arm && !all.starts[id].engine.empty())
                return id < m_context.startsBefore;
        return false;
    });
    if (resumed)
        m_start.facts.push_back({ResumedFact, "yes"});
}

void StartRunner::measure() {
    const auto done = m_context.recorder.read([&](const Recording& all) { return blocksDone(all, m_planned); });
    const std::vector<Block> blocks =
        planStart({m_context.study, m_arm, m_start.capabilities, m_context.seed}, m_planned.pass, done);
    m_meter.plan(m_planned, blocks);
    RoundRunner rounds(m_context, m_server, m_planned.arm, m_id);
    const std::optional<Seconds> budget = m_context.options.budget;
    int repetition = -1;
    double repetitionBegan = 0;
    for (const Block& block : blocks) {
        if (block.repetition != repetition) {
            // The choice looks only at the clock, never at the answers, so it biases nothing.
            const double lastTook = m_meter.elapsed() - std::exchange(repetitionBegan, m_meter.elapsed());
            if (budget && repetition >= 0 && m_meter.elapsed() + lastTook * 1.15 > budget->count()) {
                m_start.notes.push_back(fmt::format("The time budget allowed {} of {}.", block.repetition,
                                                    counted(m_context.study.rounds, "round")));
                return;
            }
            repetition = block.repetition;
        }
        for (const PlannedRound& round : block.rounds)
            runRound(rounds, round, block.name);
    }
}

void StartRunner::runRound(RoundRunner& rounds, const PlannedRound& planned, const std::string& block) {
    throwIfStopped(m_context.stop);
    m_meter.report(stage(titleOf(planned)));
    const Clock::time_point began = Clock::now();
    std::optional<RoundRunner::Result> result = rounds.run(planned, block);
    while (result && !m_answered && dropsRejectedField(*result))
        result = rounds.run(planned, block);
    m_meter.finished(m_planned, planned, secondsSince(began));
    if (const std::string lines = m_server.log().take(); !lines.empty())
        m_context.recorder.addLog(m_id, lines);
    if (result)
        giveUpIfHopeless(*result);
}

bool StartRunner::dropsRejectedField(RoundRunner::Result& result) {
    const Answer& answer = result.answers.front();
    if (answer.httpStatus < 400 || answer.httpStatus == 429 || answer.httpStatus > 501 || answer.httpStatus == 500)
        return false;
    const std::string note = m_server.adapter().dropRejectedField(result.firstBody, answer.error);
    if (note.empty())
        return false;
    m_start.notes.push_back(note);
    save();
    result.round.step = step::Rejected;
    m_context.recorder.putRound(result.round, result.id);
    return true;
}

void StartRunner::giveUpIfHopeless(const RoundRunner::Result& result) {
    const auto broke = [](const Answer& answer) { return answer.failed() && answer.outcome != Outcome::Empty; };
    const auto cameToNothing = [&](const Answer& answer) { return broke(answer) && answer.payload->text().empty(); };
    if (std::ranges::any_of(result.answers, broke)) {
        // A dying server closes its sockets a moment before it is seen to have ended.
        if (m_arm.launched())
            sleepFor(Seconds(0.1), m_context.stop);
        m_server.checkAlive();
    }
    if (!std::ranges::all_of(result.answers, cameToNothing)) {
        m_answered = true;
        m_failedRoundsInARow = 0;
        return;
    }
    // One prompt may fail where others do not, as when it is too long.
    const bool refused = result.answers.front().httpStatus == 400 && m_context.study.prompts.size() > 1;
    if (result.round.probe == "repeat" && !refused && ++m_failedRoundsInARow == MostFailedSoloRounds)
        throw StartError(fmt::format("{} solo requests in a row failed, so this start was given up. The last: {}.{}",
                                     MostFailedSoloRounds, result.answers.front().error,
                                     m_arm.launched() ? m_server.log().tail() : ""));
}

void StartRunner::save() {
    for (Fact& fact : m_start.facts)
        fact.value = m_context.masker.mask(fact.value);
    if (const std::string lines = m_server.log().take(); !lines.empty())
        m_context.recorder.addLog(m_id, lines);
    m_context.recorder.putStart(m_start, m_id);
}

void StartRunner::announce(ServerState state, const std::string& detail) {
    m_context.observer.serverChanged(m_planned.arm, m_planned.pass, state, detail);
}

std::string StartRunner::stage(std::string_view what) const {
    return fmt::format("{}, start {}: {}", m_arm.name, m_planned.pass + 1, what);
}

} // namespace neartie
