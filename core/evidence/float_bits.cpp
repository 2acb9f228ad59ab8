#include "evidence/float_bits.h"

#include <algorithm>
#include <bit>

namespace neartie {
namespace {

template <typename Bits>
std::uint64_t stepsBetween(Bits a, Bits b) {
    constexpr Bits sign = Bits{1} << (sizeof(Bits) * 8 - 1);
    const auto ordered = [](Bits bits) -> Bits { return (bits & sign) != 0 ? ~bits : bits | sign; };
    return std::max(ordered(a), ordered(b)) - std::min(ordered(a), ordered(b));
}

} // namespace

std::uint64_t ulpsBetween(float a, float b) {
    return stepsBetween(std::bit_cast<std::uint32_t>(a), std::bit_cast<std::uint32_t>(b));
}

std::uint64_t ulpsBetween(double a, double b) {
    return stepsBetween(std::bit_cast<std::uint64_t>(a), std::bit_cast<std::uint64_t>(b));
}

float roundedToBf16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return std::bit_cast<float>((bits + 0x7FFFU + ((bits >> 16U) & 1U)) & 0xFFFF0000U);
}

} // namespace neartie
