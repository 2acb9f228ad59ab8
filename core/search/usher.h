#pragma once

#include "search/replay.h"

namespace neartie {

/// Lets the requests of a round go one at a time, each while the server is held at the step after which it is to join.
class Usher {
public:
    /// `holds` has an entry for each request, as Target::holdAt takes it. `transit` is as for Replay::send.
    Usher(Replay::Target& target, std::vector<std::size_t> holds, Seconds transit)
        : m_target(target), m_holds(std::move(holds)), m_transit(transit) {}
    /// Leaves the server free to go on.
    ~Usher();
    Usher(const Usher&) = delete;
    Usher& operator=(const Usher&) = delete;

    /// See RoundCallbacks.
    std::size_t releasable();
    void noteEnd() { ++m_ended; }

private:
    Replay::Target& m_target;
    std::vector<std::size_t> m_holds;
    Seconds m_transit;
    std::size_t m_ordered = 0, m_released = 0, m_ended = 0;
    bool m_justReleased = false;
    Clock::time_point m_lastSent;
};

} // namespace neartie
