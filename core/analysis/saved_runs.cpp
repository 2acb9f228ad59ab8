#include "analysis/saved_runs.h"

#include "analysis/findings.h"
#include "analysis/row_counts.h"

namespace neartie {
namespace {

/// Every file gets an answer to every prompt, in the order of the prompts.
AnswerId savedAnswer(const Study& study, ArmId file, PromptId prompt) {
    return idAt<AnswerId>(file * study.prompts.size() + prompt);
}

/// Between shapes, a state is the answers that agree on what they share.
void numberSavedStates(const Recording& recording, Findings& findings) {
    for (const PromptId prompt : recording.study.promptIds()) {
        // Answers of one form agree only if their fingerprints do, so a state needs one member of each form, and only
        // states with the same text need be looked at.
        std::map<std::pair<std::string_view, Digest>, int> known;
        std::map<std::string_view, std::map<std::string_view, std::vector<int>>> byTextAndForm;
        std::vector<AnswerIds> states;
        for (const ArmId file : recording.study.armIds()) {
            const AnswerId id = savedAnswer(recording.study, file, prompt);
            const Payload& payload = recording.payloadOf(id);
            const std::string& form = recording.startOf(id).engine;
            const auto against = [&](AnswerId other) {
                return compare(recording.payloadOf(other), payload, optionsBetween(recording, other, id));
            };
            const auto agrees = [&](AnswerId other) { return against(other).relation == Relation::Identical; };
            AnswerFindings& found = findings.answers[id];
            found.baseline = savedAnswer(recording.study, ControlArm, prompt);
            found.against = against(*found.baseline);
            if (!recording.answers[id].whole())
                continue;
            const auto [state, isNew] =
                known.try_emplace({form, payload.fingerprint()}, static_cast<int>(states.size()));
            if (isNew) {
                auto& byForm = byTextAndForm[payload.traits().isGenerated ? std::string_view(payload.text()) : ""];
                for (const auto& [otherForm, candidates] : byForm)
                    for (const int candidate :
                         otherForm != form || payload.hasGaps() ? std::span(candidates) : std::span<const int>())
                        if (candidate < state->second && std::ranges::all_of(states[candidate], agrees))
                            state->second = candidate;
                if (state->second == std::ssize(states)) {
                    byForm[form].push_back(state->second);
                    states.emplace_back();
                }
                states[state->second].push_back(id);
            }
            found.state = state->second;
        }
    }
}

ArmComparison compareFile(const Recording& recording, const Findings& findings, ArmId file) {
    ArmComparison result{
        .arm = file, .verdict = Verdict::NoDifferenceSeen, .basis = ArmComparison::Basis::SavedReplies};
    for (const PromptId prompt : recording.study.promptIds()) {
        const AnswerId id = savedAnswer(recording.study, file, prompt);
        const AnswerFindings& found = findings.answers[id];
        result.pairs.push_back(pairAt(*found.baseline, id, found.against));
        result.promptsDiffering.add(found.against.differs());
        if (found.against.relation != Relation::Identical)
            result.verdict =
                std::min(result.verdict, found.against.differs() ? Verdict::Differs : Verdict::Inconclusive);
    }
    const RowCounts& rows = result.rows.emplace(countRows(recording, findings, result.pairs));
    if (rows.differing.size() + rows.failed > 0)
        result.verdict = std::min(result.verdict, rows.differing.empty() ? Verdict::Inconclusive : Verdict::Differs);
    // In a conversation, every later difference may follow from the first.
    result.clearestPair =
        recording.saved->turns && !rows.differing.empty()
            ? result.pairs[rows.differing.front()]
            : std::ranges::max(result.pairs, {}, [&](const Pair& pair) {
                  const Comparison& against = findings.answers[pair.b].against;
                  return std::tuple(against.differs(), against.relation == Relation::CutShort, clarityOf(against));
              });
    return result;
}

/// Only the tokens that count decide, and the pair to show is the one that lies furthest apart.
void judgeRescoring(const Recording& recording, Findings& findings) {
    ArmComparison& comparison = findings.comparisons.front();
    LogprobMismatch& figures = findings.mismatch.emplace();
    for (const Pair& pair : comparison.pairs) {
        const Payload& sampled = recording.payloadOf(pair.a);
        const Payload& scored = recording.payloadOf(pair.b);
        std::vector<LogprobMismatch::Token> tokens;
        for (std::size_t position = 0; position < std::min(sampled.size(), scored.size()); ++position)
            if (!sampled.chosen(position).logprob.missing() || !scored.chosen(position).logprob.missing())
                tokens.push_back(
                    {position, sampled.chosen(position).logprob.value(), scored.chosen(position).logprob.value()});
        figures.addSequence(tokens);
    }
    comparison.verdict = figures.showsDifference()                                 ? Verdict::Differs
                         : figures.showsAgreement() && !recording.saved->mayBeCopy ? Verdict::NoDifferenceSeen
                                                                                   : Verdict::Inconclusive;
    comparison.clearestPair = comparison.pairs.at(figures.worstSequence);
    comparison.clearestPair->position = figures.worstPosition;
}

} // namespace

Findings analyseSavedRuns(const Recording& recording) {
    Findings findings{.complete = recording.status == Status::Finished};
    findings.answers.resize(recording.answers.size());
    numberSavedStates(recording, findings);
    for (const ArmId arm : recording.study.armIds()) {
        ArmFindings& found = findings.arms.emplace_back(ArmFindings{.name = recording.study.arms[arm].name});
        for (const PromptId row : recording.study.promptIds()) {
            const AnswerId id = savedAnswer(recording.study, arm, row);
            found.engine = recording.startOf(id).engine;
            found.answers += recording.answers[id].saved ? 1 : 0;
            found.failed += recording.answers[id].saved && recording.answers[id].failed() ? 1 : 0;
            if (recording.answers[id].whole())
                found.evidence = std::min(found.evidence.value_or(Grade::Bits), recording.payloadOf(id).grade());
        }
        if (arm != ControlArm)
            findings.comparisons.push_back(compareFile(recording, findings, arm));
    }
    const auto lead = std::ranges::min_element(findings.comparisons, {}, &ArmComparison::verdict);
    // Two later files can differ in evidence that the first lacks.
    if (lead->verdict == Verdict::NoDifferenceSeen &&
        std::ranges::any_of(findings.answers, [](const AnswerFindings& found) { return found.state > 0; }))
        lead->verdict = Verdict::Differs;
    if (recording.saved->rescored)
        judgeRescoring(recording, findings);
    findings.verdict = verdictAt(findings, Gate::Both);
    findings.leadComparison = lead - findings.comparisons.begin();
    findings.clearestPair = lead->clearestPair;
    findings.pairOfFiles =
        recording.saved->oneRunPerFile ? findings.comparisons.front().clearestPair : lead->clearestPair;
    return findings;
}

std::vector<Prompt> promptsOfDifferingRows(const Recording& recording, const Findings& findings) {
    std::vector<Prompt> prompts;
    for (const PromptId row :
         recording.saved ? findings.comparisons.at(*findings.leadComparison).rows->differing : std::vector<PromptId>())
        if (const auto& prompt = recording.answers[savedAnswer(recording.study, ControlArm, row)].saved->prompt)
            prompts.push_back(*prompt);
    return prompts;
}

} // namespace neartie
