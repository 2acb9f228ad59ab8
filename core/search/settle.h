#pragma once

#include "search/experimenter.h"

namespace neartie {

/// Whether a factor is a cause, on enough attempts that no more need be spent on it.
bool isConfirmedCause(const ArmFindings& control, std::string_view factor);

/// Repeats each probe that saw a difference, with solo answers in between, until its factor is a confirmed cause or
/// more rounds are unlikely to tell.
void settleSuspects(Experimenter& experimenter);

} // namespace neartie
