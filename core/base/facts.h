#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// Something recorded about a machine or a server, as it is shown: {"CPU", "AMD EPYC, 2 threads"}.
struct Fact {
    std::string name;
    std::string value;
    bool operator==(const Fact&) const = default;
};

using Facts = std::vector<Fact>;

inline std::string valueOf(const Facts& facts, std::string_view name) {
    for (const Fact& fact : facts)
        if (fact.name == name)
            return fact.value;
    return {};
}

} // namespace neartie
