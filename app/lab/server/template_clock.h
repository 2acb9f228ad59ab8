#pragma once

#include "lab/server/options.h"

namespace neartie::lab {

/// The date and the time that the chat template puts before the messages. Neither ever changes its number of tokens.
class TemplateClock {
public:
    explicit TemplateClock(const LabOptions& options)
        : m_changeAfter(options.changeAfter), m_tick(options.templateTick) {}

    /// Empty if the template holds neither.
    std::string preamble(std::size_t requestsSoFar) const;

private:
    std::optional<std::size_t> m_changeAfter;
    std::optional<Milliseconds> m_tick;
    std::chrono::steady_clock::time_point m_started = std::chrono::steady_clock::now();
};

} // namespace neartie::lab
