#include "search/subset_search.h"

#include <algorithm>

namespace neartie {
namespace {

constexpr std::size_t MostTrialsBySize = 64;

class CureSearch {
public:
    CureSearch(std::size_t count, const std::function<bool(std::size_t, std::size_t)>& clash,
               const std::function<Cure(const Subset&)>& tryOut)
        : m_count(count), m_clash(clash), m_tryOut(tryOut) {}

    std::optional<Subset> run() {
        for (std::size_t size = 1; size <= m_count && !m_cure && m_trials < MostTrialsBySize; ++size)
            extend({}, size);
        if (!m_cure && m_trials >= MostTrialsBySize)
            shrinkFromAll();
        return m_cure || m_serialising.empty() ? m_cure : m_serialising.front();
    }

private:
    /// More switches on top of ones that serialise will not bring the batch back.
    bool canAdd(Subset subset, std::size_t next) const {
        if (std::ranges::any_of(subset, [&](std::size_t each) { return m_clash(each, next); }))
            return false;
        subset.push_back(next);
        return std::ranges::none_of(m_serialising,
                                    [&](const Subset& known) { return std::ranges::includes(subset, known); });
    }

    bool keepsBatch(const Subset& subset) {
        ++m_trials;
        const Cure cure = m_tryOut(subset);
        if (cure == Cure::Serialises)
            m_serialising.push_back(subset);
        if (cure == Cure::KeepsBatch)
            m_cure = subset;
        return cure == Cure::KeepsBatch;
    }

    void extend(const Subset& subset, std::size_t size) {
        if (subset.size() == size) {
            keepsBatch(subset);
            return;
        }
        for (std::size_t next = subset.empty() ? 0 : subset.back() + 1;
             next < m_count && !m_cure && m_trials < MostTrialsBySize; ++next) {
            if (!canAdd(subset, next))
                continue;
            Subset longer = subset;
            longer.push_back(next);
            extend(longer, size);
        }
    }

    void shrinkFromAll() {
        Subset all;
        for (std::size_t next = 0; next < m_count; ++next)
            if (canAdd(all, next))
                all.push_back(next);
        if (all.empty() || !keepsBatch(all))
            return;
        for (const std::size_t dropped : all) {
            Subset fewer = *m_cure;
            std::erase(fewer, dropped);
            if (!fewer.empty())
                keepsBatch(fewer);
        }
    }

    std::size_t m_count;
    const std::function<bool(std::size_t, std::size_t)>& m_clash;
    const std::function<Cure(const Subset&)>& m_tryOut;
    std::size_t m_trials = 0;
    std::optional<Subset> m_cure;
    std::vector<Subset> m_serialising;
};

} // namespace

std::optional<Subset> findCure(std::size_t count, const std::function<bool(std::size_t, std::size_t)>& clash,
                               const std::function<Cure(const Subset&)>& tryOut) {
    return CureSearch(count, clash, tryOut).run();
}

} // namespace neartie
