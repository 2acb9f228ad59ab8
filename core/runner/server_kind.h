#pragma once

#include "model/study.h"

namespace neartie {

/// Asks a server that runs already whether it answers with decisions. False if it cannot be reached.
bool servesDecisions(const Arm& arm);

} // namespace neartie
