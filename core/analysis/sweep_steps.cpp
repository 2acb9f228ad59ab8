#include "analysis/sweep_steps.h"

#include "analysis/judgement.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

/// The arm's answer to a prompt, if all its solo answers are that one.
std::optional<int> steadyAnswer(const ArmEvidence& arm, int prompt) {
    const AnswerIds ids =
        filtered(arm.solos(), [&](int id) { return arm.answer(id).prompt == prompt && arm.answer(id).whole(); });
    const auto likeFirst = [&](int id) { return arm.marks(id).state == arm.marks(ids.front()).state; };
    return ids.size() > 1 && std::ranges::all_of(ids, likeFirst) ? std::optional(ids.front()) : std::nullopt;
}

/// Fills in a step from these prompts of an arm, against another arm's.
SweepStep stepOf(const ArmEvidence& arm, const ArmEvidence* before, const ArmFindings& found,
                 const std::vector<int>& prompts) {
    SweepStep step{.arm = arm.index(), .against = before != nullptr ? std::optional(before->index()) : std::nullopt};
    std::vector<std::optional<Pair>> pairs;
    std::vector<std::optional<Pair>> ownPairs;
    for (const int prompt : prompts) {
        const std::optional<int> own = steadyAnswer(arm, prompt);
        const std::optional<int> other = before != nullptr ? steadyAnswer(*before, prompt) : std::nullopt;
        if (own && other)
            pairs.emplace_back(pairAt(*other, *own, arm.compare(*other, *own)));
        for (const Cell& cell : found.cells)
            if (cell.prompt == prompt && cell.differing.size() > 0)
                ownPairs.push_back(cell.clearestPair);
    }
    step.repeats = !ownPairs.empty()                        ? Verdict::Differs
                   : found.failed > 0 || found.answers == 0 ? Verdict::Inconclusive
                                                            : Verdict::NoDifferenceSeen;
    step.clearestPair = clearestOf(arm, before != nullptr ? pairs : ownPairs);
    if (step.clearestPair)
        step.marks = arm.compare(step.clearestPair->a, step.clearestPair->b);
    if (before != nullptr)
        step.verdict = step.marks.differs()            ? Verdict::Differs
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
        for (std::size_t value = 0; value < values.size(); ++value) {
            if (!ofPrompts && arm.arm().sweepValue != values[value])
                continue;
            std::vector<int> prompts;
            for (std::size_t prompt = 0; prompt < study.prompts.size(); ++prompt)
                if (!ofPrompts || prompt % values.size() == value)
                    prompts.push_back(static_cast<int>(prompt));
            const bool first = arm.index() == 0 || (ofPrompts ? !arm.arm().compare : value == 0);
            const ArmEvidence* before = first ? nullptr : &arms[ofPrompts ? 0 : arm.index() - 1];
            steps.push_back(stepOf(arm, before, findings.arms[arm.index()], prompts));
            steps.back().value = values[value];
        }
    }
    return steps;
}

std::string describeSweep(const Study& study, const std::vector<SweepStep>& steps) {
    if (steps.empty())
        return {};
    const auto valuesWhere = [&](Verdict SweepStep::*question, Verdict verdict) {
        std::vector<std::string> values;
        for (const SweepStep& step : steps)
            if (step.*question == verdict && std::ranges::find(values, step.value) == values.end())
                values.push_back(step.value);
        return listed(values);
    };
    std::vector<std::string> clauses;
    if (const std::string values = valuesWhere(&SweepStep::verdict, Verdict::Differs); !values.empty())
        clauses.push_back(fmt::format("answers {} at {}",
                                      study.sweep->name == "prompt_tokens" ? "leave the control's" : "change", values));
    if (const std::string values = valuesWhere(&SweepStep::repeats, Verdict::Differs); !values.empty())
        clauses.push_back("answers do not repeat at " + values);
    if (const std::string values = valuesWhere(&SweepStep::verdict, Verdict::Inconclusive); !values.empty())
        clauses.push_back("bits cannot be compared at " + values);
    return fmt::format("Along {}, {}.", study.sweep->name,
                       clauses.empty() ? "no change was seen" : join(clauses, "; "));
}

} // namespace neartie
