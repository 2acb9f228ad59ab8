#pragma once

#include "report/document.h"

namespace neartie {

struct TerminalStyle {
    std::size_t columns = 120;
    bool colour = false;
    bool everything = false; ///< Also the reference sections.
};

/// No byte of a prompt, an answer, a name or a log can steer the terminal.
std::string toTerminal(const Document& document, const TerminalStyle& style);

} // namespace neartie
