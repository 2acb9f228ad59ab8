#pragma once

#include <cstdint>

namespace neartie {

/// How many steps of the last bit lie from one to the other. The two zeros are one step apart, as their bits differ.
std::uint64_t ulpsBetween(float a, float b);
std::uint64_t ulpsBetween(double a, double b);

/// The nearest bfloat16, ties to even.
float roundedToBf16(float value);

} // namespace neartie
