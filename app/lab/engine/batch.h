#pragma once

#include "lab/engine/mechanisms.h"
#include "lab/engine/prefix_cache.h"

namespace neartie::lab {

/// What one step gave one slot.
struct StepOutput {
    std::size_t slot = 0;
    Prediction prediction;
    std::size_t reusedTokens = 0;
    bool last = false; ///< The slot is free again.
};

/// Continuous batching: sequences join and leave between steps. It has no thread of its own, so tests can drive it.
class Batch {
public:
    Batch(const Weights& weights, const Mechanisms& mechanisms, std::size_t slots);

    std::size_t running() const;
    /// Takes the lowest free slot, and returns it. There must be one.
    std::size_t admit(Generation generation);
    /// Gives each sequence one token. A new one's whole prompt is read first.
    std::vector<StepOutput> step();
    void release(std::size_t slot);

private:
    struct Sequence {
        Generation generation;
        Random random;
        bool firstRequest = false;
        Tokens tokens;
        Floats rows;
        Floats promptRows; ///< As they were before a share was offloaded. The cache gets these.
        std::size_t reusedTokens = 0;
    };
    struct Slot {
        std::optional<Sequence> sequence;
        Tokens lastPrompt;
    };

    void readPrompt(Sequence& sequence);
    void readNewTokens(Sequence& sequence) const;
    Prediction advance(Slot& slot, const KernelChoice& kernels);

    const Weights& m_weights;
    Mechanisms m_mechanisms;
    PrefixCache m_cache;
    std::vector<Slot> m_slots;
    bool m_unused = true;
};

} // namespace neartie::lab
