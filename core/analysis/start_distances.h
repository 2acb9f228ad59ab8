#pragma once

#include "observation/arm_evidence.h"
#include "stats/statistics.h"

#include <map>

namespace neartie {

/// One start's whole answers, by prompt.
using StartSample = std::map<int, AnswerIds>;

/// An arm's starts that have a whole answer of this step to every prompt, in order.
std::vector<StartSample> startSamples(const ArmEvidence& arm, std::string_view probe, std::string_view step);

/// The control's starts as group 0, and then an arm's as group 1.
struct StartDistances {
    std::string measure;
    Stratum starts;
};

struct StartsTest {
    StartDistances distances;
    double p = 1;
    std::optional<StartDistances> byText; ///< Set if only the text tells the arms apart.
};

/// One distance for the whole comparison: forced drift, else drift, else fork position, else text. Beside a drift, the
/// texts are tested too. Prompts weigh equally.
StartsTest testStarts(const ArmEvidence& control, const ArmEvidence& arm);

/// How far the arm lies from the control beyond the noise of both, with a jackknife over starts for its bound.
EffectSize effectOf(const StartDistances& distances);

} // namespace neartie
