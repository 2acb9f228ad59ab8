#pragma once

#include "wording/wording.h"

namespace neartie {

/// A test case for each probe of each arm, and for each comparison. Those outside the gate are skipped.
std::string toJunit(const Findings& findings, const FindingsText& text, Gate gate);
/// One case, for what has no findings.
std::string toJunit(const std::string& name, Verdict verdict, const std::string& message);

} // namespace neartie
