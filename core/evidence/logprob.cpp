#include "evidence/logprob.h"

#include <array>
#include <charconv>

namespace neartie {
namespace {

template <typename... Format>
bool printsAs(float candidate, double printed, Format... format) {
    std::array<char, 64> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), candidate, format...).ptr;
    double parsed = 0;
    std::from_chars(digits.data(), end, parsed);
    return parsed == printed;
}

} // namespace

Logprob Logprob::fromPrinted(double printed) {
    if (std::isnan(printed))
        return null();
    // -9999 and the lowest float32 stand in for minus infinity. No model rates a token between them.
    if (printed <= -9999.0)
        return minusInfinity();
    if (printed > std::numeric_limits<float>::max())
        return null();
    const auto narrow = static_cast<float>(printed);
    const bool spellsFloat = narrow == printed || printsAs(narrow, printed, std::chars_format::scientific) ||
                             printsAs(narrow, printed, std::chars_format::general, 9);
    return exactly(spellsFloat ? static_cast<double>(narrow) : printed);
}

} // namespace neartie
