#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace neartie {

/// A number from a server, or the reason that there is none. Equality is of bits, so 0.0, -0.0 and absent differ.
/// In a decision server's answer it holds a float64 probability.
class Logprob {
public:
    constexpr Logprob() = default;

    /// The value that a printed logprob spells: a float32 in any of its spellings, else the double itself.
    static Logprob fromPrinted(double printed);
    static constexpr Logprob exactly(double value) { return fromBits(std::bit_cast<std::uint64_t>(value)); }
    static constexpr Logprob fromBits(std::uint64_t bits) { return Logprob(bits); }
    static constexpr Logprob absent() { return {}; }
    /// The server sent null or NaN.
    static constexpr Logprob null() { return Logprob(nanWith(2)); }
    /// The 0.0 with an empty top-k that llama.cpp gives to a drafted token.
    static constexpr Logprob placeholder() { return Logprob(nanWith(3)); }
    static constexpr Logprob minusInfinity() { return exactly(-std::numeric_limits<double>::infinity()); }

    bool measured() const { return std::isfinite(value()); }
    /// The server gave no value here. That is no difference from any value, whereas a null or minus infinity is.
    bool missing() const { return *this == absent() || *this == placeholder(); }
    bool isFloat32() const { return exactly(static_cast<float>(value())) == *this; }
    constexpr double value() const { return std::bit_cast<double>(m_bits); }
    constexpr std::uint64_t bits() const { return m_bits; }
    constexpr bool operator==(const Logprob&) const = default;

private:
    explicit constexpr Logprob(std::uint64_t bits) : m_bits(bits) {}
    // The tag lies in bits that a float32 has too, so that it survives packing.
    static constexpr std::uint64_t nanWith(std::uint64_t tag) { return 0x7FF8000000000000U | (tag << 29U); }

    std::uint64_t m_bits = nanWith(1);
};

} // namespace neartie
