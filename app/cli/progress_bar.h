#pragma once

#include "base/clock.h"
#include "runner/observer.h"

#include <mutex>
#include <thread>

namespace neartie::cli {

/// Shows a run on standard error. On a terminal it redraws one line. Elsewhere it prints a line for each start and
/// step, and one whenever it has been quiet for a while.
class ProgressBar : public RunObserver {
public:
    ProgressBar();
    ~ProgressBar() override;

    void armsChanged(const std::vector<Arm>& arms) override;
    void serverChanged(ArmId arm, int pass, ServerState state, const std::string& detail) override;
    void logged(ArmId arm, const std::string& line) override;
    void progressed(const Progress& progress) override;

private:
    std::string howFar() const;
    void show(const std::string& text);
    void clear() const;
    void breakSilences(const std::stop_token& stop);

    std::vector<Arm> m_arms;
    std::optional<std::size_t> m_columns;
    std::mutex m_mutex;
    Progress m_progress;
    std::string m_reasonOfWait;
    bool m_starting = false;
    Clock::time_point m_began = Clock::now();
    Clock::time_point m_lastShown = m_began;
    /// One round can take minutes, so this does not wait for the next. It is last, so that it ends first.
    std::jthread m_ticker;
};

} // namespace neartie::cli
