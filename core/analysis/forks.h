#pragma once

#include "analysis/findings.h"

namespace neartie {

/// What two replies say of themselves that differs, where the study did not mean it to. A fork between such replies
/// says nothing about rounding.
std::vector<Discrepancy> unplannedDiscrepancies(const Recording& recording, AnswerId a, AnswerId b);

/// Whether a fork's kind can still be stated. Another model or prompt voids any. Another cache state changes the
/// rounding, so a near-tie is still one, but the fork can no longer be called suspicious.
bool holdsDespite(ForkKind kind, const std::vector<Discrepancy>& discrepancies);

/// Measures the control's drift, judges every fork against it, and sums up each arm's forks and grid.
void judgeForks(const Recording& recording, Findings& findings, const std::stop_token& stop);

} // namespace neartie
