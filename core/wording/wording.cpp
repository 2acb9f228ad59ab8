#include "wording/wording.h"

#include "base/text.h"
#include "engines/engine.h"
#include "search/pairs_to_trace.h"
#include "wording/changes_text.h"
#include "wording/cure_text.h"
#include "wording/investigation_text.h"
#include "wording/quality_text.h"
#include "wording/terms.h"
#include "wording/trace_text.h"
#include "wording/workload_text.h"

#include <fmt/format.h>

namespace neartie {
namespace {

/// Writes the verdict from the findings, and from the text of their arms, comparisons and traces.
class VerdictWriter {
public:
    VerdictWriter(const Recording& recording, const Findings& findings, FindingsText& text)
        : m_recording(recording), m_study(recording.study), m_findings(findings), m_text(text),
          m_several(givenArmsOf(findings).size() > 1),
          m_comparison(findings.leadComparison ? &findings.comparisons[*findings.leadComparison] : nullptr) {}

    void write() {
        const bool differs = m_findings.verdict == Verdict::Differs;
        const std::string nothing = m_recording.saved ? "Not tried: saved replies have no server to ask."
                                    : m_findings.verdict == Verdict::NoDifferenceSeen
                                        ? "None, since no difference was seen."
                                        : "None, since no difference was seen so far.";
        const bool open = differs && !m_recording.saved;
        m_text.sweep = m_findings.sweep.empty() ? "" : describeSweep();
        m_text.headline = m_findings.complete ? sentence() : "So far: " + uncapitalised(sentence());
        m_text.cause = !m_recording.saved                    ? cause()
                       : m_recording.saved->turns && differs ? describeFirstTurn(m_recording, m_findings)
                                                             : nothing;
        m_text.howOften = howOften();
        m_text.smallestCase = open ? smallestCase() : nothing;
        m_text.operatorLine = m_findings.leadTrace ? m_text.traces[*m_findings.leadTrace].headline
                              : open               ? whyNoOperator()
                                                   : nothing;
        m_text.cure = !open ? nothing
                      : m_findings.arms[worstArmOf(m_findings)].verdict == Verdict::Differs
                          ? describeCure(m_recording, m_findings)
                          : "None is needed: no arm was seen to vary by itself.";
        m_text.next = describe(m_recording, m_findings, m_findings.advice);
        addNotesOfRun();
        addNotesOfArms();
    }

private:
    std::string nameOfArm(ArmId arm) const { return "“" + shortened(m_findings.arms[arm].name, 60) + "”"; }

    std::string namesOf(const std::vector<ArmId>& arms) const {
        constexpr std::size_t MostNamed = 3;
        std::vector<std::string> names;
        for (const ArmId arm : std::span(arms).first(std::min(arms.size(), MostNamed)))
            names.push_back(nameOfArm(arm));
        addOnce(names, arms.size() > MostNamed ? counted(arms.size() - MostNamed, "more arm") : "");
        return listed(names);
    }

    /// What is said of each arm, the worst arm first. Arms of which the same is said share it.
    std::vector<std::string> byArm(const std::function<std::vector<std::string>(ArmId)>& said) const {
        std::vector<ArmId> arms;
        for (const ArmId arm : m_study.armIds())
            if (!m_findings.arms[arm].isTrial)
                arms.push_back(arm);
        std::ranges::stable_sort(arms, {}, [&](ArmId arm) { return m_findings.arms[arm].verdict; });
        std::vector<std::string> sentences;
        std::map<std::string, std::vector<ArmId>> whose;
        for (const ArmId arm : arms)
            for (const std::string& each : said(arm))
                if (whose[each].push_back(arm); whose[each].size() == 1 && !each.empty())
                    sentences.push_back(each);
        for (std::string& each : sentences)
            each = whose[each].size() >= arms.size()
                       ? each
                       : fmt::format("In {}: {}", namesOf(whose[each]), uncapitalised(each));
        return sentences;
    }

    std::string sentence() const {
        const Verdict verdict = m_findings.verdict;
        if (m_recording.saved)
            return verdict == Verdict::NoDifferenceSeen ? "No difference seen in these replies."
                   : verdict == Verdict::Inconclusive   ? "These replies agree only as far as they go."
                   : m_findings.mismatch ? "The same tokens got different logprobs when they were scored again."
                   : m_recording.saved->turns
                       ? fmt::format("These runs part in {}.",
                                     m_study.prompts[m_recording.answers[m_findings.clearestPair->b].prompt].text)
                       : "These replies differ.";
        std::vector<ArmId> unlike;
        for (const ArmComparison& each : m_findings.comparisons)
            if (each.verdict == Verdict::Differs)
                unlike.push_back(each.arm);
        if (!unlike.empty()) {
            const std::optional<Quality>& quality =
                std::ranges::find(m_findings.comparisons, unlike.front(), &ArmComparison::arm)->quality;
            const std::string weight = unlike.size() == 1 && quality ? howMuchItMatters(*quality) : "";
            return fmt::format("{} {} not match the control{}{}.", namesOf(unlike), unlike.size() == 1 ? "does" : "do",
                               weight.empty() ? "" : ": ", weight);
        }
        if (verdict == Verdict::NoDifferenceSeen &&
            std::ranges::count(m_findings.comparisons, ArmComparison::Basis::Tolerance, &ArmComparison::basis) > 0)
            return "No arm varies by itself, or lies further from the control than the tolerance allows.";
        if (verdict == Verdict::Inconclusive && m_recording.answers.empty())
            return "Nothing was measured.";
        if (verdict == Verdict::Inconclusive && m_findings.asSent && !m_findings.asSent->isWhole())
            return "No difference was seen, but a part of your requests was left out, so this is no pass.";
        if (verdict == Verdict::NoDifferenceSeen)
            return m_several ? "No difference was seen within an arm, or against the control."
                             : "No difference was seen.";
        if (verdict == Verdict::Inconclusive)
            return "No difference was seen, but the evidence is too weak for a pass.";
        const ArmId worst = worstArmOf(m_findings);
        const bool changesResult = std::ranges::any_of(m_findings.arms[worst].cells,
                                                       [](const Cell& cell) { return cell.textChanged.count > 0; }) ||
                                   m_findings.arms[worst].hasRemark(remark::Simple::FewerChoicesThanAsked);
        return fmt::format("{} gives different {} to the same request.", m_several ? nameOfArm(worst) : "This server",
                           changesResult || !m_study.answers().isGenerated ? "answers"
                                                                           : "bits, though so far the same text,");
    }

    std::string whatSetsArmsApart() const {
        const auto unlike = std::ranges::find(m_findings.comparisons, Verdict::Differs, &ArmComparison::verdict);
        const bool onlyOne = std::ranges::count(m_findings.comparisons, Verdict::Differs, &ArmComparison::verdict) == 1;
        const std::string changes = onlyOne ? listed(changesBetween(m_recording, unlike->control, unlike->arm)) : "";
        return fmt::format("What sets the arms apart{}{}.", changes.empty() ? "" : ": ", changes);
    }

    std::string cause() const {
        const bool armsDiffer =
            std::ranges::count(m_findings.comparisons, Verdict::Differs, &ArmComparison::verdict) > 0;
        const bool eachRepeats = m_findings.arms[worstArmOf(m_findings)].verdict == Verdict::NoDifferenceSeen;
        std::vector<std::string> sentences = byArm([&](ArmId arm) {
            return std::vector{m_findings.arms[arm].verdict == Verdict::NoDifferenceSeen && (armsDiffer || !eachRepeats)
                                   ? ""
                                   : m_text.arms[arm].headline};
        });
        if (eachRepeats && !armsDiffer && m_findings.verdict == Verdict::Inconclusive)
            sentences = {"Not known: not everything was measured."};
        sentences.insert(sentences.begin(), !m_text.sweep.empty() ? m_text.sweep
                                            : armsDiffer          ? whatSetsArmsApart()
                                                                  : "");
        return joinSentences(sentences);
    }

    std::string howOften() const {
        const ArmId arm = m_comparison != nullptr ? m_comparison->arm : worstArmOf(m_findings);
        const bool named = m_findings.arms.size() > 2 || (m_several && m_comparison == nullptr);
        return (named && m_several ? "In " + nameOfArm(arm) + ". " : "") +
               (m_comparison != nullptr ? m_text.comparisons.at(arm).result : m_text.arms[arm].rate);
    }

    std::string smallestCase() const {
        if (!m_findings.investigation)
            return "Not searched for. `neartie investigate` does that.";
        if (m_findings.investigation->cases.empty())
            return m_findings.complete
                       ? "None: no cause was found that a few answers can show, or the step was skipped or had no time."
                       : "None yet: the run ended first.";
        return describeCase(m_study, m_findings.investigation->cases.front());
    }

    std::string whyNoOperator() const {
        const std::vector<PairToTrace> pairs = pairsToTrace(m_recording, m_findings);
        const std::string obstacle = m_recording.merged ? "the arms are in two recordings"
                                     : pairs.empty()    ? "no two answers were compared"
                                                        : obstacleToTracing(m_recording, pairs.front().pair);
        return obstacle.empty() ? "Not traced. `neartie trace` does that."
                                : fmt::format("Cannot be traced, because {}.", obstacle);
    }

    std::string describeSweep() const {
        std::vector<std::string> clauses;
        for (const auto& [question, verdict, words] :
             {std::tuple(&SweepStep::verdict, Verdict::Differs,
                         m_study.sweep->name == "prompt_tokens" ? "answers leave the control's at "
                                                                : "answers change at "),
              {&SweepStep::repeats, Verdict::Differs, "answers do not repeat at "},
              {&SweepStep::repeats, Verdict::Inconclusive, "answers failed or are missing at "},
              {&SweepStep::verdict, Verdict::Inconclusive, "bits cannot be compared at "}}) {
            std::vector<std::string> values;
            for (const SweepStep& step : m_findings.sweep)
                addOnce(values, step.*question == verdict ? step.value : "");
            addOnce(clauses, values.empty() ? "" : words + listed(values));
        }
        return fmt::format("Along {}, {}.", m_study.sweep->name,
                           clauses.empty() ? "no change was seen" : join(clauses, "; "));
    }

    void addNotesOfRun() {
        std::vector<std::string>& notes = m_text.notes;
        if (m_findings.asSent)
            notes = describeLeftOut(*m_findings.asSent);
        if (m_text.map && !m_recording.map->lines.empty())
            notes.push_back("The map of kernels: " + m_text.map->headline);
        const auto failed = std::ranges::find(m_recording.starts, Status::Failed, &Start::status);
        if (m_recording.status == Status::Failed && failed != m_recording.starts.end())
            notes.push_back(fmt::format("A start of {} failed, so part of the study was not measured: {}",
                                        nameOfArm(failed->arm),
                                        uncapitalised(std::string(split(failed->error, '\n').front()))));
        else if (!m_recording.error.empty())
            notes.push_back(m_recording.error);
        else if (m_recording.status != Status::Finished)
            notes.emplace_back(m_recording.status == Status::Running
                                   ? "The run has not ended, or it crashed. What it had measured is here."
                                   : "The run was stopped early.");
        if (m_recording.versions.method < 2)
            notes.emplace_back(
                "This recording predates these checks: the plain request (causes `sampler` and `form`), replies that a gateway replays, who gave each reply, "
                "neighbours that sample, other images and adapters, and endings that Neartie does not know. Measure again to have them.");
        if (m_recording.versions.method == 2 && m_findings.verdict == Verdict::NoDifferenceSeen && !m_recording.saved)
            notes.emplace_back(
                "This pass is older than these checks: your requests in their own order, partial cache hits on every engine, and other limits on tokens.");
        addOnce(notes, m_findings.investigation && !m_recording.merged ? describeLimits(m_study, m_findings) : "");
        for (const ArmFindings& arm : m_findings.arms) {
            const Engine* engine = findEngine(arm.engine);
            addOnce(notes, engine != nullptr ? engine->disclaimer : "");
            if (m_recording.saved && !m_findings.mismatch && arm.engine != m_findings.arms.front().engine)
                addOnce(notes, "Their forms differ, so they were compared only on the evidence that they share.");
        }
        // The runner's notes say how requests were changed, and which were left out.
        for (const Start& start : m_recording.starts)
            for (const std::string& note : start.notes)
                addOnce(notes, m_findings.arms[start.arm].isTrial ? "" : note);
    }

    void addNotesOfArms() {
        const auto notesOf = [&](ArmId arm) {
            std::vector<std::string> notes = m_text.arms[arm].alerts;
            addOnce(notes, m_text.arms[arm].caveats);
            if (const auto compared = m_text.comparisons.find(arm); compared != m_text.comparisons.end()) {
                std::ranges::copy(compared->second.warnings, std::back_inserter(notes));
                const bool isOpen = std::ranges::find(m_findings.comparisons, arm, &ArmComparison::arm)->verdict ==
                                    Verdict::Inconclusive;
                addOnce(notes, isOpen && (m_comparison == nullptr || m_comparison->arm != arm)
                                   ? "The comparison with the control is inconclusive."
                                   : "");
            }
            return notes;
        };
        if (!m_recording.saved)
            std::ranges::move(byArm(notesOf), std::back_inserter(m_text.notes));
    }

    const Recording& m_recording;
    const Study& m_study;
    const Findings& m_findings;
    FindingsText& m_text;
    bool m_several;
    const ArmComparison* m_comparison; ///< Null unless one has more to say than the arms by themselves.
};

} // namespace

std::string headlineAgainstBaseline(const Recording& recording, const Findings& findings) {
    const ArmComparison& comparison = findings.comparisons.at(0);
    const std::vector<std::string> changes = changesBetween(recording, comparison.control, comparison.arm);
    const Verdict verdict = verdictAt(findings, Gate::MatchesControl);
    return fmt::format("Since the baseline, {} changed, and {}.",
                       changes.empty() ? "nothing that Neartie records has" : listed(changes),
                       verdict == Verdict::Differs        ? "the answers do not match it"
                       : verdict == Verdict::Inconclusive ? "it is not settled whether the answers match it"
                       : comparison.basis == ArmComparison::Basis::Tolerance
                           ? "the answers moved, but within the tolerance"
                           : "no difference from it was seen");
}

Facts FindingsText::lines() const {
    Facts all{{"Cause", cause},           {"How often", howOften}, {"Smallest case", smallestCase},
              {"Operator", operatorLine}, {"Cure", cure},          {"Next", next}};
    for (const std::string& note : notes)
        all.push_back({"Note", note});
    return all;
}

std::string FindingsText::detail() const {
    return fmt::format("Cause: {} How often: {} Smallest case: {} Operator: {} Cure: {}", cause, howOften, smallestCase,
                       operatorLine, cure);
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
    for (const TraceId id : recording.traces.ids())
        text.traces.push_back(textOfTrace(recording, recording.traces[id], findings.traces[id]));
    if (findings.map)
        text.map = textOfMap(*recording.map, *findings.map);
    VerdictWriter(recording, findings, text).write();
    return text;
}

} // namespace neartie
