#include "runner/live_texts.h"

#include <algorithm>
#include <utility>

namespace neartie {

void LiveTexts::apply(const LiveUpdate& update) {
    if (std::exchange(m_round, update.round.id) != update.round.id) {
        m_copies.clear();
        m_reference = -1;
        for (const bool background : update.round.background) {
            if (!background && m_reference < 0)
                m_reference = static_cast<int>(m_copies.size());
            m_copies.push_back({.background = background});
        }
    }
    for (const LiveTokens& arrived : update.copies) {
        if (arrived.copy < 0 || arrived.copy >= std::ssize(m_copies))
            continue;
        constexpr std::size_t mostBytes = 65536;
        Copy& copy = m_copies[arrived.copy];
        for (const std::string& token : arrived.tokens) {
            copy.dropped = copy.dropped || copy.bytes.size() + token.size() > mostBytes || copy.ends.size() > mostBytes;
            if (copy.dropped)
                break;
            copy.bytes += token;
            copy.ends.push_back(copy.bytes.size());
        }
        copy.dropped = copy.dropped || arrived.dropped;
    }
    for (Copy& copy : m_copies)
        if (!copy.background && !copy.fork)
            seekFork(copy);
}

void LiveTexts::seekFork(Copy& copy) const {
    // One that is merely behind or ahead has not parted.
    const std::string& other = m_copies[m_reference].bytes;
    const std::size_t common = std::min(copy.bytes.size(), other.size());
    while (copy.agreed < common && copy.bytes[copy.agreed] == other[copy.agreed])
        ++copy.agreed;
    if (copy.agreed == common)
        return;
    const auto position =
        static_cast<std::size_t>(std::ranges::upper_bound(copy.ends, copy.agreed) - copy.ends.begin());
    copy.fork = Fork{position, position == 0 ? 0 : copy.ends[position - 1], copy.ends[position]};
}

} // namespace neartie
