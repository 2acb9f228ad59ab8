#include "search/isolate.h"

#include "stats/statistics.h"
#include "base/clock.h"
#include "base/text.h"
#include "engines/engine.h"
#include "search/subset_search.h"
#include "store/secrets.h"
#include "model/command_line.h"
#include "model/variations.h"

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

/// Passes everything on, and stops the run at its first difference: one is enough to reject a set.
class UntilItDiffers : public RunObserver {
public:
    UntilItDiffers(RunObserver& next, const Run& run, std::stop_source& halt)
        : m_next(next), m_run(run), m_halt(halt) {}
    void serverChanged(int arm, int pass, ServerState state, const std::string& detail) override {
        m_next.serverChanged(arm, pass, state, detail);
    }
    void logged(int arm, const std::string& line) override { m_next.logged(arm, line); }
    void progressed(const Progress& progress) override {
        m_next.progressed(progress);
        if (analyse(m_run.snapshot()).verdict == Verdict::Differs)
            m_halt.request_stop();
    }

private:
    RunObserver& m_next;
    const Run& m_run;
    std::stop_source& m_halt;
};

Witness overlapOf(const ArmFindings& arm) {
    Witness witness = Witness::Unknown;
    for (const char* name : {"width", "neighbours", "load"})
        if (const ProbeFindings* probe = arm.probe(name); probe != nullptr && witness != Witness::Shown)
            witness = probe->witness == Witness::Unknown ? witness : probe->witness;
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
                m_result = {std::vector<std::string>(), false, true, "The arm needs no switch. " + arm.detail,
                            m_result.trials};
            else
                m_result.summary = "The arm as it is gave no verdict, so there is nothing to cure yet. " + arm.detail;
            m_result.complete = true;
        } catch (const Cancelled&) {
            m_result.summary = "It was stopped before a cure was confirmed. Resume it to go on.";
        }
        return m_result;
    }

private:
    static void count(Trial& trial, const Recording& recording, const Findings& findings, const Path& file) {
        trial.verdict = findings.verdict;
        trial.rounds += recording.rounds.size();
        trial.starts += findings.arms[0].starts;
        trial.summary =
            findings.arms[0].headline + (findings.verdict == Verdict::Inconclusive ? " " + findings.detail : "");
        trial.timings = findings.arms[0].timings;
        trial.recordings.push_back(file);
    }

    void finish(Trial trial) {
        m_observer.trialEnded(trial);
        m_result.trials.push_back(std::move(trial));
    }

    ArmFindings measureAsItIs() {
        m_observer.trialBegan({});
        Run run(m_study, {.out = m_options.out, .resume = m_options.resume});
        run.execute(m_observer, m_stop);
        throwIfStopped(m_stop);
        const Recording recording = run.snapshot();
        const Findings findings = analyse(recording);
        if (findings.arms[0].answers == 0 && !findings.arms[0].errors.empty())
            throw Error(findings.arms[0].errors.front());
        Trial trial;
        count(trial, recording, findings, m_options.out);
        finish(trial);
        m_overlapped = overlapOf(findings.arms[0]) == Witness::Shown;
        sizeTrials(recording, findings);
        return findings.arms[0];
    }

    /// Gives trials enough rounds and starts for the rarest of the differences that were seen.
    void sizeTrials(const Recording& recording, const Findings& findings) {
        const ArmFindings& arm = findings.arms[0];
        std::map<std::string, std::map<int, bool>> rounds;
        for (const Cell& cell : arm.cells) {
            const ProbeFindings* probe = arm.probe(cell.probe == "warm-up" ? "repeat" : cell.probe);
            const bool perStart = cell.probe == "restart" || cell.probe == "warm-up";
            if (probe == nullptr || probe->verdict != Verdict::Differs ||
                (!perStart && arm.causes.size() + arm.suspects.size() > 0 && probe->status == FactorStatus::WithinNoise))
                continue;
            for (const int id : cell.answers) {
                const bool moved = cell.probe == "restart"
                                       ? findings.answers[id].state != findings.answers[cell.answers.front()].state
                                       : findings.answers[id].against.differs();
                rounds[cell.probe][perStart ? recording.roundOf(id).start : recording.answers[id].round] |= moved;
            }
        }
        double repetitions = m_study.rounds;
        double starts = 1;
        for (const auto& [probe, units] : rounds) {
            const Share seen{
                static_cast<std::size_t>(std::ranges::count_if(units, [](const auto& unit) { return unit.second; })),
                units.size()};
            const double needed = seen.count == 0 ? 0 : static_cast<double>(roundsToConfirm(seen)) / RunsATrial;
            if (probe == "restart" || probe == "warm-up")
                starts =
                    std::max(starts, std::ranges::count(arm.causes, probe) + std::ranges::count(arm.suspects, probe) > 0
                                         ? needed + 1
                                         : 1);
            else
                repetitions =
                    std::max(repetitions, needed * m_study.rounds * (probe == "repeat" ? (arm.starts + 1) / 2.0 : 1) /
                                              static_cast<double>(seen.of));
        }
        m_capped = repetitions > MostRepetitions || starts > MostStarts;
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
            Run run(study, {.out = file, .resume = m_options.resume});
            std::stop_source halt;
            const std::stop_callback forward(m_stop, [&] { halt.request_stop(); });
            UntilItDiffers watcher(m_observer, run, halt);
            run.execute(watcher, halt.get_token());
            throwIfStopped(m_stop);
            const Recording recording = run.snapshot();
            const Findings findings = analyse(recording);
            count(trial, recording, findings, file);
            trial.serialises = findings.verdict == Verdict::NoDifferenceSeen && m_overlapped &&
                               overlapOf(findings.arms[0]) != Witness::Shown;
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
        if (!cure) {
            m_result.summary = candidates.empty()
                                   ? "Neartie knows no switch for this cause on this engine. Give some to try."
                                   : fmt::format("None of {} makes the arm repeat. Give other switches to try.",
                                                 counted(trialOf.size(), "set") + " of these switches");
            return;
        }
        const Trial& trial = m_result.trials[trialOf.at(*cure)];
        m_result.switches = trial.switches;
        m_result.serialises = trial.serialises;
        m_result.summary = fmt::format("With {}, no difference in {} from {}.", listed(trial.switches),
                                       counted(trial.rounds, "round"), counted(trial.starts, "fresh start"));
        if (trial.serialises)
            m_result.summary +=
                " It repeats only because requests no longer overlap; no set was found that keeps the batch.";
        else if (m_overlapped)
            m_result.summary += " Requests still share a batch.";
        if (m_capped)
            m_result.summary += " The difference was so rare that this is fewer than it takes to rule it out.";
    }

    Study m_study;
    const IsolateOptions& m_options;
    IsolateObserver& m_observer;
    const std::stop_token& m_stop;
    Isolation m_result;
    bool m_overlapped = false;
    bool m_capped = false;
};

} // namespace

std::size_t roundsToConfirm(Share seen) {
    const double rate = std::max(wilson(seen.count, seen.of).low, 1e-6);
    return static_cast<std::size_t>(std::ceil(std::log(ChanceOfFalseCure) / std::log1p(-rate)));
}

std::vector<std::string> suggestedSwitches(const Study& study, const Arm& arm, const ArmFindings& findings) {
    std::vector<std::string> switches;
    const Engine* engine = findEngine(findings.engine);
    for (const Remedy& remedy : engine != nullptr ? engine->remedies : std::vector<Remedy>()) {
        if (std::ranges::count(findings.causes, remedy.factor) + std::ranges::count(findings.suspects, remedy.factor) ==
            0)
            continue;
        for (const std::string& each : remedy.switchesAt(std::ranges::max(study.widthsFor(arm))))
            if (std::ranges::count(switches, each) == 0 && !hasSwitch(arm, each))
                switches.push_back(each);
    }
    return switches;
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
