#pragma once

// What a trace says of a row's values, besides their hash.

#include "trace_file.h"

#include <span>

namespace neartie::preload::tracer {

/// A count sketch: each value is added to one of eight sums, with a sign that its place fixes. The distance between two
/// sketches estimates that between their rows.
std::string sketchOf(std::span<const float> values);

/// The likeliest token and its lead over the next, which tie a reply to its rows. Then the likeliest few tokens and
/// their logprobs, which a reply lacks for a drafted token.
Json topOf(std::span<const float> logits);

/// The experts that a router chose, in the order of their numbers, and by how much the last of them leads the best of
/// the others.
Json choiceOf(std::vector<std::int32_t> chosen, std::span<const float> scores);

} // namespace neartie::preload::tracer
