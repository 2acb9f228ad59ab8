#include "search/reachable_limits.h"

#include <algorithm>
#include <charconv>

namespace neartie {
namespace {

/// Room in the context for what is not known of a prompt's length.
constexpr int RoomToSpare = 64;

} // namespace

ReachableLimits reachableLimitsOf(Experimenter& experimenter) {
    ReachableLimits limits{experimenter.limits()};
    const int baseWidth = experimenter.baseShape().width;
    const Recording& recording = experimenter.recording();
    limits.width = std::min(limits.width,
                            std::max(numberInFact(recording, ControlArm, SlotsFact).value_or(limits.width), baseWidth));
    limits.context = numberInFact(recording, ControlArm, ContextFact).value_or(limits.context) - RoomToSpare;
    limits.answerTokens = std::clamp(limits.context / 2, 1, limits.answerTokens);
    return limits;
}

Shape generatedShape(Experimenter& experimenter, int promptTokens, int answerTokens, int width) {
    const Prompt content = experimenter.estimates().generatedPrompt(promptTokens);
    return {experimenter.withLength(content, {answerTokens, true}), width};
}

Experiment oneLargeRound(const Study& study, Purpose purpose, Shape shape, ArmId arm) {
    return {.purpose = purpose,
            .shape = shape,
            .probes =
                shape.width > 1 ? probesAt(study, {Probe::Size::AllLimits}) : std::vector<std::string>{probe::Repeat},
            .arm = arm,
            .mayBeRefused = true,
            .skippedStep = step::AtOnce};
}

} // namespace neartie
