#pragma once

#include <cstddef>
#include <optional>

namespace neartie::lab {

/// Decides how many sequences may run at once.
class Admission {
public:
    /// With `overlapEvery`, requests run one at a time, and only every Nth backlog shares a batch. A backlog begins
    /// when several requests wait, and ends when none does.
    Admission(std::size_t slots, std::optional<std::size_t> overlapEvery)
        : m_slots(slots), m_overlapEvery(overlapEvery) {}

    /// Call it once before each step, and admit up to the limit.
    std::size_t nextLimit(std::size_t running, std::size_t waiting);

private:
    std::size_t m_slots;
    std::optional<std::size_t> m_overlapEvery;
    std::size_t m_backlogs = 0;
    bool m_inBacklog = false;
    bool m_sharing = false;
};

} // namespace neartie::lab
