#pragma once

#include "lab/engine/conditioning.h"
#include "lab/engine/tokenizer.h"

#include <list>

namespace neartie::lab {

inline constexpr std::size_t CacheTokens = 200'000;

/// The planted bug: what the cache leaves out of its key.
enum class CacheIgnores { Nothing, Image, Adapter };

/// Sequences share rows only within one scope.
struct CacheScope {
    std::string salt;
    Conditioning conditioning;
};

/// The rows of finished sequences, shared by all slots. The least recently used go first.
class PrefixCache {
public:
    struct Hit {
        Floats rows;
        Conditioning conditioning; ///< Of the sequence that stored them.
    };

    PrefixCache(Precision precision, std::size_t tokenLimit, CacheIgnores ignores = CacheIgnores::Nothing)
        : m_precision(precision), m_tokenLimit(tokenLimit), m_ignores(ignores) {}

    /// The rows of the longest stored prefix of `tokens`.
    Hit find(std::span<const Token> tokens, const CacheScope& scope = {});
    void store(std::span<const Token> tokens, Floats rows, const CacheScope& scope = {});

private:
    struct Entry {
        Tokens tokens;
        Floats rows;
        CacheScope scope;
    };

    std::size_t sharedLength(const Entry& entry, std::span<const Token> tokens, const CacheScope& scope) const;

    Precision m_precision;
    std::size_t m_tokenLimit;
    CacheIgnores m_ignores;
    std::list<Entry> m_entries; ///< Most recently used first.
};

} // namespace neartie::lab
