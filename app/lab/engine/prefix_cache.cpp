#include "lab/engine/prefix_cache.h"

#include <algorithm>

namespace neartie::lab {
namespace {

std::size_t commonLength(std::span<const Token> left, std::span<const Token> right) {
    return std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first - left.begin();
}

} // namespace

Floats PrefixCache::find(std::span<const Token> tokens) {
    const auto best =
        std::ranges::max_element(m_entries, {}, [&](const Entry& entry) { return commonLength(entry.tokens, tokens); });
    if (best == m_entries.end())
        return {};
    m_entries.splice(m_entries.begin(), m_entries, best);
    const auto rows = std::span(best->rows).first(commonLength(best->tokens, tokens) * RowSize);
    return {rows.begin(), rows.end()};
}

void PrefixCache::store(std::span<const Token> tokens, Floats rows) {
    std::erase_if(m_entries,
                  [&](const Entry& entry) { return commonLength(entry.tokens, tokens) == entry.tokens.size(); });
    roundTo(m_precision, rows);
    m_entries.push_front({{tokens.begin(), tokens.end()}, std::move(rows)});
    std::size_t held = 0;
    auto kept = m_entries.begin();
    for (; kept != m_entries.end() && held + kept->tokens.size() <= m_tokenLimit; ++kept)
        held += kept->tokens.size();
    m_entries.erase(kept, m_entries.end());
}

} // namespace neartie::lab
