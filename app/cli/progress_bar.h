#pragma once

#include "search/run.h"

#include <mutex>

namespace neartie::cli {

/// Shows a run on standard error: one line that is redrawn on a terminal, and a line a start elsewhere.
class ProgressBar : public RunObserver {
public:
    explicit ProgressBar(Study study);
    ~ProgressBar() override;

    void serverChanged(ArmId arm, int pass, ServerState state, const std::string& detail) override;
    void logged(ArmId arm, const std::string& line) override;
    void progressed(const Progress& progress) override;

private:
    void draw(const std::string& text) const;
    void clear() const;

    Study m_study;
    std::optional<std::size_t> m_columns;
    std::mutex m_mutex;
    Progress m_progress;
    bool m_starting = false;
};

} // namespace neartie::cli
