// The copies in one request, so that their order of arrival plays no part.
#include "model/request_body.h"
#include "probes/background.h"
#include "probes/probe.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

constexpr const char* OwnChoices = "its own choices";

class PinnedProbe : public Probe {
public:
    PinnedProbe()
        : Probe({.name = probe::Pinned,
                 .words = {"Copies in one request", "Puts the copies into one request, so that their timing is fixed."},
                 .role = Role::OnlyMeasures}) {}

    /// A pasted request with `n` above 1 has its copies in it already.
    bool isDefaultFor(const Study& study) const override {
        return !study.arms.empty() && std::ranges::any_of(study.givenPrompts(), [&](PromptId prompt) {
            return ownCopiesOf(study, study.arms.front(), prompt) > 1;
        });
    }

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        if (const int copies = ownCopiesOf(context.study, context.arm, prompt); copies > 1)
            return {
                roundOfOne(name(), step::OneRequest, prompt, repetition, {.variant = OwnChoices, .copies = copies})};
        std::vector<PlannedRound> rounds;
        const Prompt& own = context.study.prompts[prompt];
        const bool asked = std::ranges::count(context.study.probes, name()) > 0 && context.capabilities.pinning;
        for (const int width : context.study.widthsFor(context.arm))
            if (width > 1 && asked && !asksForSeveralAnswers(parseJsonOrNull(own.body)))
                rounds.push_back(roundOfOne(name(), step::OneRequest, prompt, repetition, {.copies = width}));
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds copies = evidence.answersOf(name());
        // The solo answer to such a request holds all of its choices, so they are compared with the first one instead.
        const Cells cells = cellsOf(evidence, name(), copies, [&](AnswerId id) {
            return evidence.answer(id).variant == OwnChoices ? std::nullopt : evidence.soloFor(id);
        });
        return observeCells(evidence, cells, witnessOverlap(evidence, cells), evidence.haveSolos(copies));
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override {
        return isDefaultFor(context.study)    ? std::nullopt
               : context.capabilities.pinning ? needsWideRound(context)
                                              : Obstacle::CannotPin;
    }

    /// Choices that are sampled are meant to differ, and so are those for different prompts.
    static int ownCopiesOf(const Study& study, const Arm& arm, PromptId prompt) {
        if (!study.prompts[prompt].isSentAsItIs() || study.samples(arm, prompt))
            return 1;
        const Json body = parseJsonOrNull(study.prompts[prompt].body);
        return hasListOfPrompts(body) ? 1 : choicesPerPrompt(body);
    }
};

} // namespace

const Probe& pinnedProbe() {
    static const PinnedProbe probe;
    return probe;
}

} // namespace neartie
