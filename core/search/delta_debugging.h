#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <vector>

namespace neartie {

/// Zeller and Hildebrandt's delta debugging. Gives items for which `holds` is true, and from which no single one can be
/// taken. It must hold for all of them together, and is asked about each set once.
template <typename Item>
std::vector<Item> minimise(std::vector<Item> items, const std::function<bool(const std::vector<Item>&)>& holds) {
    std::set<std::vector<Item>> asked;
    const auto shrinksTo = [&](const std::vector<Item>& fewer) {
        if (fewer.size() == items.size() || !asked.insert(fewer).second || !holds(fewer))
            return false;
        items = fewer;
        return true;
    };
    // Most differences need none of them.
    shrinksTo({});
    for (std::size_t parts = 2; items.size() > 1;) {
        parts = std::min(parts, items.size());
        const auto tryEach = [&](bool alone) {
            for (std::size_t part = 0; part < parts; ++part) {
                std::vector<Item> fewer;
                for (std::size_t index = 0; index < items.size(); ++index)
                    if ((index * parts / items.size() == part) == alone)
                        fewer.push_back(items[index]);
                if (shrinksTo(fewer))
                    return true;
            }
            return false;
        };
        if (tryEach(true))
            parts = 2;
        else if (tryEach(false))
            parts = std::max<std::size_t>(parts - 1, 2);
        else if (parts == items.size())
            break;
        else
            parts *= 2;
    }
    return items;
}

} // namespace neartie
