#include "analysis/distance.h"

#include "base/text.h"

#include <algorithm>
#include <array>

namespace neartie {
namespace {

double shareFrom(std::optional<std::size_t> position, std::size_t length) {
    return position ? 1 - static_cast<double>(*position) / static_cast<double>(length + 1) : 0;
}

} // namespace

std::string_view nameOf(Distance distance) {
    constexpr std::array<std::string_view, 5> names{"forced drift", "drift", "fork position", "text", "state"};
    return names.at(static_cast<std::size_t>(distance));
}

Distance finestDistance(std::span<const ComparedPair> pairs) {
    const auto differs = [](const ComparedPair& pair) { return pair.comparison->differs(); };
    for (const Distance distance : {Distance::Drift, Distance::Fork, Distance::Text}) {
        const auto has = [&](const ComparedPair& pair) {
            return distance == Distance::Drift ? pair.comparison->meanDrift.has_value()
                                               : distance == Distance::Text || pair.comparison->evidence != Grade::Text;
        };
        const auto sees = [&](const ComparedPair& pair) { return distanceOf(pair, distance) > 0; };
        if (std::ranges::all_of(pairs, has) &&
            (std::ranges::any_of(pairs, sees) || std::ranges::none_of(pairs, differs)))
            return distance;
    }
    return Distance::State;
}

bool hidesText(std::span<const ComparedPair> pairs, Distance distance) {
    return distance == Distance::Drift &&
           std::ranges::any_of(pairs, [](const ComparedPair& pair) { return pair.comparison->firstChar.has_value(); });
}

double distanceOf(const ComparedPair& pair, Distance distance) {
    const Comparison& comparison = *pair.comparison;
    switch (distance) {
    case Distance::ForcedDrift:
    case Distance::Drift:
        return comparison.meanDrift.value_or(0);
    case Distance::Fork:
        return shareFrom(comparison.fork, std::max(pair.a->size(), pair.b->size()));
    case Distance::Text:
        return shareFrom(comparison.firstChar,
                         std::max(characterCount(pair.a->text()), characterCount(pair.b->text())));
    case Distance::State:
        break;
    }
    return comparison.differs() ? 1 : 0;
}

} // namespace neartie
