// The functions of libllama that this library takes the place of. They keep llama-server from reusing cells that do not
// hold what a fresh read of the prompt would compute, which no kernel could make up for.

#include "conditions.h"
#include "preload/next_definition.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>

namespace neartie::preload::invariant {
namespace {

/// The model's sliding window, or 0.
std::atomic<std::int32_t> window = 0;

/// The word after the last of these flags in the server's command. Empty if it has none of them.
std::optional<std::string> wordAfter(std::initializer_list<std::string_view> flags) {
    std::ifstream words("/proc/self/cmdline");
    std::optional<std::string> found;
    for (std::string word, before; std::getline(words, word, '\0'); before = word) {
        if (isOneOf(before, flags))
            found = word;
        std::ranges::replace(word, '_', '-');
        if (isOneOf(word, flags))
            found = "";
    }
    return found;
}

} // namespace

/// Shifted cells were computed after other tokens. This turns off --cache-reuse, however it is asked for, and the
/// context shift.
extern "C" bool llama_memory_can_shift(void* /*memory*/) {
    return false;
}

extern "C" std::int32_t llama_model_n_swa(const void* model) {
    static const auto real = nextOf(llama_model_n_swa, __func__);
    const std::int32_t own = real(model);
    window = std::max(window.load(), own);
    // Neartie turns them off by a variable, which a flag overrides.
    orRefuse([&] {
        if (own > 0 && wordAfter({"-ctxcp", "--ctx-checkpoints", "--swa-checkpoints"}).value_or("0") != "0")
            throw Refusal(
                "a checkpoint of a sliding window does not always restore the cells that it claims. Leave out --ctx-checkpoints");
    });
    return own;
}

/// The server asks this to learn how far back it can go in a request's cache. But cells before the last window are not
/// saved, and other requests may take them at any step. So this claims only that window.
extern "C" std::int32_t llama_memory_seq_pos_min(void* memory, std::int32_t sequence) {
    static const auto real = nextOf(llama_memory_seq_pos_min, __func__);
    static const auto lastOf = nextOf(llama_memory_seq_pos_min, "llama_memory_seq_pos_max");
    static const bool isFull = wordAfter({"--swa-full"}) || std::getenv("LLAMA_ARG_SWA_FULL") != nullptr;
    const std::int32_t first = real(memory, sequence);
    if (window == 0 || first < 0)
        return first;
    // With --swa-full, the server itself takes no account of the window.
    return std::max(first, lastOf(memory, sequence) - window + 1) + (isFull ? window - 1 : 0);
}

} // namespace neartie::preload::invariant
