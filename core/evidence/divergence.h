#pragma once

#include "evidence/payload.h"

namespace neartie {

/// How far one distribution over the next token lies from a reference, as far as two top-k lists show.
struct Divergence {
    std::size_t position = 0;
    bool sameLikeliest = true;
    std::optional<double> nllChange; ///< Of the reference's token. Empty if the other's top-k does not have it.
    /// A lower bound: the tokens that only one list has, or neither, are pooled into one.
    double kl = 0;
    double massCovered = 0; ///< The reference's probability of the tokens that both lists have.
};

/// One for each position, up to and including the fork, at which both answers have a top-k.
std::vector<Divergence> divergencesOf(const Payload& reference, const Payload& other);

} // namespace neartie
