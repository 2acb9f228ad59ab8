#include "runner/runner.h"

#include "base/random.h"
#include "import/study_file.h"
#include "model/variations.h"
#include "replies/reply.h"
#include "runner/session.h"

#include <fmt/format.h>

#include <array>
#include <set>

namespace neartie {
namespace {

/// Arms may be added, and starts raised. Anything else would mix two studies in one recording.
void checkResumable(const Recording& recording, const Study& given, const Masker& masker, const Path& out) {
    const Study study = masker.mask(given);
    Study recorded = masker.withCurrentMarks(recording.study, given);
    std::set<ArmId> measured;
    for (const Round& round : recording.rounds)
        measured.insert(recording.starts[round.start].arm);
    const auto refuse = [&](const std::string& what) {
        throw Error(fmt::format("{} cannot be resumed with this study: {}. Undo that, or record to a new file.",
                                out.string(), what));
    };
    for (const ArmId id : recorded.armIds()) {
        Arm& arm = recorded.arms[id];
        if (id >= std::ssize(study.arms))
            refuse(fmt::format("the arm \"{}\" is gone", arm.name));
        arm.readyTimeoutSeconds = study.arms[id].readyTimeoutSeconds;
        arm.stopTimeoutSeconds = study.arms[id].stopTimeoutSeconds;
        // An arm that never started may be mended.
        if (arm != study.arms[id] && measured.contains(id))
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

} // namespace

std::string_view nameOf(ServerState state) {
    constexpr std::array<std::string_view, 6> names{"waiting", "starting", "ready", "stopping", "stopped", "failed"};
    return names.at(static_cast<std::size_t>(state));
}

struct Runner::State {
    State(Study given, bool fillsFeed) : study(std::move(given)), masker(study), watched(fillsFeed) {}

    Study study;
    Masker masker;
    bool watched;
    std::optional<Recorder> recorder;
    LiveFeed live;
    std::size_t startsBefore = 0;
};

Runner::Runner(Study study, const RecordingOptions& options)
    : m_state(std::make_unique<State>(std::move(study), options.live)) {
    State& state = *m_state;
    for (const StudyProblem& problem : findProblems(state.study))
        throw Error(problem.message);
    state.study = withEnginesOfItsKind(expandSweep(std::move(state.study)));
    for (const Arm& arm : state.study.arms)
        apiKeyOf(arm);

    const Study masked = state.masker.mask(state.study);
    if (std::error_code ignored; !options.resume || !std::filesystem::exists(options.out, ignored)) {
        state.recorder.emplace(options.out, masked, options.seed.value_or(freshSeed()));
        state.recorder->setVersions({ParserVersion, MethodVersion});
        return;
    }
    state.recorder.emplace(options.out);
    const Recording before = snapshot();
    checkResumable(before, state.study, state.masker, options.out);
    state.startsBefore = before.starts.size();
    state.recorder->setStatus(Status::Running);
    state.recorder->setStudy(masked);
}

Runner::~Runner() = default;

const Study& Runner::study() const {
    return m_state->study;
}

Status Runner::withSession(PlannedStart start, RunObserver& observer, const std::stop_token& stop,
                           const std::function<void(Session&)>& drive) {
    State& state = *m_state;
    const RunContext context{state.study, state.masker, *state.recorder,   state.watched ? &state.live : nullptr,
                             observer,    stop,         state.startsBefore};
    try {
        return Session(context, start).run(drive);
    } catch (const Error&) {
        state.recorder->close();
        throw;
    }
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
