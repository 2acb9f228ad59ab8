#include "lab/engine/mechanisms.h"

#include "base/random.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <stdexcept>
#include <tuple>

namespace neartie::lab {
namespace {

auto penaltiesOf(const Sampling& sampling) {
    return std::tuple(sampling.repeatPenalty, sampling.frequencyPenalty, sampling.presencePenalty);
}

bool needsOtherPath(NeighbourPath path, const Generation& greedy, const Generation& neighbour) {
    const Sampling& ours = greedy.sampling;
    const Sampling& theirs = neighbour.sampling;
    switch (path) {
    case NeighbourPath::Sampling:
        return theirs.temperature > 0;
    case NeighbourPath::Seed:
        return theirs.seedGiven && !(ours.seedGiven && ours.seed == theirs.seed);
    case NeighbourPath::Penalty:
        return penaltiesOf(theirs) != penaltiesOf({}) && penaltiesOf(theirs) != penaltiesOf(ours);
    case NeighbourPath::Adapter:
        return neighbour.conditioning.adapters != greedy.conditioning.adapters;
    case NeighbourPath::None:
        break;
    }
    return false;
}

bool isFaulty(const Mechanisms& mechanisms, std::size_t request) {
    const std::optional<std::size_t>& period = mechanisms.faultEvery;
    return period && request % *period == mechanisms.faultPhase.value_or(*period - 1);
}

} // namespace

KernelChoice chooseKernels(const Mechanisms& mechanisms, const StepShape& step, const SequenceShape& sequence) {
    KernelChoice choice;
    if (mechanisms.tunedKernel)
        choice.sums = {.parts = 3, .partials = Precision::F16, .firstTerm = *mechanisms.tunedKernel};
    const auto splitFurther = [&](std::size_t parts) {
        choice.sums.parts += parts;
        choice.sums.partials = Precision::F16;
    };
    // Each replica runs on other hardware.
    if (sequence.replica > 0) {
        splitFurther(2);
        choice.sums.firstTerm += sequence.replica;
    }
    // The fast kernel is "still being compiled", so a fallback stands in.
    if (mechanisms.slowFirstRequest && sequence.firstRequest)
        splitFurther(4);
    // Now and then a request is profiled, with an instrumented kernel.
    if (isFaulty(mechanisms, sequence.request))
        splitFurther(8);
    if (sequence.generalPath)
        splitFurther(16);
    // One sequence takes the matrix-vector kernel. Several take a tiled one, whose tiles follow their number.
    if (!mechanisms.batchInvariant && step.sequences >= mechanisms.faultFromWidth &&
        sequence.promptTokens >= mechanisms.faultFromPrompt && sequence.position >= mechanisms.faultFromPosition &&
        (mechanisms.faultFromLag == 0 || step.furthestPosition >= sequence.position + mechanisms.faultFromLag)) {
        choice.sums.parts += 1 + (step.sequences - 2) % 15;
        choice.sums.partials = Precision::Bf16;
    }
    // The longest sequence is spread over four cores, and the others are cut to the same size.
    if (mechanisms.attentionSplit)
        choice.attentionChunk = (step.longest + 3) / 4;
    if (mechanisms.bf16Logits)
        choice.logits = Precision::Bf16;
    return choice;
}

bool takesGeneralPath(const Mechanisms& mechanisms, const Generation& generation,
                      std::span<const Generation* const> company) {
    return mechanisms.neighbourPath != NeighbourPath::None && generation.sampling.temperature <= 0 &&
           std::ranges::any_of(company, [&](const Generation* neighbour) {
               return needsOtherPath(mechanisms.neighbourPath, generation, *neighbour);
           });
}

void maskFirstToken(const Mechanisms& mechanisms, const Generation& generation, Floats& logits) {
    if ((mechanisms.textDependsOn == TextDependsOn::Streaming && !generation.streamed) ||
        (mechanisms.textDependsOn == TextDependsOn::Logprobs && generation.topLogprobs == 0))
        *std::ranges::max_element(logits) = *std::ranges::min_element(logits);
}

void offloadShare(const Mechanisms& mechanisms, std::size_t request, std::span<float> promptRows) {
    double share = mechanisms.fixedShare.value_or(0);
    if (mechanisms.timedShare && !mechanisms.fixedShare) {
        // The second device takes work until its time slice ends. The slice is so short, and prime, that no rhythm of
        // requests or tick of the clock can line up with it.
        constexpr std::uint64_t SliceNs = 31;
        const std::uint64_t now = mechanisms.seed ? Random(*mechanisms.seed, std::to_string(request)).next()
                                                  : std::chrono::steady_clock::now().time_since_epoch().count();
        share = static_cast<double>(SliceNs - now % SliceNs) / SliceNs;
    }
    roundTo(Precision::Bf16,
            promptRows.first(static_cast<std::size_t>(share * static_cast<double>(promptRows.size()))));
}

std::size_t fastestKernel(const Weights& weights) {
    const Floats input(weights.hidden.inputs, 1);
    std::vector<std::chrono::nanoseconds> times(weights.hidden.inputs);
    // Only the last pass counts: the others warm the processor, which would favour late candidates.
    for (int pass = 0; pass < 3; ++pass) {
        for (std::size_t kernel = 0; kernel < times.size(); ++kernel) {
            const SumPlan plan = chooseKernels({.tunedKernel = kernel}, {}, {}).sums;
            const auto began = std::chrono::steady_clock::now();
            [[maybe_unused]] const volatile float used = multiply(input, weights.hidden, plan).front();
            times[kernel] = std::chrono::steady_clock::now() - began;
        }
    }
    // One short run cannot rank kernels within a factor of two, so the low digits of the total time break the tie.
    const auto best = *std::ranges::min_element(times);
    std::vector<std::size_t> winners;
    std::size_t totalNs = 0;
    for (std::size_t kernel = 0; kernel < times.size(); ++kernel) {
        totalNs += times[kernel].count();
        if (times[kernel] <= best * 2)
            winners.push_back(kernel);
    }
    return winners[totalNs % 1009 % winners.size()];
}

Profile::Profile(std::filesystem::path file) : m_file(std::move(file)) {
    std::ifstream stored(m_file);
    for (std::string line; std::getline(stored, line);)
        m_text += line + '\n';
}

std::size_t Profile::kernel() const {
    return std::ranges::count(m_text, '\n');
}

void Profile::recordStart() const {
    if (!(std::ofstream(m_file) << m_text << "tried kernel " << kernel() << '\n' << std::flush))
        throw std::runtime_error("cannot write the profile " + m_file.string());
}

} // namespace neartie::lab
