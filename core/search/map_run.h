#pragma once

#include "base/clock.h"
#include "model/recording.h"
#include "runner/observer.h"

namespace neartie {

/// Completes the sentence "Cannot map, because ...". Empty if the recording shows no obstacle.
std::string obstacleToMapping(const Recording& recording);

/// Starts the control with the tracer inside, and has that map its kernels. `study` is the recording's, with its folder
/// and its secrets. Throws only Cancelled: whatever else goes wrong is the map's refusal.
KernelMapPtr measureKernelMap(const Study& study, const Recording& recording, Seconds longest, RunObserver& observer,
                              const std::stop_token& stop);

/// Does that for a recording that no run is writing, and adds the map to it. Throws Error if the control's command is
/// masked or the file cannot be written, and Cancelled.
void addKernelMap(const Study& study, const Path& file, RunObserver& observer, const std::stop_token& stop);

} // namespace neartie
