#pragma once

#include <cstdint>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

namespace neartie {

/// Draws that a seed fixes on every platform, which the standard distributions and std::shuffle do not promise.
class Random {
public:
    /// `purpose` gives each use of one seed a stream of its own.
    explicit Random(std::uint64_t seed, std::string_view purpose = {}) : m_engine(mixed(seed, purpose)) {}

    std::uint64_t next() { return m_engine(); }
    std::size_t below(std::size_t bound) { return m_engine() % bound; }
    /// In [0, 1).
    double fraction() { return static_cast<double>(m_engine() >> 11U) * 0x1p-53; }

    template <typename T>
    void shuffle(std::vector<T>& items) {
        for (std::size_t left = items.size(); left > 1; --left)
            std::swap(items[left - 1], items[below(left)]);
    }

private:
    static std::uint64_t mixed(std::uint64_t seed, std::string_view purpose) {
        for (const char letter : purpose)
            seed = (seed ^ static_cast<unsigned char>(letter)) * 0x100000001B3U; // FNV-1a
        return seed;
    }

    std::mt19937_64 m_engine;
};

/// A seed from the system, small enough for a JSON number to hold.
inline std::uint64_t freshSeed() {
    return std::random_device()();
}

} // namespace neartie
