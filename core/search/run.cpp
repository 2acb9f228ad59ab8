#include "search/run.h"

#include "base/random.h"
#include "runner/start_runner.h"
#include "import/study_file.h"
#include "model/variations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <set>
#include <thread>

namespace neartie {
namespace {

/// Arms may be added, and starts raised. Anything else would mix two studies in one recording.
void checkResumable(const Recording& recording, const Study& study, const Path& out) {
    Study recorded = recording.study;
    std::set<std::size_t> measured;
    for (const Round& round : recording.rounds)
        measured.insert(recording.starts[round.start].arm);
    const auto refuse = [&](const std::string& what) {
        throw Error(fmt::format("{} cannot be resumed with this study: {}. Undo that, or record to a new file.",
                                out.string(), what));
    };
    for (std::size_t index = 0; index < recorded.arms.size(); ++index) {
        Arm& arm = recorded.arms[index];
        if (index >= study.arms.size())
            refuse(fmt::format("the arm \"{}\" is gone", arm.name));
        arm.readyTimeoutSeconds = study.arms[index].readyTimeoutSeconds;
        arm.stopTimeoutSeconds = study.arms[index].stopTimeoutSeconds;
        // An arm that never started may be mended.
        if (arm != study.arms[index] && measured.contains(index))
            refuse(fmt::format("the arm \"{}\" has changed or moved (new arms go last)", arm.name));
    }
    recorded.name = study.name;
    recorded.folder = study.folder;
    recorded.arms = study.arms;
    recorded.starts = study.starts;
    recorded.request.timeoutSeconds = study.request.timeoutSeconds;
    if (recorded != study)
        refuse("its prompts, probes, rounds, widths or request have changed");
}

bool isFinished(const Recording& recording, PlannedStart planned) {
    return std::ranges::any_of(recording.starts, [&](const Start& start) {
        return start.arm == planned.arm && start.pass == planned.pass && start.status == Status::Finished;
    });
}

Status runStarts(RunContext& context) {
    std::vector<PlannedStart> starts = planStarts(context.study, context.seed);
    ProgressMeter meter(context.observer);
    context.recorder.read([&](const Recording& recording) {
        context.startsBefore = recording.starts.size();
        std::erase_if(starts, [&](PlannedStart start) { return isFinished(recording, start); });
        for (const PlannedStart start : starts)
            meter.plan(start,
                       planStart({context.study, context.study.arms[start.arm], {true, true, true}, context.seed},
                                 start.pass, blocksDone(recording, start)));
    });
    std::set<int> failedArms;
    Status status = Status::Finished;
    for (const PlannedStart start : starts) {
        if (context.stop.stop_requested())
            status = Status::Stopped;
        if (status == Status::Stopped || failedArms.contains(start.arm)) {
            meter.plan(start, {});
            continue;
        }
        const Status ended = StartRunner(context, meter, start).run();
        if (ended == Status::Failed)
            failedArms.insert(start.arm);
        if (ended != Status::Finished)
            status = ended;
    }
    meter.report(std::string(nameOf(status)));
    return status;
}

} // namespace

std::string_view nameOf(ServerState state) {
    constexpr std::array<std::string_view, 6> names{"waiting", "starting", "ready", "stopping", "stopped", "failed"};
    return names.at(static_cast<std::size_t>(state));
}

struct Run::State {
    State(Study given, RunOptions chosen) : study(std::move(given)), options(std::move(chosen)), masker(study) {}

    Study study;
    RunOptions options;
    Masker masker;
    std::optional<Recorder> recorder;
    LiveFeed live;
};

Run::Run(Study study, RunOptions options) : m_state(std::make_unique<State>(std::move(study), std::move(options))) {
    State& state = *m_state;
    for (const StudyProblem& problem : findProblems(state.study))
        throw Error(problem.message);
    state.study = expandSweep(std::move(state.study));
    for (Arm& arm : state.study.arms) {
        apiKeyOf(arm);
        // A server may have text routes as well, so it is the requests that tell.
        if (state.study.decides() && arm.engine.empty())
            arm.engine = "decision";
    }
    const Study masked = state.masker.mask(state.study);
    const Path& out = state.options.out;
    if (std::error_code ignored; !state.options.resume || !std::filesystem::exists(out, ignored)) {
        state.recorder.emplace(out, masked, state.options.seed.value_or(freshSeed()));
        return;
    }
    state.recorder.emplace(out);
    checkResumable(snapshot(), masked, out);
    state.recorder->setStatus(Status::Running);
    state.recorder->setStudy(masked);
}

Run::~Run() = default;

void Run::execute(RunObserver& observer, std::stop_token stop) {
    State& state = *m_state;
    Recorder& recorder = *state.recorder;
    std::stop_source halt;
    const std::stop_callback forward(std::move(stop), [&] { halt.request_stop(); });
    std::atomic_bool overBudget = false;
    const std::jthread timer([&](const std::stop_token& ended) {
        try {
            if (state.options.budget) {
                sleepFor(*state.options.budget, ended);
                overBudget = true;
                halt.request_stop();
            }
        } catch (const Cancelled&) {
            // The run ended within its budget.
        }
    });
    RunContext context{state.study,      state.options,
                       state.masker,     recorder,
                       state.live,       observer,
                       halt.get_token(), recorder.read([](const Recording& recording) { return recording.seed; })};
    try {
        const Status status = runStarts(context);
        recorder.setStatus(status, overBudget && status == Status::Stopped ? "The time budget ran out. Raise it." : "");
    } catch (const Error&) {
        recorder.close();
        throw;
    }
    recorder.close();
}

Recording Run::snapshot() const {
    return m_state->recorder->read([](const Recording& recording) { return recording; });
}

LiveFeed& Run::live() {
    return m_state->live;
}

} // namespace neartie
