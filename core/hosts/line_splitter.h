#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace neartie {

/// Cuts output into lines at \n, and at the \r with which progress bars redraw. Empty lines are dropped.
class LineSplitter {
public:
    /// A longer line is cut here and ends in an ellipsis.
    static constexpr std::size_t MaxLineBytes = 4096;

    explicit LineSplitter(std::function<void(std::string)> sink) : m_sink(std::move(sink)) {}
    void feed(std::string_view bytes);
    /// Hands over a line that has no ending.
    void flush();

private:
    std::function<void(std::string)> m_sink;
    std::string m_line;
};

} // namespace neartie
