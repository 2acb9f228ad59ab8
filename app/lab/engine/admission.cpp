#include "lab/engine/admission.h"

namespace neartie::lab {

std::size_t Admission::nextLimit(std::size_t running, std::size_t waiting) {
    if (!m_overlapEvery)
        return m_slots;
    if (running == 0 && !m_inBacklog) {
        m_inBacklog = waiting > 1;
        m_sharing = m_inBacklog && ++m_backlogs % *m_overlapEvery == 0;
    }
    const std::size_t limit = m_sharing ? m_slots : 1;
    if (running + waiting <= limit)
        m_inBacklog = false;
    return limit;
}

} // namespace neartie::lab
