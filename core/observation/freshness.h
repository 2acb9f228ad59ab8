#pragma once

#include "model/recording.h"

#include <set>

namespace neartie {

/// The answers of an arm that a gateway replayed from its cache. They are no evidence of what the server computes.
///
/// A header can say so. Without one, the sign is a reply whose id and time come back after newer ones were issued. That
/// never happens on an honest server, even on one that gives every reply the same id.
std::set<AnswerId> replayedAnswers(const Recording& recording, ArmId arm);

} // namespace neartie
