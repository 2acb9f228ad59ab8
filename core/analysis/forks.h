#pragma once

#include "analysis/findings.h"

namespace neartie {

/// Measures the control's drift, judges every fork against it, and sums up each arm's forks and grid.
void judgeForks(const Recording& recording, Findings& findings, const std::stop_token& stop);

} // namespace neartie
