// The planted causes: each is a reasonable-looking decision that lets something outside a request reach its arithmetic.
#pragma once

#include "lab/engine/model.h"

#include <filesystem>
#include <optional>

namespace neartie::lab {

struct Mechanisms {
    bool batchInvariant = false;
    bool attentionSplit = false;
    bool cacheF16 = false;
    std::optional<std::size_t> tunedKernel; ///< From fastestKernel() or a Profile.
    bool timedShare = false;
    std::optional<double> fixedShare;
    bool slowFirstRequest = false;
    bool staleSlot = false;
    bool bf16Logits = false;
};

/// What a step looks like to the code that picks its kernels.
struct StepShape {
    std::size_t sequences = 1;
    std::size_t longest = 1;
};

KernelChoice chooseKernels(const Mechanisms& mechanisms, const StepShape& step, bool firstRequest);

/// Sends a share of a prompt's rows through a second device, which holds them as bfloat16.
void offloadShare(const Mechanisms& mechanisms, std::span<float> promptRows);

/// Times kernels that do the same work in different orders, so the winner is a matter of luck.
std::size_t fastestKernel(const Weights& weights);

/// A file of past starts, one a line, from which the server "learns" its next kernel.
class Profile {
public:
    explicit Profile(std::filesystem::path file);

    std::size_t kernel() const;
    void recordStart() const;

private:
    std::filesystem::path m_file;
    std::string m_text;
};

} // namespace neartie::lab
