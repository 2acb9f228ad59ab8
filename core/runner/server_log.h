#pragma once

#include <deque>
#include <mutex>
#include <string>

namespace neartie {

/// Whether a line of a log has one of the words of an error.
bool tellsOfError(std::string_view line);

/// A server's output, held until it can be stored between rounds. Bounded, and safe from any thread.
class ServerLog {
public:
    /// Stands between an error and the end of the log.
    static constexpr std::string_view TailHeading = "\nIts log ends:";

    void add(const std::string& line);
    /// The lines that were not taken before.
    std::string take();
    /// The last lines, indented, to end an error with.
    std::string tail() const;

private:
    mutable std::mutex m_mutex;
    std::string m_untaken;
    std::deque<std::string> m_last;
    std::size_t m_bytes = 0;
    std::size_t m_skipped = 0;
};

} // namespace neartie
