#pragma once

#include "evidence/payload.h"

namespace neartie {

/// How far one distribution over the next token lies from a reference, as far as two top-k lists show.
struct Divergence {
    std::size_t position = 0;
    bool identical = true; ///< The two lists have the same bits.
    bool sameLikeliest = true;
    bool tied = false;               ///< In one of the lists, two tokens share the first place exactly.
    std::optional<double> nllChange; ///< Of the reference's token. Empty if the other's top-k does not have it.
    /// The least KL that the lists allow, however their numbers were rounded and whatever they leave out.
    double kl = 0;
    /// The most that they allow, provided that what they leave out moved no further than what they list, or by a nat.
    double klAtMost = 0;
    double massCovered = 0; ///< The reference's probability of the tokens that both lists have.
};

/// One for each position, up to and including the fork, at which both answers have a top-k.
std::vector<Divergence> divergencesOf(const Payload& reference, const Payload& other);

} // namespace neartie
