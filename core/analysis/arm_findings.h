#pragma once

#include "analysis/findings.h"

namespace neartie {

/// What every probe of the study saw on this arm, each tested against the noise floor.
ArmObservations observeArm(const ArmEvidence& evidence);

/// The arm's findings, but for its forks and decisions. It also gives each of the arm's answers its baseline.
ArmFindings analyseArm(const ArmEvidence& evidence, IdVector<AnswerId, AnswerFindings>& answers);

} // namespace neartie
