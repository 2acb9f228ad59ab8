#include "search/reachable_limits.h"

#include <algorithm>
#include <charconv>

namespace neartie {
namespace {

/// Room in the context for what is not known of a prompt's length.
constexpr int RoomToSpare = 64;

std::optional<int> numberInFact(const Recording& recording, const char* name) {
    for (const Start& start : recording.starts) {
        const std::string value = start.arm == ControlArm ? valueOf(start.facts, name) : "";
        if (int number = 0;
            std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc() && number > 0)
            return number;
    }
    return std::nullopt;
}

} // namespace

ReachableLimits reachableLimitsOf(Experimenter& experimenter) {
    ReachableLimits limits{experimenter.limits()};
    const int baseWidth = experimenter.baseShape().width;
    const Recording& recording = experimenter.recording();
    limits.width =
        std::min(limits.width, std::max(numberInFact(recording, SlotsFact).value_or(limits.width), baseWidth));
    limits.context = numberInFact(recording, ContextFact).value_or(limits.context) - RoomToSpare;
    limits.answerTokens = std::clamp(limits.context / 2, 1, limits.answerTokens);
    return limits;
}

Shape generatedShape(Experimenter& experimenter, int promptTokens, int answerTokens, int width) {
    const Prompt content = experimenter.estimates().generatedPrompt(promptTokens);
    return {experimenter.withLength(content, {answerTokens, true}), width};
}

Experiment oneLargeRound(const char* purpose, Shape shape, ArmId arm) {
    return {.purpose = purpose,
            .shape = shape,
            .probes = {shape.width > 1 ? probe::Width : probe::Repeat},
            .arm = arm,
            .mayBeRefused = true,
            .skippedStep = step::AtOnce};
}

} // namespace neartie
