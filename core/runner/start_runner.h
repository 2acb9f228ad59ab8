#pragma once

#include "runner/arm_server.h"
#include "search/progress_meter.h"
#include "runner/round_runner.h"

#include <set>

namespace neartie {

/// One start, from the launch of its server to the end of it.
class StartRunner {
public:
    StartRunner(RunContext& context, ProgressMeter& meter, PlannedStart planned);

    /// Records how the start ended, and gives that. Throws Error only if the recording cannot be written.
    Status run();

private:
    void open();
    void notePromptTokens();
    void noteResumption();
    void measure();
    void runRound(RoundRunner& rounds, const PlannedRound& planned, const std::string& block);
    /// True if the server refused an optional field, which will be left out from now on.
    bool dropsRejectedField(RoundRunner::Result& result);
    void giveUpIfHopeless(const RoundRunner::Result& result);
    void save();
    void announce(ServerState state, const std::string& detail = {});
    std::string stage(std::string_view what) const;

    RunContext& m_context;
    ProgressMeter& m_meter;
    PlannedStart m_planned;
    const Arm& m_arm;
    Start m_start;
    int m_id;
    ArmServer m_server;
    bool m_answered = false;
    int m_failedRoundsInARow = 0;
};

/// The blocks of a start that an earlier start of the same pass got to the end of.
std::set<std::string> blocksDone(const Recording& recording, PlannedStart planned);

} // namespace neartie
