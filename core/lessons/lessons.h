#pragma once

#include "analysis/findings.h"

namespace neartie {

/// For each position at which a recording's answers left the solo answer for its runner-up: one such pair.
std::vector<Pair> runnerUpForks(const Recording& recording, const Findings& findings);
/// A pair with the same text and other logprobs, if there is one.
std::optional<Pair> sameTextOtherBits(const Findings& findings);

/// Logprobs do not tell how large the logits were. Near this size, bfloat16 has steps of 1/8.
inline constexpr float AssumedLogit = 20;

/// The top-k logprobs at a position, after the likeliest has fallen by `drift` and the runner-up has risen by as much.
std::vector<double> topAfterDrift(const Payload& payload, std::size_t position, double drift, bool bf16);

/// One round of so many copies on the lab, and one probe of it with the stale-slot bug.
Study labWidthStudy(int width, bool batchInvariant);
Study labBugStudy();

} // namespace neartie
