#pragma once

#include "analysis/findings.h"

namespace neartie {

// What is said of the user's own requests. These sentences count requests and turns from 1, as people do.

/// "the text changed in 16 of 17 answers (0 of 1 alone, 16 of 16 in a batch)"
std::string describeRate(const AsSent& sent, const KindTraits& terms);
/// A sentence for each part of the workload that was not sent, or not compared.
std::vector<std::string> describeLeftOut(const AsSent& sent);

/// Sentences on which requests, fields and flags a difference needs. May be empty.
std::string describe(const Study& study, const Needs& needs);

/// Of two logs: the first turn that differs, and whether its request had changed already. Empty if none differs.
std::string describeFirstTurn(const Recording& recording, const Findings& findings);
/// "at messages[0].content, “May 4” became “May 5”"
std::string describe(const RequestChange& change);

} // namespace neartie
