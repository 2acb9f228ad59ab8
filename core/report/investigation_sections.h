#pragma once

#include "report/document.h"
#include "wording/wording.h"

namespace neartie {

// These are empty unless an investigation has something to list.

Section casesSection(const Recording& recording, const Findings& findings);

/// A grid of switches by factors. Its first row is the control, and the rest are the trials in order.
Section trialsSection(const Findings& findings, const FindingsText& text);

} // namespace neartie
