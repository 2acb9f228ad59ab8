#pragma once

#include "models/run_request.h"
#include "setup/key_form.h"

namespace neartie::ui {

/// What the command line's flags set for a run or an investigation, and no study file holds.
class EffortEditor : public KeyForm {
public:
    EffortEditor();

    /// Adds what cannot be read, and a budget that is out of range. `checkInvestigation` checks the limits.
    void addProblems(std::vector<StudyProblem>& problems) const;
    /// The request with this budget and, if it is an investigation, these limits. A server that it launches gets these
    /// switches.
    RunRequest appliedTo(RunRequest request) const;

private:
    std::optional<double> m_budget;
    GivenLimits m_limits;
    std::string m_switches; ///< One to a line.
};

} // namespace neartie::ui
