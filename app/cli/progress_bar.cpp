#include "progress_bar.h"

#include "output.h"

#include "base/text.h"

#include <fmt/format.h>

#include <iostream>

#include <unistd.h>

namespace neartie::cli {

ProgressBar::ProgressBar(Study study) : m_study(std::move(study)), m_columns(terminalColumns(STDERR_FILENO)) {}

ProgressBar::~ProgressBar() {
    clear();
}

void ProgressBar::serverChanged(ArmId arm, int pass, ServerState state, const std::string& detail) {
    const std::scoped_lock lock(m_mutex);
    m_starting = state == ServerState::Starting;
    const std::string start = fmt::format("{}, start {}", m_study.arms[arm].name, pass + 1);
    if (state == ServerState::Failed && m_study.arms.size() > 1) {
        clear();
        printRemark(fmt::format("{} failed. {}", start, detail));
    } else if (state == ServerState::Ready && !m_columns) {
        printRemark(
            fmt::format("{}: measuring at {} ({} of {} rounds done{})", start, detail, m_progress.roundsDone,
                        m_progress.roundsPlanned,
                        m_progress.secondsLeft ? ", about " + duration(*m_progress.secondsLeft) + " left" : ""));
    }
}

void ProgressBar::logged(ArmId, const std::string& line) {
    const std::scoped_lock lock(m_mutex);
    if (m_starting)
        draw(m_progress.stage + ": " + line);
}

void ProgressBar::progressed(const Progress& progress) {
    const std::scoped_lock lock(m_mutex);
    m_progress = progress;
    draw(progress.stage);
}

void ProgressBar::draw(const std::string& text) const {
    constexpr std::size_t Length = 20;
    if (!m_columns)
        return;
    const std::size_t filled = Length * m_progress.roundsDone / std::max<std::size_t>(m_progress.roundsPlanned, 1);
    const std::string line =
        fmt::format("[{:#<{}}{:.<{}}] {}/{}{}  {}", "", filled, "", Length - filled, m_progress.roundsDone,
                    m_progress.roundsPlanned,
                    m_progress.secondsLeft ? ", " + duration(*m_progress.secondsLeft) + " left" : "", text);
    std::cerr << "\r" + shortened(printable(line), *m_columns - 1) + "\x1B[K";
}

void ProgressBar::clear() const {
    if (m_columns)
        std::cerr << "\r\x1B[K";
}

} // namespace neartie::cli
