// The planted causes: each is a reasonable-looking decision that lets something outside a request reach its arithmetic.
#pragma once

#include "lab/engine/generation.h"
#include "lab/engine/model.h"
#include "lab/engine/prefix_cache.h"

#include <filesystem>
#include <optional>

namespace neartie::lab {

enum class NeighbourPath { None, Sampling, Seed, Penalty, Adapter };
enum class TextDependsOn { Nothing, Streaming, Logprobs };

struct Mechanisms {
    bool batchInvariant = false;
    bool attentionSplit = false;
    bool cacheF16 = false;
    std::optional<std::size_t> tunedKernel; ///< From fastestKernel() or a Profile.
    bool timedShare = false;
    std::optional<std::uint64_t> seed; ///< Stands in for the clock, so that a test meets the same noise every time.
    std::optional<double> fixedShare;
    bool slowFirstRequest = false;
    bool staleSlot = false;
    bool bf16Logits = false;
    NeighbourPath neighbourPath = NeighbourPath::None;
    TextDependsOn textDependsOn = TextDependsOn::Nothing;
    CacheIgnores cacheIgnores = CacheIgnores::Nothing;
    std::optional<std::size_t> faultEvery;
    std::optional<std::size_t> faultPhase; ///< By default the last of each period.
    std::optional<std::size_t> overlapEvery;
    // Where the width mechanism begins to act.
    std::size_t faultFromWidth = 2;
    std::size_t faultFromPrompt = 0;
    std::size_t faultFromPosition = 0;
    std::size_t faultFromLag = 0;
};

/// What a step looks like to the code that picks its kernels.
struct StepShape {
    std::size_t sequences = 1;
    std::size_t longest = 1;
    std::size_t furthestPosition = 0;
};

/// What one sequence of that step looks like to it.
struct SequenceShape {
    bool firstRequest = false;
    std::size_t request = 0;
    std::size_t replica = 0;
    std::size_t promptTokens = 0;
    std::size_t position = 0;
    bool generalPath = false; ///< From takesGeneralPath().
};

KernelChoice chooseKernels(const Mechanisms& mechanisms, const StepShape& step, const SequenceShape& sequence);

/// Greedy requests have a fused kernel, which they lose when another in the step needs something that they do not.
bool takesGeneralPath(const Mechanisms& mechanisms, const Generation& generation,
                      std::span<const Generation* const> company);

/// A bug in the path for whole replies, or for those without logprobs: it masks the likeliest first token.
void maskFirstToken(const Mechanisms& mechanisms, const Generation& generation, Floats& logits);

/// Sends a share of a prompt's rows through a second device, which holds them as bfloat16.
void offloadShare(const Mechanisms& mechanisms, std::size_t request, std::span<float> promptRows);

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
