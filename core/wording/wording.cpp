#include "wording/wording.h"

#include "analysis/remedies.h"
#include "base/text.h"
#include "engines/engine.h"
#include "wording/arm_text.h"
#include "wording/investigation_text.h"
#include "wording/quality_text.h"
#include "wording/terms.h"
#include "wording/trace_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

/// The arms that match, and then how much each of the others matters. Many arms share a sentence, and leave that to a
/// table.
std::string describeComparisons(const Findings& findings) {
    constexpr std::size_t MostArmsWeighed = 3;
    const auto differing =
        static_cast<std::size_t>(std::ranges::count(findings.comparisons, Verdict::Differs, &ArmComparison::verdict));
    std::vector<std::string> matching;
    std::vector<std::string> unweighed;
    std::vector<std::string> sentences;
    for (const ArmComparison& comparison : findings.comparisons) {
        const std::string& name = findings.arms[comparison.arm].name;
        const std::string weight =
            comparison.quality && differing <= MostArmsWeighed ? howMuchItMatters(*comparison.quality) : "";
        if (comparison.verdict == Verdict::NoDifferenceSeen && comparison.basis == ArmComparison::Basis::Bits)
            matching.push_back(name);
        else if (comparison.verdict == Verdict::Differs && weight.empty())
            unweighed.push_back(name);
        else if (comparison.verdict == Verdict::Differs)
            sentences.push_back(fmt::format("{} {}: {}.", name,
                                            sentences.empty() ? "does not match the control" : "differs too", weight));
    }
    if (!unweighed.empty())
        sentences.push_back(
            fmt::format("{} {} not match the control.", listed(unweighed), unweighed.size() == 1 ? "does" : "do"));
    if (!matching.empty() && differing > 0)
        sentences.push_back(fmt::format("Asked alone, {} {} the control.", listed(matching),
                                        matching.size() == 1 ? "matches" : "match"));
    if (differing == 0 && std::ranges::count(findings.comparisons, Verdict::Inconclusive, &ArmComparison::verdict) > 0)
        sentences.emplace_back("The comparison with the control is inconclusive.");
    return join(sentences, " ");
}

/// Arms with the same outcome share a sentence.
std::string headlineOfArms(const Study& study, const Findings& findings) {
    std::vector<std::pair<std::string, std::vector<std::string>>> outcomes;
    // A headline may be cut short, so the arms that differ come first.
    auto arms = givenArmsOf(findings);
    std::ranges::stable_sort(arms, {}, [](const ArmFindings& arm) { return arm.verdict; });
    for (const ArmFindings& arm : arms) {
        const std::string outcome = outcomeOf(study, arm, "the answers");
        auto same = std::ranges::find_if(outcomes, [&](const auto& known) { return known.first == outcome; });
        (same != outcomes.end() ? *same : outcomes.emplace_back(outcome, 0)).second.push_back(arm.name);
    }
    std::vector<std::string> sentences;
    sentences.reserve(outcomes.size() + 1);
    for (const auto& [outcome, names] : outcomes)
        sentences.push_back(fmt::format("{}: {}.", outcomes.size() == 1 ? "In each arm" : listed(names), outcome));
    const bool eachRepeats = findings.arms[worstArmOf(findings)].verdict == Verdict::NoDifferenceSeen;
    if (eachRepeats && findings.verdict == Verdict::Differs)
        sentences = {"Each arm repeats, but they disagree."};
    if (const ArmFindings& better = findings.arms[armToBuildOn(findings)]; !causesGoneIn(better, findings).empty())
        sentences.push_back(fmt::format("{} fixes {}.", better.name,
                                        factorsInWords(causesGoneIn(better, findings), study.kind()).words));
    if (const std::string compared = describeComparisons(findings); !compared.empty())
        sentences.insert(!eachRepeats &&
                                 std::ranges::count(findings.comparisons, Verdict::Differs, &ArmComparison::verdict) > 0
                             ? sentences.begin()
                             : sentences.end(),
                         compared);
    return join(sentences, " ");
}

std::string describeSweep(const Study& study, const std::vector<SweepStep>& steps) {
    const auto valuesWhere = [&](Verdict SweepStep::*question, Verdict verdict) {
        std::vector<std::string> values;
        for (const SweepStep& step : steps)
            if (step.*question == verdict && std::ranges::count(values, step.value) == 0)
                values.push_back(step.value);
        return listed(values);
    };
    std::vector<std::string> clauses;
    if (const std::string values = valuesWhere(&SweepStep::verdict, Verdict::Differs); !values.empty())
        clauses.push_back(fmt::format("answers {} at {}",
                                      study.sweep->name == "prompt_tokens" ? "leave the control's" : "change", values));
    if (const std::string values = valuesWhere(&SweepStep::repeats, Verdict::Differs); !values.empty())
        clauses.push_back("answers do not repeat at " + values);
    if (const std::string values = valuesWhere(&SweepStep::repeats, Verdict::Inconclusive); !values.empty())
        clauses.push_back("answers failed or are missing at " + values);
    if (const std::string values = valuesWhere(&SweepStep::verdict, Verdict::Inconclusive); !values.empty())
        clauses.push_back("bits cannot be compared at " + values);
    return fmt::format("Along {}, {}.", study.sweep->name,
                       clauses.empty() ? "no change was seen" : join(clauses, "; "));
}

std::vector<std::string> notesOfRun(const Recording& recording, const Findings& findings) {
    std::vector<std::string> notes;
    for (const ArmFindings& arm : findings.arms)
        if (const Engine* engine = findEngine(arm.engine);
            engine != nullptr && !engine->disclaimer.empty() && std::ranges::count(notes, engine->disclaimer) == 0)
            notes.push_back(engine->disclaimer);
    if (recording.versions.method < 2)
        notes.emplace_back(
            "This recording predates these checks: the plain request (causes `sampler` and `form`), replies that a gateway replays, who gave each reply, "
            "neighbours that sample, other images and adapters, and endings that Neartie does not know. Measure again to have them.");
    const auto widthOf = [](const ArmFindings& arm) { return arm.covered.width.value_or(1); };
    if (const std::vector<Arm>& arms = recording.study.arms;
        recording.merged && (widthOf(findings.arms.front()) != widthOf(findings.arms.back()) ||
                             arms.front().request.maxTokens != arms.back().request.maxTokens))
        notes.push_back(fmt::format(
            "The recordings were not measured alike. Both reached only width {} and answers of {}.",
            std::min(widthOf(findings.arms.front()), widthOf(findings.arms.back())),
            counted(std::min(findings.arms.front().covered.answerTokens, findings.arms.back().covered.answerTokens)
                        .value_or(0),
                    "token")));
    const auto failed = std::ranges::find(recording.starts, Status::Failed, &Start::status);
    if (recording.status == Status::Failed && failed != recording.starts.end())
        notes.push_back(fmt::format("A start of “{}” failed, so part of the study was not measured: {}",
                                    findings.arms[failed->arm].name,
                                    uncapitalised(std::string(split(failed->error, '\n').front()))));
    else if (recording.status == Status::Failed)
        notes.emplace_back("A start failed, so part of the study was not measured.");
    else if (!recording.error.empty())
        notes.push_back(recording.error);
    else if (recording.status == Status::Stopped)
        notes.emplace_back("The run was stopped early.");
    else if (recording.status == Status::Running)
        notes.emplace_back("The run has not ended, or it crashed. What it had measured is here.");
    return notes;
}

std::string withArmName(const Findings& findings, ArmId arm, const std::string& sentences) {
    return fmt::format("Arm “{}”. {}", findings.arms[arm].name, sentences);
}

std::string nextStepOfRun(const Study& study, const Findings& findings, const FindingsText& text) {
    if (!text.investigation.next.empty())
        return text.investigation.next;
    const ArmId base = armToBuildOn(findings);
    const ArmFindings& arm = findings.arms[base];
    if (study.arms[base].launched() && !arm.remedy.empty() && !causesGoneIn(arm, findings).empty())
        return fmt::format(
            "Keep what {} has, and add {} in another arm, or let `neartie investigate` search the switches.", arm.name,
            join(arm.remedy, " "));
    return text.arms[base].next;
}

std::string howToGetMoreStarts(const Recording& recording, const ArmComparison& comparison) {
    const int starts = comparison.startsNeeded.value();
    if (!recording.study.arms[comparison.arm].launched() || !recording.study.arms[comparison.control].launched())
        return fmt::format(
            "Neartie cannot restart a server that it did not start. Give each arm its `command`, and measure with {} starts.",
            starts);
    return recording.merged ? fmt::format("Resume both recordings with starts = {}, and compare them again.", starts)
                            : fmt::format("Set starts = {} and resume.", starts);
}

/// What users feel comes first: how often the text changes.
void addInvestigation(const Findings& findings, FindingsText& text) {
    const InvestigationText& found = text.investigation;
    const bool hasOrigin = findings.leadTrace && findings.traces[*findings.leadTrace].origin;
    const auto around = [&](const std::string& ofArms) {
        std::vector<std::string> parts{found.changedText,
                                       ofArms,
                                       found.cases.empty() ? "" : found.cases.front(),
                                       hasOrigin ? text.traces[*findings.leadTrace].headline : "",
                                       found.cureDetail,
                                       found.limits};
        std::erase(parts, "");
        return join(parts, " ");
    };
    text.detail = around(text.detail);
    text.figures = around(text.figures);
    if (!found.cure.empty())
        text.headline += " " + found.cure;
}

void describeRun(const Recording& recording, const Findings& findings, FindingsText& text) {
    const ArmId worst = worstArmOf(findings);
    const ArmText& lead = text.arms[worst];
    const bool several = givenArmsOf(findings).size() > 1;
    text.headline = several ? headlineOfArms(recording.study, findings) : lead.headline;
    text.next = nextStepOfRun(recording.study, findings, text);
    text.notes = notesOfRun(recording, findings);

    const ArmComparison* comparison =
        findings.leadComparison ? &findings.comparisons[*findings.leadComparison] : nullptr;
    if (comparison != nullptr && comparison->startsNeeded)
        text.next = howToGetMoreStarts(recording, *comparison);
    else if (findings.verdict != Verdict::NoDifferenceSeen && findings.arms[worst].verdict == Verdict::NoDifferenceSeen)
        text.next.clear();
    const bool stoppedAtForks = comparison != nullptr && comparison->quality && comparison->quality->shift &&
                                !comparison->quality->shift->sameTokensThroughout;
    if (comparison != nullptr && comparison->verdict == Verdict::Differs &&
        findings.arms.front().probe(probe::Quality) != nullptr)
        text.next.clear();
    else if (stoppedAtForks && text.next.empty() && findings.arms.front().probe(probe::Quality) == nullptr)
        text.next = "Add `quality` to the study's `probes`, to measure past the forks how much this matters.";
    if (recording.status == Status::Stopped && findings.verdict == Verdict::Inconclusive)
        text.next = findings.arms[worst].failed > 0 ? "Look in the server's log for the requests that failed."
                                                    : "Resume to measure the rest, with a larger budget if it had one.";
    if (!findings.sweep.empty())
        text.sweep = describeSweep(recording.study, findings.sweep);

    const auto around = [&](const std::string& ofArm) {
        std::vector<std::string> parts{text.sweep};
        // A p means little without the noise that it was set against, so the arm's own figures stay before it.
        if (comparison == nullptr || comparison->p)
            parts.push_back(several ? withArmName(findings, worst, ofArm) : ofArm);
        if (comparison != nullptr)
            parts.push_back(withArmName(findings, comparison->arm, text.comparisons.at(comparison->arm).summary));
        if (comparison != nullptr && comparison->verdict == Verdict::Differs)
            parts.push_back(text.comparisons.at(comparison->arm).quality);
        std::erase(parts, "");
        return join(parts, " ");
    };
    text.detail = around(lead.detail);
    text.figures = around(lead.figures);
    addInvestigation(findings, text);
    if (recording.status == Status::Failed)
        text.headline = "The run is incomplete. " + text.headline;
    else if (!findings.complete)
        text.headline = "So far: " + (several ? text.headline : uncapitalised(text.headline));
}

void describeFiles(const Recording& recording, const Findings& findings, FindingsText& text) {
    text.headline = findings.verdict == Verdict::Differs        ? "These replies differ."
                    : findings.verdict == Verdict::Inconclusive ? "These replies agree only as far as they go."
                                                                : "No difference seen in these replies.";
    if (findings.mismatch && findings.verdict == Verdict::Differs)
        text.headline = "The same tokens got different logprobs when they were scored again.";
    const ArmId lead = findings.comparisons[*findings.leadComparison].arm;
    const std::string& summary = text.comparisons.at(lead).summary;
    text.figures = text.detail = findings.arms.size() > 2 ? withArmName(findings, lead, summary) : summary;
    if (!findings.mismatch && std::ranges::count(findings.arms, findings.arms.front().engine, &ArmFindings::engine) <
                                  std::ssize(findings.arms))
        text.notes.emplace_back("Their forms differ, so they were compared only on the evidence that they share.");
    for (const Start& start : recording.starts)
        for (const std::string& note : start.notes)
            if (std::ranges::count(text.notes, note) == 0)
                text.notes.push_back(note);
}

} // namespace

std::string howToWiden(const Findings& findings) {
    const std::string limits =
        findings.investigation
            ? "To cover more, raise --budget, --max-width, --max-prompt-tokens, --max-answer-tokens, --min-requests, --idle or --max-generated-tokens. "
            : "To cover more, raise `widths`, `max_tokens` or `rounds`, or add a prompt such as { generated_tokens = 2000 }. "
              "For `neartie check`, those are --widths, --max-tokens, --rounds and --prompt-tokens. ";
    return limits +
           "Batches are tried with Neartie's own request; to try your clients' request in them, paste it as a curl command.";
}

FindingsText textOf(const Recording& recording, const Findings& findings) {
    FindingsText text;
    if (findings.arms.empty())
        return text;
    // A file of saved replies has no probes, so there is nothing to say of it by itself.
    for (const ArmId arm : recording.study.armIds())
        text.arms.push_back(recording.saved ? ArmText() : textOf(recording, findings, arm));
    for (const ArmComparison& comparison : findings.comparisons)
        text.comparisons[comparison.arm] = textOf(recording, findings, comparison);
    if (findings.investigation)
        text.investigation = textOfInvestigation(recording, findings, text.arms);
    for (const TraceId id : recording.traces.ids())
        text.traces.push_back(textOfTrace(recording, recording.traces[id], findings.traces[id]));
    recording.saved ? describeFiles(recording, findings, text) : describeRun(recording, findings, text);
    return text;
}

} // namespace neartie
