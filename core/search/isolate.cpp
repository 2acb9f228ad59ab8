#include "search/isolate.h"

#include "base/clock.h"
#include "base/text.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "search/subset_search.h"
#include "stats/statistics.h"
#include "store/secrets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace neartie {
namespace {

// Many sets are tried, and each that is no cure has this chance of passing.
constexpr double ChanceOfFalseCure = 0.01;
constexpr int MostRepetitions = 500;
constexpr int MostStarts = 50;
constexpr int RunsATrial = 2;

Witness overlapOf(const ArmFindings& arm) {
    Witness witness = Witness::Unknown;
    for (const char* name : {probe::Width, probe::Neighbours, probe::Load})
        if (const ProbeFindings* probe = arm.probe(name); probe != nullptr && witness != Witness::Shown)
            witness = probe->condition.witness == Witness::Unknown ? witness : probe->condition.witness;
    return witness;
}

class Isolator {
public:
    Isolator(Study study, const IsolateOptions& options, IsolateObserver& observer, const std::stop_token& stop)
        : m_study(std::move(study)), m_options(options), m_observer(observer), m_stop(stop) {}

    Isolation run() {
        try {
            const ArmFindings arm = measureAsItIs();
            if (arm.verdict == Verdict::Differs)
                search(m_options.candidates.empty() ? suggestedSwitches(m_study, m_study.arms[0], arm)
                                                    : m_options.candidates);
            else if (arm.verdict == Verdict::NoDifferenceSeen)
                m_result.switches.emplace();
            m_result.complete = true;
        } catch (const Cancelled&) {
            // The trials so far are the result.
        }
        return m_result;
    }

private:
    /// Adds a run that has ended to its trial, and gives the findings of its arm.
    const ArmFindings& count(Trial& trial, const Run& run, const Path& file) const {
        throwIfStopped(m_stop);
        AnalysedRun ended{run.snapshot()};
        ended.findings = analyse(ended.recording, m_stop);
        trial.lastRun = std::make_shared<const AnalysedRun>(std::move(ended));
        const ArmFindings& arm = trial.lastRun->findings.arms[ControlArm];
        trial.verdict = trial.lastRun->findings.verdict;
        trial.rounds += trial.lastRun->recording.rounds.size();
        trial.starts += arm.starts;
        trial.timings = arm.timings;
        trial.recordings.push_back(file);
        return arm;
    }

    void finish(Trial trial) {
        m_observer.trialEnded(trial);
        m_result.trials.push_back(std::move(trial));
    }

    ArmFindings measureAsItIs() {
        m_observer.trialBegan({});
        Run run(m_study, {.out = m_options.out, .resume = m_options.resume});
        run.execute(m_observer, m_stop);
        Trial trial;
        const ArmFindings& arm = count(trial, run, m_options.out);
        if (arm.answers == 0 && !arm.failedStarts.empty())
            throw Error(trial.lastRun->recording.starts[arm.failedStarts.front()].error);
        finish(trial);
        m_result.requestsOverlapped = overlapOf(arm) == Witness::Shown;
        sizeTrials(trial.lastRun->recording, trial.lastRun->findings);
        return arm;
    }

    /// Gives trials enough rounds and starts for the rarest of the differences that were seen.
    void sizeTrials(const Recording& recording, const Findings& findings) {
        const ArmFindings& arm = findings.arms[0];
        std::map<std::string, std::map<int, bool>> rounds;
        for (const Cell& cell : arm.cells) {
            const ProbeFindings* probe = arm.probe(cell.probe == probe::WarmUp ? probe::Repeat : cell.probe);
            const bool perStart = cell.probe == probe::Restart || cell.probe == probe::WarmUp;
            if (probe == nullptr || probe->verdict != Verdict::Differs ||
                (!perStart && arm.causes.size() + arm.suspects.size() > 0 &&
                 probe->status == FactorStatus::WithinNoise))
                continue;
            for (const AnswerId id : cell.answers) {
                const bool moved = cell.probe == probe::Restart
                                       ? findings.answers[id].state != findings.answers[cell.answers.front()].state
                                       : findings.answers[id].against.differs();
                rounds[cell.probe][perStart ? int{recording.roundOf(id).start} : int{recording.answers[id].round}] |=
                    moved;
            }
        }
        double repetitions = m_study.rounds;
        double starts = 1;
        for (const auto& [probe, units] : rounds) {
            const Share seen{
                static_cast<std::size_t>(std::ranges::count_if(units, [](const auto& unit) { return unit.second; })),
                units.size()};
            const double needed = seen.count == 0 ? 0 : static_cast<double>(roundsToConfirm(seen)) / RunsATrial;
            if (probe == probe::Restart || probe == probe::WarmUp)
                starts =
                    std::max(starts, std::ranges::count(arm.causes, probe) + std::ranges::count(arm.suspects, probe) > 0
                                         ? needed + 1
                                         : 1);
            else
                repetitions = std::max(repetitions, needed * m_study.rounds *
                                                        (probe == probe::Repeat ? (arm.starts + 1) / 2.0 : 1) /
                                                        static_cast<double>(seen.of));
        }
        m_result.tooFewRounds = repetitions > MostRepetitions || starts > MostStarts;
        m_study.rounds =
            static_cast<int>(std::ceil(std::min<double>(repetitions, std::max(MostRepetitions, m_study.rounds))));
        // Two starts a run still look at restarts, which a switch could spoil.
        m_study.starts =
            static_cast<int>(std::ceil(std::clamp<double>(starts, std::min(m_study.starts, 2), MostStarts)));
    }

    Cure tryOut(const std::vector<std::string>& switches) {
        Study study = m_study;
        for (const std::string& each : switches)
            study.arms[0] = withSwitches(study.arms[0], splitCommand(each));
        Trial trial;
        for (const std::string& each : switches)
            trial.switches.push_back(Masker(study).mask(each));
        study.arms[0].name = join(trial.switches, " ");
        m_observer.trialBegan(trial.switches);
        const Path folder = Path(m_options.out).replace_extension().string() + "-trials";
        create_directories(folder);
        for (int number = 1; number <= RunsATrial && (number == 1 || trial.verdict == Verdict::NoDifferenceSeen);
             ++number) {
            const std::string stem = fmt::format("{}-{}-{}", fileStemOf(shortened(study.arms[0].name, 40)),
                                                 toHex(sha256(study.arms[0].name)).substr(0, 8), number);
            const Path file = m_options.resume ? folder / (stem + ".neartie") : unusedPath(folder, stem, ".neartie");
            // One difference is enough to reject a set.
            const auto differs = [](const Recording& recording) {
                return analyse(recording).verdict == Verdict::Differs;
            };
            Run run(study, {.out = file, .resume = m_options.resume, .hasSeenEnough = differs});
            run.execute(m_observer, m_stop);
            const ArmFindings& arm = count(trial, run, file);
            trial.serialises = trial.verdict == Verdict::NoDifferenceSeen && m_result.requestsOverlapped &&
                               overlapOf(arm) != Witness::Shown;
        }
        finish(trial);
        return trial.verdict != Verdict::NoDifferenceSeen ? Cure::None
               : trial.serialises                         ? Cure::Serialises
                                                          : Cure::KeepsBatch;
    }

    void search(const std::vector<std::string>& candidates) {
        const auto nameOfSwitch = [&](std::size_t index) {
            return candidates[index].substr(0, candidates[index].find_first_of(" ="));
        };
        std::map<Subset, std::size_t> trialOf;
        const std::optional<Subset> cure = findCure(
            candidates.size(), [&](std::size_t a, std::size_t b) { return nameOfSwitch(a) == nameOfSwitch(b); },
            [&](const Subset& subset) {
                std::vector<std::string> switches;
                for (const std::size_t index : subset)
                    switches.push_back(candidates[index]);
                trialOf[subset] = m_result.trials.size();
                return tryOut(switches);
            });
        if (!cure)
            return;
        const Trial& trial = m_result.trials[trialOf.at(*cure)];
        m_result.switches = trial.switches;
        m_result.serialises = trial.serialises;
    }

    Study m_study;
    const IsolateOptions& m_options;
    IsolateObserver& m_observer;
    const std::stop_token& m_stop;
    Isolation m_result;
};

} // namespace

std::size_t roundsToConfirm(Share seen) {
    const double rate = std::max(wilson(seen.count, seen.of).low, 1e-6);
    return static_cast<std::size_t>(std::ceil(std::log(ChanceOfFalseCure) / std::log1p(-rate)));
}

Isolation isolate(Study study, const IsolateOptions& options, IsolateObserver& observer, const std::stop_token& stop) {
    study = expandSweep(std::move(study));
    study.sweep.reset();
    study.arms.resize(1);
    if (!study.arms[0].launched())
        throw Error("Switches can be tried only on a server that Neartie starts. Give the first arm a `command`.");
    for (const std::string& candidate : options.candidates)
        if (splitCommand(candidate).empty())
            throw Error("A switch to try is empty. Write flags, or NAME=value.");
    return Isolator(std::move(study), options, observer, stop).run();
}

} // namespace neartie
