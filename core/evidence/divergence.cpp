#include "evidence/divergence.h"

#include "evidence/comparison.h"

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// Float32 logprobs do not sum to 1 more closely than this, so a smaller rest cannot be told from none.
constexpr double SmallestRest = 1e-6;

/// The top-k, and the chosen token if it is not among them, as a forced one may not be.
std::vector<Entry> measuredEntries(const Payload& payload, std::size_t position) {
    std::vector<Entry> entries(payload.top(position).begin(), payload.top(position).end());
    const Entry& chosen = payload.chosen(position);
    if (std::ranges::none_of(entries, [&](const Entry& each) { return sameToken(payload, each, payload, chosen); }))
        entries.push_back(chosen);
    std::erase_if(entries, [](const Entry& each) { return !each.logprob.measured(); });
    return entries;
}

Divergence divergenceAt(const Payload& reference, const Payload& other, std::size_t position,
                        const std::vector<Entry>& ours, std::vector<Entry> theirs) {
    const auto logprobOf = [](const Entry& entry) { return entry.logprob.value(); };
    const Entry likeliest = std::ranges::max(ours, {}, logprobOf);
    const double theirBest = logprobOf(std::ranges::max(theirs, {}, logprobOf));
    Divergence found{.position = position, .sameLikeliest = false};
    double theirMass = 0;
    for (const Entry& entry : ours) {
        const auto same =
            std::ranges::find_if(theirs, [&](const Entry& each) { return sameToken(reference, entry, other, each); });
        if (same == theirs.end())
            continue;
        const double change = logprobOf(entry) - logprobOf(*same);
        // In an exact tie, either token is a likeliest one.
        found.sameLikeliest =
            found.sameLikeliest || (logprobOf(entry) == logprobOf(likeliest) && logprobOf(*same) == theirBest);
        if (!found.nllChange && sameToken(reference, entry, reference, reference.chosen(position)))
            found.nllChange = change;
        found.kl += std::exp(logprobOf(entry)) * change;
        found.massCovered += std::exp(logprobOf(entry));
        theirMass += std::exp(logprobOf(*same));
        // Without ids, two tokens can be spelled alike. Each is matched only once.
        theirs.erase(same);
    }
    const double rest = std::max(1 - found.massCovered, SmallestRest);
    found.kl = std::max(found.kl + rest * std::log(rest / std::max(1 - theirMass, SmallestRest)), 0.0);
    found.massCovered = std::min(found.massCovered, 1.0);
    return found;
}

} // namespace

std::vector<Divergence> divergencesOf(const Payload& reference, const Payload& other) {
    std::vector<Divergence> found;
    if (std::min(reference.grade(), other.grade()) < Grade::Decimals)
        return found;
    for (std::size_t position = 0; position < std::min(reference.size(), other.size()); ++position) {
        const std::vector<Entry> ours = measuredEntries(reference, position);
        const std::vector<Entry> theirs = measuredEntries(other, position);
        if (!reference.top(position).empty() && !other.top(position).empty() && !ours.empty() && !theirs.empty())
            found.push_back(divergenceAt(reference, other, position, ours, theirs));
        if (!sameToken(reference, reference.chosen(position), other, other.chosen(position)))
            break;
    }
    return found;
}

} // namespace neartie
