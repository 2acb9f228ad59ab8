#include "search/settle.h"

#include "search/shrinker.h"

#include <algorithm>

namespace neartie {
namespace {

/// The search looks at the findings after every repetition, and each look is another chance of a false alarm. Asking
/// for so many differences keeps the rate below that of one look; the benchmarks measure it.
constexpr std::size_t DifferencesThatConfirm = 3;
/// Chance and noise give way to more attempts. A rival factor seldom does.
constexpr std::size_t AttemptsAgainstChance = 8;
constexpr std::size_t AttemptsAgainstARival = 3;
constexpr std::size_t MostStarts = 5;
/// It takes this many solo answers to tell noise from a clock, or from several backends.
constexpr std::size_t SolosAgainstNoise = 30;

bool mayBeChance(const ProbeFindings& probe) {
    return std::ranges::count(probe.rivals, Reason::MayBeChance, &Rival::reason) > 0;
}

std::size_t attemptsWorthMaking(const ArmFindings& control, const ProbeFindings& probe) {
    // More solo answers add nothing where a draw or a draft is known to move them.
    if (probe.name == probe::Repeat)
        return control.hasRival(Reason::OnlySampledRequestVaries) || control.differsUnder(probe::Speculation)
                   ? 0
                   : SolosAgainstNoise;
    if (!probe.testsFactor || probe.status == FactorStatus::Unknown || probeThatShows(probe.name) != probe.name ||
        isConfirmedCause(control, probe.name))
        return 0;
    if (actsOncePerStart(probe.name))
        return MostStarts;
    return probe.status != FactorStatus::Suspect || mayBeChance(probe) ? AttemptsAgainstChance : AttemptsAgainstARival;
}

/// The factors that more attempts may settle, by the prompt at which each is cheapest to try.
std::map<PromptId, Experiment> openQuestions(Experimenter& experimenter) {
    std::map<PromptId, Experiment> byPrompt;
    const ArmFindings& control = experimenter.control();
    for (const ProbeFindings& probe : control.everyProbe) {
        const std::optional<Shape> shape =
            probe.differs() ? cheapestDifferingShape(experimenter, probe.name) : std::nullopt;
        if (!shape ||
            attemptsAt(control.attemptsUnder(probe.name), *shape).size() >= attemptsWorthMaking(control, probe) ||
            (actsOncePerStart(probe.name) && !experimenter.study().arms.front().launched()))
            continue;
        Experiment& experiment =
            byPrompt.try_emplace(shape->prompt, Experiment{Purpose::Find, *shape, {probe::Repeat}}).first->second;
        if (shape->width > 1 && experiment.shape.width > 1 && shape->width != experiment.shape.width)
            continue;
        experiment.shape.width = std::max(experiment.shape.width, shape->width);
        experiment.probes.push_back(probe.name);
    }
    return byPrompt;
}

/// A difference that was first seen near the limits is expensive to repeat there, and seldom needs all of them.
void cheapenSuspects(Experimenter& experimenter) {
    const Shape base = experimenter.baseShape();
    const std::vector<ProbeFindings> probes = experimenter.control().everyProbe;
    for (const ProbeFindings& probe : probes) {
        if (probe.status != FactorStatus::Suspect && probe.status != FactorStatus::Cause)
            continue;
        const std::optional<Shape> shape = cheapestDifferingShape(experimenter, probe.name);
        // The user's own request is first ablated as it is.
        if (shape && !experimenter.promptOf(*shape).company && !experimenter.promptOf(*shape).isSentAsItIs() &&
            (shape->prompt != base.prompt || shape->width > base.width) && shape->width > 1 &&
            experimenter.hasLogprobs() && !isConfirmedCause(experimenter.control(), probe.name))
            Shrinker(experimenter, probe.name).tryMinimumSizes();
    }
}

} // namespace

bool isConfirmedCause(const ArmFindings& control, std::string_view factor) {
    return std::ranges::count(control.causes, factor) > 0 &&
           shareThatDiffers(control.attemptsUnder(factor)).count >= DifferencesThatConfirm;
}

void settleSuspects(Experimenter& experimenter) {
    if (experimenter.control().verdict != Verdict::Differs)
        return;
    cheapenSuspects(experimenter);
    // A repetition that fails adds no attempt, so the passes are bounded too.
    for (std::size_t pass = 0; pass < SolosAgainstNoise; ++pass) {
        bool sent = false;
        for (const auto& question : openQuestions(experimenter))
            sent = experimenter.send(question.second) == Sent::Done || sent;
        if (!sent)
            return;
    }
}

} // namespace neartie
