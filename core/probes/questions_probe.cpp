// `neighbours` on a decision server: a request's questions together, against each alone.
#include "base/json.h"
#include "model/command_line.h"
#include "probes/probe.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

class QuestionsProbe : public Probe {
public:
    QuestionsProbe()
        : Probe({.name = probe::Neighbours,
                 .words = {"Beside other questions", "Sends a request's questions together, and each alone.",
                           "a request's other questions", true},
                 .kinds = {AnswerKind::Choices},
                 .needsPriming = false,
                 .sizes = {Size::GivenPromptsByText, Size::ManyRequests}}) {}

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        Json body = parseJson(context.study.prompts[prompt].body);
        const Json questions = member(body, "questions");
        std::vector<PlannedRound> rounds;
        for (const auto& [question, asked] : questions.items()) {
            body["questions"] = Json::object({{question, asked}});
            const auto alone = [text = dumpJson(body)](Request& request) { request.prompt.body = text; };
            if (questions.size() > 1)
                rounds.push_back(roundOfOne(name(), step::QuestionAlone, prompt, repetition,
                                            {.variant = "question " + question, .edit = alone}));
        }
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds alone = evidence.answersOf(name());
        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), alone), {Witness::Shown}, evidence.haveSolos(alone));

        for (const Pair& pair : differingIn(seen.cells))
            seen.differences.push_back(
                cluesWhere({{Clue::FirstOfItsRequest, evidence.roundOf(pair.b).repetition == 0}}));
        if (seen.differs() && promptListsEveryQuestion(evidence, alone.front()))
            seen.remarks.emplace_back(remark::Simple::EveryQuestionIsInThePrompt);
        return seen;
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override {
        const auto several = [](const Prompt& prompt) {
            return member(parseJsonOrNull(prompt.body), "questions").size() > 1;
        };
        return std::ranges::any_of(context.study.prompts, several) ? std::nullopt
                                                                   : std::optional(Obstacle::OneQuestion);
    }

    static bool promptListsEveryQuestion(const ArmEvidence& evidence, AnswerId id) {
        return valueOf(evidence.recording().startOf(id).facts, "Layout") == "header" ||
               flagValue(evidence.arm().command, "--layout") == "header";
    }
};

} // namespace

const Probe& questionsProbe() {
    static const QuestionsProbe probe;
    return probe;
}

} // namespace neartie
