#include "hosts/line_splitter.h"

#include <utility>

namespace neartie {

void LineSplitter::feed(std::string_view bytes) {
    for (const char byte : bytes) {
        if (byte == '\n' || byte == '\r')
            flush();
        else if (m_line.size() <= MaxLineBytes)
            m_line += byte;
    }
}

void LineSplitter::flush() {
    if (m_line.size() > MaxLineBytes) {
        std::size_t end = MaxLineBytes;
        while (end > MaxLineBytes - 3 && (static_cast<unsigned char>(m_line[end]) & 0xC0U) == 0x80)
            --end; // Not inside a character.
        m_line.resize(end);
        m_line += "…";
    }
    if (!m_line.empty())
        m_sink(std::exchange(m_line, {}));
}

} // namespace neartie
