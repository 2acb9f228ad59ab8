#include "lab/engine/batch.h"

#include <algorithm>
#include <utility>

namespace neartie::lab {

Batch::Batch(const Weights& weights, const Mechanisms& mechanisms, std::size_t slots)
    : m_weights(weights), m_mechanisms(mechanisms),
      m_cache(mechanisms.cacheF16 ? Precision::F16 : Precision::F32, CacheTokens, mechanisms.cacheIgnores),
      m_slots(slots) {}

std::size_t Batch::running() const {
    return std::ranges::count_if(m_slots, [](const Slot& slot) { return slot.sequence.has_value(); });
}

std::size_t Batch::admit(Generation generation) {
    std::size_t index = 0;
    while (m_slots.at(index).sequence)
        ++index;
    generation.maxTokens = std::min(generation.maxTokens, ContextTokens - generation.prompt.size());
    if (!generation.forced.empty())
        generation.maxTokens = std::min(generation.maxTokens, generation.forced.size());
    m_slots[index].sequence = Sequence{.generation = generation,
                                       .random = Random(generation.sampling.seed),
                                       .firstRequest = std::exchange(m_unused, false),
                                       .tokens = generation.prompt};
    return index;
}

void Batch::readPrompt(Sequence& sequence) {
    Generation& generation = sequence.generation;
    if (generation.reusePrefix) {
        // As in llama-server, the last token is read again even on a full hit.
        const auto wanted = std::span(sequence.tokens).first(sequence.tokens.size() - 1);
        PrefixCache::Hit hit = m_cache.find(wanted, {generation.cacheSalt, generation.conditioning});
        sequence.rows = std::move(hit.rows);
        sequence.reusedTokens = sequence.rows.size() / RowSize;
        // A full hit resumes the stored sequence, so nothing is loaded again. That does harm only if the cache ignores
        // images or adapters.
        if (!wanted.empty() && sequence.reusedTokens == wanted.size())
            generation.conditioning = std::move(hit.conditioning);
    }
    readNewTokens(sequence);
    sequence.promptRows = sequence.rows;
    offloadShare(m_mechanisms, sequence.generation.request, sequence.rows);
}

void Batch::readNewTokens(Sequence& sequence) const {
    const std::size_t known = sequence.rows.size();
    extendRows(m_weights, sequence.tokens, sequence.rows);
    applyConditioning(sequence.generation.conditioning, std::span(sequence.rows).subspan(known));
}

Prediction Batch::advance(Slot& slot, const KernelChoice& kernels) {
    Sequence& sequence = *slot.sequence;
    const Generation& generation = sequence.generation;
    const std::size_t position = sequence.tokens.size() - generation.prompt.size();
    readNewTokens(sequence);

    // The planted bug: the slot is pointed at a new prompt one step late, so the first token attends to the old one.
    Floats staleRows;
    if (m_mechanisms.staleSlot && position == 0 && slot.lastPrompt != generation.prompt)
        extendRows(m_weights, slot.lastPrompt, staleRows);

    Floats logits = forward(m_weights, sequence.tokens, staleRows.empty() ? sequence.rows : staleRows, kernels).logits;
    if (position == 0)
        maskFirstToken(m_mechanisms, generation, logits);
    const Token token = generation.forced.empty()
                            ? sample(logits, sequence.tokens, generation.sampling, sequence.random)
                            : generation.forced[position];
    sequence.tokens.push_back(token);
    return score(logits, token, generation.topLogprobs);
}

std::vector<StepOutput> Batch::step() {
    StepShape shape{.sequences = running()};
    std::vector<const Generation*> company;
    for (Slot& slot : m_slots) {
        if (!slot.sequence)
            continue;
        shape.longest = std::max(shape.longest, slot.sequence->tokens.size());
        shape.furthestPosition =
            std::max(shape.furthestPosition, slot.sequence->tokens.size() - slot.sequence->generation.prompt.size());
        if (slot.sequence->rows.empty())
            readPrompt(*slot.sequence);
        company.push_back(&slot.sequence->generation);
    }
    // Chosen before any sequence ends, so that each sees the same company.
    std::vector<KernelChoice> kernels(m_slots.size());
    for (std::size_t index = 0; index < m_slots.size(); ++index) {
        if (const std::optional<Sequence>& sequence = m_slots[index].sequence) {
            const Generation& generation = sequence->generation;
            kernels[index] = chooseKernels(m_mechanisms, shape,
                                           {.firstRequest = sequence->firstRequest,
                                            .request = generation.request,
                                            .replica = generation.replica,
                                            .promptTokens = generation.prompt.size(),
                                            .position = sequence->tokens.size() - generation.prompt.size(),
                                            .generalPath = takesGeneralPath(m_mechanisms, generation, company)});
        }
    }
    std::vector<StepOutput> outputs;
    for (std::size_t index = 0; index < m_slots.size(); ++index) {
        if (!m_slots[index].sequence)
            continue;
        const Sequence& sequence = *m_slots[index].sequence;
        Prediction prediction = advance(m_slots[index], kernels[index]);
        const bool last = sequence.tokens.size() - sequence.generation.prompt.size() >= sequence.generation.maxTokens;
        outputs.push_back({index, std::move(prediction), sequence.reusedTokens, last});
        if (last)
            release(index);
    }
    return outputs;
}

void Batch::release(std::size_t slot) {
    Sequence sequence = std::exchange(m_slots.at(slot).sequence, std::nullopt).value();
    std::ranges::copy(sequence.promptRows, sequence.rows.begin());
    const auto read = std::span(sequence.tokens).first(sequence.rows.size() / RowSize);
    m_cache.store(read, std::move(sequence.rows), {sequence.generation.cacheSalt, sequence.generation.conditioning});
    m_slots[slot].lastPrompt = std::move(sequence.generation.prompt);
}

} // namespace neartie::lab
