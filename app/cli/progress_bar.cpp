#include "progress_bar.h"

#include "output.h"

#include "base/text.h"

#include <fmt/format.h>

#include <condition_variable>
#include <iostream>
#include <utility>

#include <unistd.h>

namespace neartie::cli {

ProgressBar::ProgressBar() : m_columns(terminalColumns(STDERR_FILENO)) {
    if (!m_columns)
        m_ticker = std::jthread([this](const std::stop_token& stop) { breakSilences(stop); });
}

ProgressBar::~ProgressBar() {
    clear();
}

void ProgressBar::armsChanged(const std::vector<Arm>& arms) {
    const std::scoped_lock lock(m_mutex);
    m_arms = arms;
}

void ProgressBar::serverChanged(ArmId arm, int pass, ServerState state, const std::string& detail) {
    const std::scoped_lock lock(m_mutex);
    m_starting = state == ServerState::Starting;
    const std::string start = fmt::format("{}, start {}", m_arms[arm].name, pass + 1);
    if (state == ServerState::Failed && m_arms.size() > 1) {
        clear();
        printRemark(fmt::format("{} failed. {}", start, detail));
    } else if (state == ServerState::Queued && std::exchange(m_reasonOfWait, detail) != detail) {
        show(fmt::format("{}: queued ({})", start, detail));
    } else if (state == ServerState::Ready && !m_columns) {
        show(fmt::format("{}: measuring at {}", start, detail));
    }
}

void ProgressBar::logged(ArmId, const std::string& line) {
    const std::scoped_lock lock(m_mutex);
    if (m_starting && m_columns)
        show(m_progress.stage + ": " + line);
}

void ProgressBar::progressed(const Progress& progress) {
    const std::scoped_lock lock(m_mutex);
    const Progress before = std::exchange(m_progress, progress);
    if (m_columns || (before.step && progress.step && before.step->step != progress.step->step))
        show(progress.stage);
}

std::string ProgressBar::howFar() const {
    const std::optional<double>& left = m_progress.secondsLeft;
    if (const std::optional<StepProgress>& step = m_progress.step)
        return fmt::format("{} {:.0f}%{}", nameOf(step->step), 100 * step->done,
                           left ? ", at most " + duration(*left) + " left" : "");
    if (m_progress.roundsPlanned == 0)
        return duration(secondsSince(m_began)) + " so far";
    return fmt::format("{} of {} rounds done{}", m_progress.roundsDone, m_progress.roundsPlanned,
                       left ? ", about " + duration(*left) + " left" : "");
}

void ProgressBar::show(const std::string& text) {
    m_lastShown = Clock::now();
    if (!m_columns)
        return printRemark(fmt::format("{} ({})", text, howFar()));
    constexpr std::size_t Length = 20;
    const std::size_t filled =
        m_progress.step ? static_cast<std::size_t>(Length * m_progress.step->done)
                        : Length * m_progress.roundsDone / std::max<std::size_t>(m_progress.roundsPlanned, 1);
    const std::string line = fmt::format("[{:#<{}}{:.<{}}] {}  {}", "", filled, "", Length - filled, howFar(), text);
    std::cerr << "\r" + shortened(printable(line), *m_columns - 1) + "\x1B[K";
}

void ProgressBar::clear() const {
    if (m_columns)
        std::cerr << "\r\x1B[K";
}

void ProgressBar::breakSilences(const std::stop_token& stop) {
    constexpr std::chrono::seconds LongestSilence(20);
    std::condition_variable_any neverSignalled;
    std::unique_lock lock(m_mutex);
    while (!neverSignalled.wait_until(lock, stop, m_lastShown + LongestSilence, [&] { return stop.stop_requested(); }))
        if (Clock::now() >= m_lastShown + LongestSilence)
            show(m_progress.stage);
}

} // namespace neartie::cli
