#pragma once

#include "analysis/findings.h"
#include "stats/statistics.h"

namespace neartie {

struct StartsTest {
    Stratum starts; ///< The control's starts are group 0, and the arm's group 1.
    double p = 1;
    EffectSize effect;
};

/// Permutes whole starts. One distance serves the whole comparison: forced drift, else drift, else fork position, else
/// text. Beside a drift, the texts are tested too. Prompts weigh equally.
StartsTest testStarts(const ArmEvidence& control, const ArmEvidence& arm);

} // namespace neartie
