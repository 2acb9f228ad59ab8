#include "search/usher.h"

#include "base/error.h"

#include <algorithm>
#include <utility>

namespace neartie {
namespace {

constexpr std::size_t NeverHeld = INT32_MAX;

} // namespace

Usher::~Usher() {
    try {
        if (m_ordered <= m_holds.size())
            m_target.holdAt(NeverHeld);
    } catch (const Error&) {
        // The server is gone, and so is no longer held.
    }
}

std::size_t Usher::releasable() {
    // A request is written to its socket after the call that released it, so its transit counts from the next call.
    if (std::exchange(m_justReleased, false))
        m_lastSent = Clock::now();
    if (m_ordered == m_released && Clock::now() >= m_lastSent + m_transit) {
        m_target.holdAt(m_ordered < m_holds.size() ? m_holds[m_ordered] : NeverHeld);
        ++m_ordered;
    }
    // An idle server takes no step, so it cannot be held in one.
    if (m_released < std::min(m_ordered, m_holds.size()) && (m_ended >= m_released || m_target.isHeld())) {
        ++m_released;
        m_justReleased = true;
    }
    return m_released;
}

} // namespace neartie
