#pragma once

#include "lab/engine/kernels.h"
#include "lab/engine/tokenizer.h"

#include <list>

namespace neartie::lab {

/// The rows of finished sequences, shared by all slots. The least recently used go first.
class PrefixCache {
public:
    explicit PrefixCache(Precision precision, std::size_t tokenLimit = 200'000)
        : m_precision(precision), m_tokenLimit(tokenLimit) {}

    /// The rows of the longest stored prefix of `tokens`.
    Floats find(std::span<const Token> tokens);
    void store(std::span<const Token> tokens, Floats rows);

private:
    struct Entry {
        Tokens tokens;
        Floats rows;
    };

    Precision m_precision;
    std::size_t m_tokenLimit;
    std::list<Entry> m_entries; ///< Most recently used first.
};

} // namespace neartie::lab
