// Whether an answer is the one that its prompt expects.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace neartie {

inline constexpr std::array<std::string_view, 3> ScoringRules{"exact", "last-number", "regex"};

/// Whether it is a number whose comma can only be a decimal point: 0,5 or 1250,75.
bool hasDecimalComma(std::string_view expected);
/// Whether it is a number such as 1,250 or 1.250, which is read in two ways in two parts of the world.
bool hasAmbiguousMark(std::string_view expected);

/// Reasoning is not scored. Empty if nothing is expected, or `expected` does not suit the rule.
std::optional<bool> isRightAnswer(std::string_view answer, const std::string& expected, std::string_view rule);

} // namespace neartie
