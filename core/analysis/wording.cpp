#include "analysis/wording.h"

#include "stats/statistics.h"
#include "base/text.h"
#include "engines/engine.h"
#include "probes/probe.h"
#include "model/command_line.h"
#include "model/variations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace neartie {
namespace {

std::string factorsInWords(const Study& study, const std::vector<std::string>& names) {
    std::vector<std::string> words;
    for (const std::string& name : names) {
        const std::vector<const Probe*> chosen = probesOf(study);
        const auto own = std::ranges::find(chosen, name, &Probe::name);
        const Probe* probe = own != chosen.end() ? *own : findProbe(name);
        words.emplace_back(probe != nullptr ? probe->factor() : name);
    }
    return listed(words);
}

std::vector<std::string> caveatsOf(const ArmFindings& arm) {
    std::vector<std::string> caveats;
    for (const ProbeFindings& probe : arm.probes)
        if (!probe.caveat.empty() && std::ranges::find(caveats, probe.caveat) == caveats.end())
            caveats.push_back(probe.caveat);
    return caveats;
}

/// What an arm came to, as a clause. `answers` is how to name its answers.
std::string outcomeOf(const Study& study, const ArmFindings& arm, std::string_view answers) {
    std::vector<std::string> causes = arm.causes;
    const bool alone = std::erase(causes, "repeat") > 0;
    const std::string moves = fmt::format("{} {}", factorsInWords(study, causes),
                                          causes.size() == 1 && causes[0] != "neighbours" ? "moves" : "move");
    if (alone)
        return fmt::format("{} vary even alone{}", answers, causes.empty() ? "" : ", and " + moves + " them further");
    if (!causes.empty())
        return fmt::format("{} {}", moves, answers);
    if (arm.verdict == Verdict::Differs && !arm.suspects.empty())
        return fmt::format("{} differ; the {} {}", answers, arm.suspects.size() == 1 ? "suspect is" : "suspects are",
                           factorsInWords(study, arm.suspects));
    if (arm.requestSamples)
        return "the pasted request samples with no seed, so its answers differ";
    if (arm.verdict == Verdict::Differs)
        return fmt::format("{} differ, and no cause was singled out", answers);
    if (arm.verdict == Verdict::NoDifferenceSeen) {
        const ProbeFindings* width = arm.probe("width");
        return width != nullptr && width->witness == Witness::Refuted ? "no difference seen; " + width->caveat
                                                                      : "no difference seen";
    }
    if (arm.failed > 0)
        return fmt::format("inconclusive: {} of {} failed or were cut", grouped(arm.failed),
                           counted(arm.answers, "answer"));
    if (arm.answers == 0)
        return arm.errors.empty() ? "not measured" : "not measured: the server did not come up";
    return "inconclusive: not everything was measured";
}

std::string describeSolos(const ArmFindings& arm) {
    Share identical;
    for (const Cell& cell : arm.cells) {
        if (cell.probe == "repeat") {
            identical.count += cell.identicalToSolo.count;
            identical.of += cell.answers.size();
        }
    }
    const ProbeFindings* restart = arm.probe("restart");
    return identical.of == 0
               ? ""
               : fmt::format("Alone: {} of {} identical{}.", grouped(identical.count), grouped(identical.of),
                             restart != nullptr && restart->verdict == Verdict::Differs ? " within their start" : "");
}

std::string describeFactor(const Study& study, const ArmFindings& arm, const std::string& name) {
    std::vector<Cell> cells;
    std::ranges::copy_if(arm.cells, std::back_inserter(cells), [&](const Cell& cell) { return cell.probe == name; });
    int widest = 0;
    for (const Cell& cell : cells)
        widest = std::max(widest, cell.differing.size() > 0 ? cell.width : 0);
    std::erase_if(cells, [&](const Cell& cell) { return cell.width != widest; });
    if (cells.empty())
        return {};
    const std::string states =
        cells.size() == 1 && widest > 1 ? "at least " + counted(cells[0].states, "state") + "; " : "";
    return fmt::format(" {}: {}{}.", name == "width" ? fmt::format("Width {}", widest) : capitalised(name), states,
                       describeDifference(study, cells));
}

std::string describeQuiet(const Recording& recording, const ArmFindings& arm) {
    std::set<int> answers;
    std::set<int> rounds;
    for (const Cell& cell : arm.cells) {
        for (const int id : cell.answers) {
            answers.insert(id);
            rounds.insert(recording.answers[id].round);
        }
    }
    std::vector<std::string> clauses = caveatsOf(arm);
    constexpr std::array<const char*, 3> limits{"only the text could be compared",
                                                "only tokens could be compared, not logprobs",
                                                "logprobs were compared only to the decimals that the server prints"};
    if (arm.evidence && arm.evidence != Grade::Bits)
        clauses.insert(clauses.begin(), limits.at(static_cast<std::size_t>(*arm.evidence)));
    clauses.insert(clauses.begin(), fmt::format("No difference in {}, {}", counted(answers.size(), "answer"),
                                                counted(rounds.size(), "round")));
    return join(clauses, "; ") + ".";
}

void suggestRemedy(const Recording& recording, int index, ArmFindings& arm) {
    const Study& study = recording.study;
    const Engine* engine = findEngine(arm.engine);
    const std::vector<int>& widths = study.widthsFor(study.arms[index]);
    const int widest = widths.empty() ? 1 : std::ranges::max(widths);
    std::vector<std::string> factors = arm.causes;
    factors.insert(factors.end(), arm.suspects.begin(), arm.suspects.end());
    for (const std::string& factor : factors) {
        for (const Remedy& remedy : engine != nullptr ? engine->remedies : std::vector<Remedy>()) {
            const std::string switches = join(remedy.switchesAt(widest), " ");
            const std::vector<std::string> words = splitCommand(switches);
            if (remedy.factor != factor ||
                std::ranges::any_of(study.arms, [&](const Arm& each) { return hasSwitch(each, switches); }))
                continue;
            if (!study.arms[index].launched()) {
                arm.next = fmt::format("Start the server with {}, and check it again.", switches);
                return;
            }
            arm.next = fmt::format("Try {} as another arm, or let isolate search the switches.", switches);
            arm.nextSwitches = words;
            return;
        }
    }
    arm.next = factors.empty() && arm.requestSamples
                   ? "Set the request's temperature to 0, or give it a seed."
                   : "Export the report to share it, or add an arm that changes one switch.";
}

std::string describeForks(const ArmFindings& arm) {
    std::vector<std::string> sentences;
    if (const std::vector<std::size_t>& positions = arm.forkPositions; !positions.empty()) {
        std::vector<std::string> kinds;
        for (const auto& [kind, count] : arm.forkKinds)
            kinds.push_back(fmt::format("{} {}", grouped(count), nameOf(kind)));
        sentences.push_back(fmt::format("{} ({}): the first at position {}, half by {}, the last at {}.",
                                        counted(positions.size(), "fork"), join(kinds, ", "), positions.front(),
                                        positions[(positions.size() - 1) / 2], positions.back()));
    }
    if (const Share& share = arm.promptsThatFork; share.of > 1) {
        const Interval interval = wilson(share.count, share.of);
        sentences.push_back(fmt::format("{} of {} fork (95% interval {:.0f}% to {:.0f}%).", grouped(share.count),
                                        counted(share.of, "prompt"), 100 * interval.low, 100 * interval.high));
    }
    if (arm.gridStep)
        sentences.push_back(
            fmt::format("Margins lie on a grid of 1/{}, as with bf16 or f16 logits, so exact ties are to be expected.",
                        1 / *arm.gridStep));
    return join(sentences, " ");
}

std::string describeComparisons(const Findings& findings) {
    std::vector<std::string> differing;
    for (const ArmComparison& comparison : findings.comparisons)
        if (comparison.verdict == Verdict::Differs)
            differing.push_back(findings.arms[comparison.arm].name);
    if (!differing.empty())
        return fmt::format("{} {} not match the control.", listed(differing), differing.size() == 1 ? "does" : "do");
    const bool open = std::ranges::any_of(
        findings.comparisons, [](const ArmComparison& each) { return each.verdict == Verdict::Inconclusive; });
    return open ? "The comparison with the control is inconclusive." : "";
}

std::string headlineOfArms(const Study& study, const Findings& findings) {
    std::vector<std::pair<std::string, std::vector<std::string>>> outcomes;
    for (const ArmFindings& arm : findings.arms) {
        const std::string outcome = outcomeOf(study, arm, "the answers");
        auto same = std::ranges::find_if(outcomes, [&](const auto& known) { return known.first == outcome; });
        (same != outcomes.end() ? *same : outcomes.emplace_back(outcome, 0)).second.push_back(arm.name);
    }
    std::vector<std::string> sentences;
    sentences.reserve(outcomes.size() + 1);
    for (const auto& [outcome, names] : outcomes)
        sentences.push_back(fmt::format("{}: {}.", outcomes.size() == 1 ? "In each arm" : listed(names), outcome));
    const bool eachRepeats =
        std::ranges::all_of(findings.arms, [](auto& arm) { return arm.verdict == Verdict::NoDifferenceSeen; });
    if (eachRepeats && findings.verdict == Verdict::Differs)
        sentences = {"Each arm repeats; they disagree:"};
    if (const std::string compared = describeComparisons(findings); !compared.empty())
        sentences.push_back(compared);
    return join(sentences, " ");
}

} // namespace

void describeArm(const Recording& recording, int index, ArmFindings& arm) {
    arm.headline = capitalised(outcomeOf(recording.study, arm, "this server's answers")) + ".";
    if (arm.verdict == Verdict::Differs) {
        arm.detail = describeSolos(arm);
        for (const std::string& name : arm.causes.empty() ? arm.suspects : arm.causes)
            arm.detail += describeFactor(recording.study, arm, name);
        for (const ProbeFindings& probe : arm.probes)
            if (probe.verdict == Verdict::Differs && findProbe(probe.name)->factor().empty() &&
                (arm.causes.empty() || probe.name == "load"))
                arm.detail += fmt::format(" {}: {}", capitalised(probe.name),
                                          uncapitalised(probe.summary.substr(0, (probe.summary + " ").find(". ") + 1)));
        suggestRemedy(recording, index, arm);
    } else if (arm.verdict == Verdict::NoDifferenceSeen) {
        arm.detail = describeQuiet(recording, arm);
    } else if (!arm.errors.empty()) {
        arm.detail = split(arm.errors.front(), '\n').front();
    } else {
        auto open = std::ranges::find(arm.probes, Verdict::Inconclusive, &ProbeFindings::verdict);
        // A default probe that does not apply is not what is missing.
        if (open == arm.probes.end())
            open = std::ranges::find_if(arm.probes, [&](const ProbeFindings& probe) {
                return probe.verdict == Verdict::NotMeasured && findProbe(probe.name)->factor().empty();
            });
        if (open == arm.probes.end())
            open = std::ranges::find(arm.probes, Verdict::NotMeasured, &ProbeFindings::verdict);
        if (open != arm.probes.end())
            arm.detail = fmt::format("{}: {}", capitalised(open->name), uncapitalised(open->summary));
    }
    if (!recording.study.decides())
        arm.forks = describeForks(arm);
    for (const std::string& alert : arm.alerts)
        arm.detail += " " + alert;
}

void describeRun(const Recording& recording, Findings& findings) {
    if (findings.arms.empty())
        return;
    const auto lead = std::ranges::min_element(findings.arms, {}, &ArmFindings::verdict);
    const bool several = findings.arms.size() > 1;
    findings.leadArm = static_cast<int>(lead - findings.arms.begin());
    findings.headline = several ? headlineOfArms(recording.study, findings) : lead->headline;
    findings.detail = several ? fmt::format("[{}] {}", lead->name, lead->detail) : lead->detail;
    findings.next = lead->next;
    findings.clearestPair = lead->clearestPair;
    const auto compared = std::ranges::min_element(findings.comparisons, {}, &ArmComparison::verdict);
    if (compared != findings.comparisons.end() && compared->p) {
        findings.detail += fmt::format(" [{}] {}", findings.arms[compared->arm].name, compared->summary);
        if (compared->verdict == Verdict::Differs)
            findings.clearestPair = compared->clearestPair;
        if (compared->startsNeeded)
            findings.next = fmt::format("Set starts = {} and resume.", *compared->startsNeeded);
    } else if (compared != findings.comparisons.end() && compared->verdict != Verdict::NoDifferenceSeen &&
               compared->verdict < lead->verdict) {
        findings.leadArm = compared->arm;
        findings.detail = fmt::format("[{}] {}", findings.arms[compared->arm].name, compared->summary);
        findings.clearestPair = compared->clearestPair ? compared->clearestPair : findings.clearestPair;
    }
    if (!findings.sweep.empty())
        findings.detail = findings.sweepSummary + " " + findings.detail;
    if (!findings.complete) {
        findings.headline =
            (recording.status == Status::Failed ? "The run is incomplete. " : "So far: ") +
            (several || recording.status == Status::Failed ? findings.headline : uncapitalised(findings.headline));
    }
}

} // namespace neartie
