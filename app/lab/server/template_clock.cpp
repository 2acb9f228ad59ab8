#include "lab/server/template_clock.h"

namespace neartie::lab {
namespace {

std::string twoDigits(std::uint64_t number) {
    return (number < 10 ? "0" : "") + std::to_string(number);
}

} // namespace

std::string TemplateClock::preamble(std::size_t requestsSoFar) const {
    std::string text;
    if (m_changeAfter)
        text += requestsSoFar < *m_changeAfter ? "Date: 2025-12-31\n" : "Date: 2026-01-01\n";
    if (m_tick) {
        // A tick shows as a second, so a value returns after 86,400 of them.
        const auto ticks = static_cast<std::uint64_t>((std::chrono::steady_clock::now() - m_started) / *m_tick);
        text += "Time: " + twoDigits(ticks / 3600 % 24) + ':' + twoDigits(ticks / 60 % 60) + ':' +
                twoDigits(ticks % 60) + '\n';
    }
    return text;
}

} // namespace neartie::lab
