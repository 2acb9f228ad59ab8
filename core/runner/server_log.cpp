#include "runner/server_log.h"

#include "base/files.h"
#include "base/patterns.h"
#include "base/text.h"

#include <fmt/format.h>

#include <utility>

namespace neartie {
namespace {

constexpr std::size_t MostLogBytes = 16 * MiB;
constexpr std::size_t TailLines = 15;

} // namespace

bool tellsOfError(std::string_view line) {
    static const Pattern error(
        "(?i)error|exception|fail|fatal|assert|abort|out of memory|not found|no such|invalid|unrecognized|unknown (flag|option|arg)|"
        "cannot|could ?n.?t|denied");
    return error.occursIn(line);
}

void ServerLog::add(const std::string& line) {
    const std::scoped_lock lock(m_mutex);
    m_bytes += line.size() + 1;
    if (m_bytes <= MostLogBytes)
        m_untaken.append(line).append("\n");
    else
        ++m_skipped;
    m_last.push_back(line);
    if (m_last.size() > TailLines)
        m_last.pop_front();
}

std::string ServerLog::take() {
    const std::scoped_lock lock(m_mutex);
    if (m_skipped > 0)
        m_untaken += fmt::format("[{} not kept: a start's log is limited to {} MiB]\n",
                                 counted(std::exchange(m_skipped, 0), "line"), MostLogBytes / MiB);
    return std::exchange(m_untaken, {});
}

std::string ServerLog::tail() const {
    const std::scoped_lock lock(m_mutex);
    std::string text(m_last.empty() ? " It printed nothing." : TailHeading);
    for (const std::string& line : m_last)
        text += "\n    " + shortened(line, 300);
    return text;
}

} // namespace neartie
