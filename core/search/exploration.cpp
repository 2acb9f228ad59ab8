#include "search/exploration.h"

#include "base/json.h"
#include "base/random.h"
#include "engines/engine.h"
#include "model/continuation.h"
#include "model/variations.h"
#include "probes/background.h"
#include "runner/session.h"
#include "store/recording_file.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// Most answers whose bits differ fork within so many tokens, if they fork at all.
constexpr int FewestTokensOfTry = 64;
/// The last copy arrives when so much of a solo answer's time has passed, so that the copies meet steps of many sizes.
constexpr double ShareOfStagger = 0.15;

/// In Neartie's own form, in which it can be read cold and has logprobs.
Prompt promptForBench(const Prompt& prompt) {
    return {.text = prompt.text, .messages = prompt.messages, .extra = prompt.extra};
}

/// Its one arm is without the invariant kernels, since those are a switch of the bench.
Study studyForBench(const BenchSource& source) {
    Arm arm = source.study.arms.at(source.arm);
    arm.invariant = false;
    RequestSettings request = source.study.requestFor(arm);
    request.stream = true;
    request.maxTokens = std::max(request.maxTokens, FewestTokensOfTry);
    arm.request = {};
    arm.widths.clear();
    return {.name = source.study.name,
            .prompts = {defaultPrompts().front()},
            .request = request,
            .arms = {arm},
            .folder = source.study.folder};
}

/// The prompt with the engine's fields for continuing an answer if it has a begun one, and otherwise without them: it
/// may have been made from a try that had one.
Prompt withFieldsToContinue(Prompt prompt, const Engine& engine) {
    const Json fields = parseJsonOrNull(engine.fieldsToContinue);
    const Json before = prompt.extra.empty() ? Json::object() : parseJson(prompt.extra);
    Json extra = before;
    for (const auto& [name, value] : fields.items())
        if (beginningOfAnswer(prompt).empty())
            extra.erase(name);
        else
            extra[name] = value;
    if (extra != before)
        prompt.extra = extra.empty() ? "" : dumpJson(extra);
    return prompt;
}

/// Gives the file, which does not exist if there are no tries yet.
Path unpackTries(const BenchSource& source, const TemporaryFolder& folder) {
    if (const std::string file = RecordingFile(source.recording).exploration(source.arm); !file.empty())
        writeFile(folder / "tries.neartie", file);
    return folder / "tries.neartie";
}

} // namespace

std::string obstacleToExploring(const Study& study) {
    return study.answers().isGenerated ? ""
                                       : "the bench is for generated text, and these requests ask for something else";
}

BenchSettings firstSettingsFor(const Study& study) {
    return {.prompt = promptForBench(study.prompts.at(0)), .invariant = study.arms.at(0).invariant};
}

BenchSettings settingsLike(const Recording& recording, AnswerId answer) {
    const Round& round = recording.roundOf(answer);
    const bool hadNeighbours = round.probe == probe::Neighbours && round.step != step::AmongCopies;
    BenchSettings settings{.prompt = promptForBench(recording.study.prompts[recording.answers[answer].prompt]),
                           .width = hadNeighbours ? std::max(round.width - 1, 1) : round.width,
                           .cached = round.step == step::WarmRead,
                           .besideNeighbour = hadNeighbours};
    settings.takeSwitches(recording.armOf(answer).switches);
    settings.invariant = recording.armOf(answer).invariant;
    return settings;
}

Study studyToConfirm(const BenchSource& source, const BenchSettings& settings) {
    Study study = studyForBench(source);
    if (!settings.switches().empty()) {
        study.arms = {trialOf(study.arms.front(), settings.switches())};
        study.arms.front().switches.clear();
    }
    study.arms.front().compare = true;
    study.prompts = {promptForBench(settings.prompt)};
    study.widths = {1};
    study.probes = {probe::Repeat};
    if (const int width = settings.width + (settings.besideNeighbour ? 1 : 0); width > 1) {
        study.widths.push_back(width);
        study.probes.emplace_back(probe::Width);
    }
    if (settings.besideNeighbour)
        study.probes.emplace_back(probe::Neighbours);
    if (settings.cached)
        study.probes.emplace_back(probe::Cache);
    study.starts = 2;
    study.rounds = 5;
    return study;
}

void createRecordingForTries(const Study& study, const Path& file) {
    Runner(study, {.out = file}).finish(Status::Stopped, "It has only been tried at the bench.");
}

std::optional<Recording> keptTries(const BenchSource& source) {
    const TemporaryFolder folder;
    const Path file = unpackTries(source, folder);
    return exists(file) ? std::optional(RecordingFile(file).load()) : std::nullopt;
}

Exploration::Exploration(BenchSource source, RunObserver& observer)
    : m_source(std::move(source)), m_observer(observer),
      // As in an investigation, prompts and arms are added on the way.
      m_runner(studyForBench(m_source),
               {.out = unpackTries(m_source, m_folder), .resume = true, .live = true, .investigation = Limits()}) {}

Exploration::~Exploration() {
    try {
        rest();
    } catch (const Error&) {
        // The server has ended, and every try was kept when it was made.
    }
}

void Exploration::ask(const BenchSettings& settings, const std::stop_token& abandon) {
    try {
        if (!m_session || m_switches != settings.switches() || m_halt.stop_requested())
            open(settings.switches(), abandon);
        sendTry(settings, abandon);
    } catch (const Cancelled&) {
        endStart(Status::Stopped);
    } catch (const StartError& failure) {
        endStart(Status::Failed, failure.what());
    }
    keep();
}

void Exploration::rest() {
    if (!m_session)
        return;
    endStart(Status::Finished);
    keep();
}

void Exploration::interrupt() {
    const std::scoped_lock lock(m_mutex);
    m_halt.request_stop();
}

void Exploration::open(const std::vector<std::string>& switches, const std::stop_token& abandon) {
    endStart(Status::Finished);
    const std::stop_source halt;
    {
        const std::scoped_lock lock(m_mutex);
        m_halt = halt;
    }
    // An `interrupt` just before this moment has missed the new server.
    throwIfStopped(abandon);
    m_switches = switches;
    m_soloTimes.clear();
    m_mayBeBusy = false;
    m_session = m_runner.newSession({switches.empty() ? ControlArm : m_runner.addTrial(switches)}, m_observer,
                                    halt.get_token());
    m_session->open();
}

void Exploration::sendTry(const BenchSettings& settings, const std::stop_token& abandon) {
    const Study& study = m_runner.study();
    Prompt asked = withFieldsToContinue(promptForBench(settings.prompt), m_session->engine());
    asked.length = {study.request.maxTokens};
    const PromptId prompt = m_runner.addPrompt(asked);
    const Recording before = snapshot();
    const int number = before.rounds.empty() ? 0 : before.rounds.back().repetition + 1;
    const auto send = [&](PlannedRound round) {
        round.abandon = abandon;
        round.aim = {Purpose::Find, probe::Bench, settings.width};
        std::optional<SentRound> sent = abandon.stop_requested() ? std::nullopt : m_session->send(round, probe::Bench);
        m_mayBeBusy = sent ? !std::ranges::all_of(sent->answers, &Answer::whole) : m_mayBeBusy;
        return sent;
    };

    Seconds soloTime = m_soloTimes.contains(prompt) ? m_soloTimes[prompt] : Seconds();
    if (!m_soloTimes.contains(prompt)) {
        const bool isSurelyAlone = !m_mayBeBusy;
        const std::optional<SentRound> solo = send(roundOfCopies(probe::Bench, step::Opening, prompt, number));
        if (!solo || solo->answers.empty() || !solo->answers.front().whole())
            return;
        const Timing& timing = solo->answers.front().timing;
        soloTime = std::chrono::microseconds(timing.ended - timing.released);
        if (isSurelyAlone)
            m_soloTimes[prompt] = soloTime;
        // A stored reply that a gateway replays shows only by coming back after a newer one.
        send(roundOfOne(probe::Bench, step::Priming, prompt, number,
                        backgroundRequest({.text = std::to_string(freshSeed())}, 1)));
    }
    if (settings.cached)
        send(roundOfOne(
            probe::Bench, step::Priming, prompt, number,
            {.background = true, .warm = true, .edit = [](Request& request) { request.settings.maxTokens = 1; }}));

    PlannedRound copies =
        roundOfCopies(probe::Bench, settings.cached ? step::WarmRead : step::Staggered, prompt, number, settings.width);

    for (int copy = 0; PlannedRequest & request : copies.requests) {
        request.warm = settings.cached;
        request.delaySeconds = ShareOfStagger * soloTime.count() * copy++ / std::max(settings.width - 1, 1);
    }
    if (settings.besideNeighbour)
        copies.requests.push_back(
            neighboursOf({study, study.arms.front(), {}, before.seed}, prompt, number, 2).front());
    send(copies);
}

void Exploration::endStart(Status status, std::string_view error) {
    if (const std::unique_ptr<Session> session = std::exchange(m_session, nullptr))
        session->end(status, error);
}

void Exploration::keep() {
    Recorder(m_source.recording).putExploration(m_source.arm, m_runner.asFile());
}

} // namespace neartie
