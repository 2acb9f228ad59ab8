// Whether an answer is the one that its prompt expects.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace neartie {

inline constexpr std::array<std::string_view, 3> ScoringRules{"exact", "last-number", "regex"};

/// Reasoning is not scored. Empty if nothing is expected, or `expected` does not suit the rule.
std::optional<bool> isRightAnswer(std::string_view answer, const std::string& expected, std::string_view rule);

} // namespace neartie
