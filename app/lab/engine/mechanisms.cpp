#include "lab/engine/mechanisms.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <stdexcept>

namespace neartie::lab {

KernelChoice chooseKernels(const Mechanisms& mechanisms, const StepShape& step, bool firstRequest) {
    KernelChoice choice;
    if (mechanisms.tunedKernel)
        choice.sums = {.parts = 3, .partials = Precision::F16, .firstTerm = *mechanisms.tunedKernel};
    // The fast kernel is "still being compiled", so a fallback stands in.
    if (mechanisms.slowFirstRequest && firstRequest) {
        choice.sums.parts += 4;
        choice.sums.partials = Precision::F16;
    }
    // One sequence takes the matrix-vector kernel. Several take a tiled one, whose tiles follow their number.
    if (!mechanisms.batchInvariant && step.sequences > 1) {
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

void offloadShare(const Mechanisms& mechanisms, std::span<float> promptRows) {
    double share = mechanisms.fixedShare.value_or(0);
    if (mechanisms.timedShare && !mechanisms.fixedShare) {
        // The second device takes work until its time slice ends. The slice is so short, and prime, that no rhythm of
        // requests or tick of the clock can line up with it.
        constexpr int SliceNs = 31;
        const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
        share = static_cast<double>(SliceNs - now.count() % SliceNs) / SliceNs;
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
            const SumPlan plan = chooseKernels({.tunedKernel = kernel}, {}, false).sums;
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
