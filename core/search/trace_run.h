#pragma once

#include "runner/observer.h"
#include "search/pairs_to_trace.h"

#include <stop_token>

namespace neartie {

/// Traces a pair of a recording that no run is writing, and adds the trace to it. `study` is the recording's, with its
/// folder and its secrets if they are known. Throws Error if a command is masked or the file cannot be written, and
/// Cancelled if it is stopped before there is anything to keep.
TraceId tracePair(const Study& study, const Path& file, const PairToTrace& asked, RunObserver& observer,
                  const std::stop_token& stop);

/// The last step of an investigation: traces each cause that can be traced and has not been. A stop ends it quietly.
void traceCauses(const Study& study, const Path& file, RunObserver& observer, const std::stop_token& stop);

/// Throws Error if the arm's command has masked values, and so cannot be run. `command` is Neartie's own that wants to.
void requireUnmasked(const Study& study, ArmId arm, std::string_view command, const Path& file);

/// All that starting and stopping this arm's server runs, for the user to read first.
std::string commandToRun(const Arm& arm);
/// The commands that tracing this pair runs, one for each of its arms.
std::vector<std::string> commandsToTrace(const Recording& recording, const Pair& pair);

} // namespace neartie
