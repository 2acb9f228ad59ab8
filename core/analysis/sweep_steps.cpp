#include "analysis/sweep_steps.h"

#include <algorithm>

namespace neartie {
namespace {

/// The arm's answer to a prompt, if all of `answers` to that prompt are that one.
std::optional<AnswerId> steadyAnswer(const ArmEvidence& arm, const AnswerIds& answers, PromptId prompt) {
    const AnswerIds ids = filtered(arm.whole(answers), [&](AnswerId id) { return arm.answer(id).prompt == prompt; });
    const auto likeFirst = [&](AnswerId id) { return arm.stateOf(id) == arm.stateOf(ids.front()); };
    return ids.size() > 1 && std::ranges::all_of(ids, likeFirst) ? std::optional(ids.front()) : std::nullopt;
}

/// Fills in a step from these prompts of an arm, against another arm's.
SweepStep stepOf(const ArmEvidence& arm, const ArmEvidence* before, const ArmFindings& found,
                 const std::vector<PromptId>& prompts) {
    SweepStep step{.arm = arm.id(), .against = before != nullptr ? std::optional(before->id()) : std::nullopt};
    std::vector<std::optional<Pair>> pairs;
    std::vector<std::optional<Pair>> ownPairs;
    std::vector<Pair> differing;
    for (const PromptId prompt : prompts) {
        const auto againstBefore = [&](const auto& answersOf) -> std::optional<Pair> {
            const std::optional<AnswerId> own = steadyAnswer(arm, answersOf(arm), prompt);
            const std::optional<AnswerId> other =
                before != nullptr ? steadyAnswer(*before, answersOf(*before), prompt) : std::nullopt;
            return own && other ? std::optional(pairAt(*other, *own, arm.compare(*other, *own))) : std::nullopt;
        };
        const std::optional<Pair> solo = againstBefore([](const ArmEvidence& each) { return each.solos(); });
        const std::optional<Pair> plain =
            againstBefore([](const ArmEvidence& each) { return each.answersAt(step::Plain); });
        // A default of the server's, such as a penalty, changes only the plain answers.
        if (solo)
            pairs.push_back(
                plain && !arm.compare(solo->a, solo->b).differs() && arm.compare(plain->a, plain->b).firstChar ? plain
                                                                                                               : solo);
        for (const Cell& cell : found.cells) {
            if (cell.prompt != prompt)
                continue;
            step.driftWithin = std::max(step.driftWithin, cell.maxDrift);
            differing.insert(differing.end(), cell.differing.begin(), cell.differing.end());
            if (!cell.differing.empty())
                ownPairs.push_back(cell.clearestPair);
        }
    }
    step.repeats = !ownPairs.empty()                                              ? Verdict::Differs
                   : found.failed > 0 || found.answers == 0 || arm.replayed() > 0 ? Verdict::Inconclusive
                                                                                  : Verdict::NoDifferenceSeen;
    for (const Pair& pair : differing)
        if (!step.pairWithin ||
            arm.compare(pair.a, pair.b).maxDrift > arm.compare(step.pairWithin->a, step.pairWithin->b).maxDrift)
            step.pairWithin = pair;
    step.clearestPair = arm.comparer().clearestOf(before != nullptr ? pairs : ownPairs);
    if (step.clearestPair)
        step.comparison = arm.compare(step.clearestPair->a, step.clearestPair->b);
    if (before != nullptr)
        step.verdict = step.comparison.differs()       ? Verdict::Differs
                       : pairs.size() < prompts.size() ? Verdict::Inconclusive
                                                       : Verdict::NoDifferenceSeen;
    return step;
}

} // namespace

std::vector<SweepStep> sweepStepsOf(std::span<const ArmEvidence> arms, const Findings& findings) {
    const Study& study = arms.front().study();
    std::vector<SweepStep> steps;
    if (!study.sweep || !study.sweep->expanded || study.sweep->values.empty())
        return steps;
    const std::vector<std::string>& values = study.sweep->values;
    const bool ofPrompts = study.sweep->name == "prompt_tokens";
    for (const ArmEvidence& arm : arms) {
        if (arm.arm().isTrial())
            continue;
        for (std::size_t value = 0; value < values.size(); ++value) {
            if (!ofPrompts && arm.arm().sweepValue != values[value])
                continue;
            std::vector<PromptId> prompts;
            for (const PromptId prompt : study.givenPrompts())
                if (!ofPrompts || prompt % values.size() == value)
                    prompts.push_back(prompt);
            const bool first = arm.id() == 0 || (ofPrompts ? !arm.arm().compare : value == 0);
            const ArmEvidence* before = first ? nullptr : &arms[ofPrompts ? 0 : arm.id() - 1];
            steps.push_back(stepOf(arm, before, findings.arms[arm.id()], prompts));
            steps.back().value = values[value];
        }
    }
    return steps;
}

} // namespace neartie
