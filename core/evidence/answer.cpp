#include "evidence/answer.h"

#include <array>

namespace neartie {

std::string_view nameOf(Outcome outcome) {
    constexpr std::array<std::string_view, 5> names{"whole", "cut", "empty", "failed", "abandoned"};
    return names.at(static_cast<std::size_t>(outcome));
}

} // namespace neartie
