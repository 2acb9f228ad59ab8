#include "runner/runner.h"

#include "base/random.h"
#include "import/study_file.h"
#include "model/variations.h"
#include "replies/reply.h"
#include "runner/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace neartie {
namespace {

/// Why a run of this study cannot go on with the recording, or else empty. Arms may be added, and starts raised.
/// Anything else would mix two studies in one recording.
std::string obstacleToResuming(const Recording& recording, const Study& given, const Masker& masker) {
    if (recording.saved)
        return "it was made from saved replies";
    const Study study = masker.mask(given);
    const Study before = givenPartOf(recording.study);
    Study recorded = masker.withCurrentMarks(before, given);
    std::set<std::string> measured;
    for (const Round& round : recording.rounds)
        measured.insert(recording.study.arms[recording.starts[round.start].arm].name);
    for (const ArmId id : recorded.armIds()) {
        Arm& arm = recorded.arms[id];
        if (id >= std::ssize(study.arms))
            return fmt::format("the arm \"{}\" is gone", arm.name);
        arm.name = study.arms[id].name;
        arm.readyTimeoutSeconds = study.arms[id].readyTimeoutSeconds;
        arm.stopTimeoutSeconds = study.arms[id].stopTimeoutSeconds;
        // A longer time limit or another partition may be why the run is resumed. The node is recorded anyway.
        if (arm.slurm && study.arms[id].slurm)
            arm.slurm = study.arms[id].slurm;
        // An arm that never started may be mended.
        if (arm != study.arms[id] && measured.contains(before.arms[id].name))
            return fmt::format("the arm \"{}\" has changed or moved (new arms go last)", before.arms[id].name);
    }
    recorded.name = study.name;
    recorded.folder = study.folder;
    recorded.notes = study.notes;
    recorded.arms = study.arms;
    recorded.starts = study.starts;
    recorded.nodes = study.nodes;
    recorded.quality.score = study.quality.score;
    recorded.quality.maxKl = study.quality.maxKl;
    recorded.request.timeoutSeconds = study.request.timeoutSeconds;
    return recorded == study ? "" : "its prompts, probes, rounds, widths or request have changed";
}

/// A server that gives vectors had the study's prompts turned into requests for them. See
/// Session::askForVectorsIfServed.
Study withPromptsAsRecorded(Study study, const Recording& recording) {
    const std::vector<Prompt>& recorded = recording.study.prompts;
    if (study.answers().isGenerated && recording.study.answers().hasInputs &&
        std::ranges::equal(study.prompts, recorded, {}, &Prompt::text, &Prompt::text))
        study.prompts = recorded;
    return study;
}

Study readyToRun(Study study) {
    for (const StudyProblem& problem : findProblems(study))
        throw Error(problem.message);
    return withEnginesOfItsKind(expandSweep(std::move(study)));
}

} // namespace

bool canResume(const Recording& recording, const Study& study) {
    return obstacleToResuming(recording, withPromptsAsRecorded(readyToRun(study), recording), Masker(study)).empty();
}

std::string_view nameOf(ServerState state) {
    constexpr std::array<std::string_view, 7> names{"waiting",  "queued",  "loading", "measuring",
                                                    "stopping", "stopped", "failed"};
    return names.at(static_cast<std::size_t>(state));
}

std::string_view nameOf(Step step) {
    constexpr std::array<std::string_view, 5> names{"Find", "Show", "Shrink", "Cure", "Trace"};
    return names.at(static_cast<std::size_t>(step));
}

struct Runner::State {
    State(Study given, bool fillsFeed) : study(std::move(given)), masker(study), watched(fillsFeed) {}

    Study study;
    Study stored; ///< The same, masked.
    Masker masker;
    bool watched;
    std::optional<Recorder> recorder;
    LiveFeed live;
    std::size_t startsBefore = 0;
    std::optional<Seconds> longestStop;
    std::shared_ptr<const Recording> baseline;
};

Runner::Runner(Study study, const RecordingOptions& options)
    : m_state(std::make_unique<State>(std::move(study), options.live)) {
    State& state = *m_state;
    state.longestStop = options.longestStop;
    state.baseline = options.baseline;
    state.study = readyToRun(std::move(state.study));
    for (const Arm& arm : state.study.arms)
        apiKeyOf(arm);

    state.stored = state.masker.mask(state.study);
    if (std::error_code ignored; options.resume && std::filesystem::exists(options.out, ignored)) {
        state.recorder.emplace(options.out);
        const Recording before = snapshot();
        for (Study* each : {&state.study, &state.stored})
            *each = withPromptsAsRecorded(std::move(*each), before);
        if (const std::string obstacle = obstacleToResuming(before, state.study, state.masker); !obstacle.empty())
            throw Error(fmt::format("{} cannot be resumed with this study: {}. Undo that, or record to a new file.",
                                    options.out.string(), obstacle));
        if (options.seed && *options.seed != before.seed)
            throw Error(fmt::format("{} was begun with the seed {}, and goes on with it. Leave out --seed.",
                                    options.out.string(), before.seed));
        state.startsBefore = before.starts.size();
        state.recorder->setStatus(Status::Running);
        // A start that is still running was cut short by a crash.
        for (const StartId id : before.starts.ids())
            if (Start start = before.starts[id]; std::exchange(start.status, Status::Stopped) == Status::Running)
                state.recorder->putStart(start, id);
        for (Study* each : {&state.study, &state.stored})
            *each = withAdditionsOf(before.study, std::move(*each));
    } else {
        state.recorder.emplace(options.out, state.stored, options.seed.value_or(freshSeed()));
        state.recorder->setVersions({ParserVersion, MethodVersion});
    }
    if (options.investigation)
        state.study.investigation = state.stored.investigation = options.investigation;
    state.recorder->setStudy(state.stored);
}

Runner::~Runner() = default;

const Study& Runner::study() const {
    return m_state->study;
}

PromptId Runner::addPrompt(const Prompt& prompt) {
    State& state = *m_state;
    const auto id = idAt<PromptId>(std::ranges::find(state.study.prompts, prompt) - state.study.prompts.begin());
    if (id == std::ssize(state.study.prompts)) {
        state.study.prompts.push_back(prompt);
        state.stored.prompts.push_back(state.masker.mask(Study{.prompts = {prompt}}).prompts.front());
        state.recorder->setStudy(state.stored);
    }
    return id;
}

void Runner::putMap(KernelMapPtr map) {
    m_state->recorder->putMap(std::move(map));
}

ArmId Runner::addTrial(const std::vector<std::string>& switches) {
    State& state = *m_state;
    const Arm trial = trialOf(state.study.arms.front(), switches);
    // A switch may hold a secret.
    Study withTrial = state.study;
    withTrial.arms.push_back(trial);
    state.masker = Masker(withTrial);
    const Arm masked = trialOf(state.stored.arms.front(), state.masker.mask(Study{.arms = {trial}}).arms[0].switches);

    std::vector<Arm>& arms = state.stored.arms;
    const auto id = idAt<ArmId>(std::ranges::find(arms, masked.switches, &Arm::switches) - arms.begin());
    if (id == std::ssize(arms)) {
        arms.push_back(masked);
        state.study.arms.emplace_back();
        state.recorder->setStudy(state.stored);
    }
    // A trial from before a resumption has only its masked switches until now.
    state.study.arms[id] = trial;
    return id;
}

std::unique_ptr<Session> Runner::newSession(const PlannedStart& start, RunObserver& observer,
                                            const std::stop_token& stop) {
    State& state = *m_state;
    const auto replacePrompts = [&state](const std::vector<Prompt>& prompts) {
        state.study.prompts = prompts;
        state.stored.prompts = state.masker.mask(Study{.prompts = prompts}).prompts;
        state.recorder->setStudy(state.stored);
    };
    return std::make_unique<Session>(
        RunContext{state.study, state.masker, *state.recorder, state.watched ? &state.live : nullptr, observer, stop,
                   state.startsBefore, replacePrompts, state.longestStop, state.baseline.get()},
        start);
}

const std::vector<Arm>& Runner::maskedArms() const {
    return m_state->stored.arms;
}

Status Runner::withSession(const PlannedStart& start, RunObserver& observer, const std::stop_token& stop,
                           const std::function<void(Session&)>& drive) {
    try {
        const std::unique_ptr<Session> session = newSession(start, observer, stop);
        try {
            session->open();
            drive(*session);
        } catch (const Cancelled&) {
            return session->end(Status::Stopped);
        } catch (const StartError& failure) {
            return session->end(Status::Failed, failure.what());
        }
        return session->end(Status::Finished);
    } catch (const Error&) {
        m_state->recorder->close();
        throw;
    }
}

std::string Runner::asFile() {
    return m_state->recorder->asFile();
}

void Runner::finish(Status status, const std::string& error) {
    m_state->recorder->setStatus(status, error);
    m_state->recorder->close();
}

Recording Runner::snapshot() const {
    return m_state->recorder->read([](const Recording& recording) { return recording; });
}

LiveFeed& Runner::live() {
    return m_state->live;
}

} // namespace neartie
