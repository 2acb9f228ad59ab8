// `neighbours` on a decision server: a request's questions together, against each alone.
#include "probes/background.h"
#include "probes/probe.h"

#include "model/command_line.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

class QuestionsProbe : public Probe {
public:
    std::string_view name() const override { return "neighbours"; }
    std::string_view factor() const override { return "a request's other questions"; }
    bool needsPriming() const override { return false; }

    std::optional<std::string> obstacle(const PlanContext& context) const override {
        const auto several = [](const Prompt& prompt) {
            return member(parseJsonOrNull(prompt.body), "questions").size() > 1;
        };
        if (std::ranges::any_of(context.study.prompts, several))
            return std::nullopt;
        return "No request has more than one question. Add one that has.";
    }

    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        Json body = parseJson(context.study.prompts[prompt].body);
        const Json questions = member(body, "questions");
        std::vector<PlannedRound> rounds;
        for (const auto& [question, asked] : questions.items()) {
            body["questions"] = Json::object({{question, asked}});
            const auto alone = [text = dumpJson(body)](Request& request) { request.prompt.body = text; };
            if (questions.size() > 1)
                rounds.push_back(roundOf("neighbours", step::QuestionAlone, repetition,
                                         {.prompt = prompt, .variant = "question " + question, .shape = alone}));
        }
        return rounds;
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds alone = evidence.answersOf(name());
        Judgement judgement =
            judgeCells(evidence, name(), evidence.cells(name(), alone), Witness::Shown, {}, haveSolos(evidence, alone));
        judgement.strata = againstSolos(evidence, alone);
        if (judgement.differs() && listsEveryQuestion(evidence, alone.front()))
            judgement.alerts.emplace_back(
                "Under the header layout every question is in the prompt, so together and alone are different "
                "prompts. That is not rounding. Compare them under --layout plain.");
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        // A question alone is a new request, and so may be a first read.
        const AnswerIds moved = filtered(evidence.answersOf(name()), [&](int id) { return evidence.differs(id); });
        const auto isFirstRead = [&](int id) { return evidence.recording().roundOf(id).repetition == 0; };
        if (all.of("cache").differs() && std::ranges::all_of(moved, isFirstRead))
            own.confoundWith("cache", "only the first read of a question alone differs");
    }

private:
    static bool listsEveryQuestion(const ArmEvidence& evidence, int id) {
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
