#include "lab/engine/prefix_cache.h"

#include <algorithm>

namespace neartie::lab {
namespace {

std::size_t commonLength(std::span<const Token> left, std::span<const Token> right) {
    return std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first - left.begin();
}

} // namespace

std::size_t PrefixCache::sharedLength(const Entry& entry, std::span<const Token> tokens,
                                      const CacheScope& scope) const {
    const Conditioning& stored = entry.scope.conditioning;
    const bool sameScope = entry.scope.salt == scope.salt &&
                           (m_ignores == CacheIgnores::Image || stored.images == scope.conditioning.images) &&
                           (m_ignores == CacheIgnores::Adapter || stored.adapters == scope.conditioning.adapters);
    return sameScope ? commonLength(entry.tokens, tokens) : 0;
}

PrefixCache::Hit PrefixCache::find(std::span<const Token> tokens, const CacheScope& scope) {
    const auto best =
        std::ranges::max_element(m_entries, {}, [&](const Entry& entry) { return sharedLength(entry, tokens, scope); });
    if (best == m_entries.end())
        return {};
    m_entries.splice(m_entries.begin(), m_entries, best);
    const auto rows = std::span(best->rows).first(sharedLength(*best, tokens, scope) * RowSize);
    return {{rows.begin(), rows.end()}, best->scope.conditioning};
}

void PrefixCache::store(std::span<const Token> tokens, Floats rows, const CacheScope& scope) {
    std::erase_if(m_entries,
                  [&](const Entry& entry) { return sharedLength(entry, tokens, scope) == entry.tokens.size(); });
    roundTo(m_precision, rows);
    m_entries.push_front({{tokens.begin(), tokens.end()}, std::move(rows), scope});
    std::size_t held = 0;
    auto kept = m_entries.begin();
    for (; kept != m_entries.end() && held + kept->tokens.size() <= m_tokenLimit; ++kept)
        held += kept->tokens.size();
    m_entries.erase(kept, m_entries.end());
}

} // namespace neartie::lab
