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

/// Begins the name of each fact that holds the hash of a file.
inline constexpr std::string_view HashFactPrefix = "SHA-256 of ";

/// The name of the fact that holds the hash of the server's own program.
inline std::string programHashFact(const Facts& facts) {
    const std::string program = valueOf(facts, "Program");
    return std::string(HashFactPrefix) + program.substr(program.rfind('/') + 1);
}

} // namespace neartie
