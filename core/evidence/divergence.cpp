// KL is the sum over tokens of p ln(p / q) - p + q, in which no term is negative. So a bound on each term is a bound on
// the sum, and pooling tokens can only make the sum smaller.

#include "evidence/divergence.h"

#include "evidence/comparison.h"

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// What a probability can be.
struct Range {
    double low = 0, high = 0;

    Range& operator+=(Range other) { return *this = {low + other.low, high + other.high}; }
    Range rest() const { return {std::max(1 - high, 0.0), std::max(1 - low, 0.0)}; }
};

double klTerm(double p, double q) {
    constexpr double SmallestProbability = 1e-300;
    return p <= 0 ? q : std::max(p * std::log(p / std::max(q, SmallestProbability)) - p + q, 0.0);
}

double leastTerm(Range p, Range q) {
    return p.low > q.high ? klTerm(p.low, q.high) : q.low > p.high ? klTerm(p.high, q.low) : 0;
}

/// How far a server's logprobs may lie from the true ones, going by the coarsest grid that all of an answer's lie on.
class Rounding {
public:
    explicit Rounding(const Payload& payload) {
        std::vector<double> sizes;
        for (const Entry& entry : payload.positions().entries)
            if (entry.logprob.measured() && entry.logprob.value() != 0)
                sizes.push_back(std::abs(entry.logprob.value()));
        // bfloat16 and float16, and then printing with so many digits, or so many places after the point.
        std::vector<Grid> grids{{2, 8, true}, {2, 11, true}};
        for (int digits = 1; digits <= 6; ++digits)
            grids.insert(grids.end(), {{10, digits, true}, {10, digits, false}});
        const double printing = payload.positions().rounded ? 0.5e-6 : 0;
        for (const Grid& grid : grids)
            if (std::ranges::all_of(sizes, [&](double size) {
                    return std::abs(std::remainder(size, grid.stepAt(size))) <=
                           size * 0x1p-23 + (grid.base == 2 ? printing : 0);
                }))
                m_grids.push_back(grid);
    }

    bool isCoarse() const { return !m_grids.empty(); }

    Range probabilityOf(const Entry& entry) const {
        // A float32 softmax is itself off by about this much.
        constexpr double ErrorOfSoftmax = 1e-6;
        const double logprob = entry.logprob.value();
        double error = 0;
        for (const Grid& grid : m_grids)
            error = std::max(error, grid.stepAt(std::abs(logprob)) / 2);
        error += ErrorOfSoftmax;
        return {std::exp(logprob - error), std::exp(logprob + error)};
    }

private:
    struct Grid {
        double base;
        int digits;
        bool floating;

        double stepAt(double size) const {
            const double magnitude = std::floor(base == 2 ? std::log2(size) : std::log10(size));
            return std::pow(base, (floating ? magnitude + 1 : 0) - digits);
        }
    };

    std::vector<Grid> m_grids;
};

/// What one answer lists at a position: its top-k, and the chosen token if it is not among them, as a forced one may
/// not be.
struct TopList {
    const Payload& payload;
    const Rounding& rounding;
    std::vector<Entry> entries;
    Range listed;   ///< All of them together.
    Range unlisted; ///< Any one other token: it is no likelier than the last of the top-k, or than all the rest.

    TopList(const Payload& answer, const Rounding& errors, std::size_t position)
        : payload(answer), rounding(errors), unlisted{0, 1} {
        for (const Entry& entry : payload.top(position)) {
            if (entry.logprob.measured()) {
                entries.push_back(entry);
                unlisted.high = std::min(unlisted.high, rounding.probabilityOf(entry).high);
            }
        }
        if (const Entry& chosen = payload.chosen(position);
            !entries.empty() && chosen.logprob.measured() && find(payload, chosen) == entries.end())
            entries.push_back(chosen);
        for (const Entry& entry : entries)
            listed += rounding.probabilityOf(entry);
        constexpr double SmallestRest = 1e-6;
        unlisted.high = std::min(unlisted.high, std::max(listed.rest().high, SmallestRest));
    }

    std::vector<Entry>::const_iterator find(const Payload& owner, const Entry& token) const {
        return std::ranges::find_if(entries, [&](const Entry& each) { return sameToken(payload, each, owner, token); });
    }

    std::vector<Entry> likeliest() const {
        const auto logprobOf = [](const Entry& entry) { return entry.logprob.value(); };
        const double best = logprobOf(std::ranges::max(entries, {}, logprobOf));
        std::vector<Entry> leaders;
        std::ranges::copy_if(entries, std::back_inserter(leaders),
                             [&](const Entry& each) { return logprobOf(each) == best; });
        return leaders;
    }
};

void boundKl(const TopList& ours, TopList theirs, Divergence& found) {
    double least = 0;         // Of the tokens that both list.
    double leastOfOthers = 0; // Of those that only one lists.
    double largestMove = 0;
    Range sharedP;
    Range sharedQ;
    Range listedP = ours.listed;
    Range listedQ = theirs.listed;
    const auto noteMove = [&](double more, double less) { largestMove = std::max(largestMove, std::log(more / less)); };
    for (const Entry& entry : ours.entries) {
        const Range p = ours.rounding.probabilityOf(entry);
        const auto same = theirs.find(ours.payload, entry);
        if (same == theirs.entries.end()) {
            found.identical = false;
            leastOfOthers += leastTerm(p, theirs.unlisted);
            listedQ += theirs.unlisted;
            noteMove(p.high, theirs.unlisted.high);
            continue;
        }
        const Range q = theirs.rounding.probabilityOf(*same);
        found.identical = found.identical && entry.logprob == same->logprob;
        least += leastTerm(p, q);
        found.klAtMost += std::max(klTerm(p.low, q.high), klTerm(p.high, q.low));
        found.massCovered += std::exp(entry.logprob.value());
        sharedP += p;
        sharedQ += q;
        noteMove(p.high, q.low);
        noteMove(q.high, p.low);
        // Without ids, two tokens can be spelled alike. Each is matched only once.
        theirs.entries.erase(same);
    }
    for (const Entry& entry : theirs.entries) {
        const Range q = theirs.rounding.probabilityOf(entry);
        leastOfOthers += leastTerm(ours.unlisted, q);
        listedP += ours.unlisted;
        noteMove(q.high, ours.unlisted.high);
    }
    // If the listed probabilities of q sum to 1 or more, the mass of its tail is unknown, and adds nothing.
    const auto leastOfTails = [](Range p, Range q) { return q.rest().high > 0 ? leastTerm(p.rest(), q.rest()) : 0; };
    found.kl = least + std::max(leastOfOthers + leastOfTails(listedP, listedQ), leastOfTails(sharedP, sharedQ));
    constexpr double LargestMoveThatCounts = 30;
    found.klAtMost +=
        sharedP.rest().high * std::max(klTerm(1, std::exp(std::min(largestMove, LargestMoveThatCounts))), 1.0);
    found.klAtMost = found.identical && !ours.rounding.isCoarse() ? 0 : std::max(found.klAtMost, found.kl);
    found.massCovered = std::min(found.massCovered, 1.0);
}

Divergence divergenceAt(const TopList& ours, const TopList& theirs, std::size_t position) {
    const std::vector<Entry> ourBest = ours.likeliest();
    const std::vector<Entry> theirBest = theirs.likeliest();
    const auto same = [&](const Entry& a, const Entry& b) { return sameToken(ours.payload, a, theirs.payload, b); };
    const auto leadsThere = [&](const Entry& a) {
        return std::ranges::any_of(theirBest, [&](const Entry& b) { return same(a, b); });
    };
    const Entry& chosen = ours.payload.chosen(position);
    Divergence found{.position = position, .tied = ourBest.size() > 1 || theirBest.size() > 1};
    // A tie that arises, dissolves or is broken the other way can change the text, so it counts as a change.
    found.sameLikeliest = ourBest.size() == theirBest.size() && std::ranges::all_of(ourBest, leadsThere) &&
                          (!found.tied || same(chosen, theirs.payload.chosen(position)));
    if (const auto there = theirs.find(ours.payload, chosen);
        there != theirs.entries.end() && chosen.logprob.measured())
        found.nllChange = chosen.logprob.value() - there->logprob.value();
    boundKl(ours, theirs, found);
    return found;
}

} // namespace

std::vector<Divergence> divergencesOf(const Payload& reference, const Payload& other) {
    std::vector<Divergence> found;
    if (std::min(reference.grade(), other.grade()) < Grade::Decimals)
        return found;
    const Rounding ofReference(reference);
    const Rounding ofOther(other);
    for (std::size_t position = 0; position < std::min(reference.size(), other.size()); ++position) {
        const TopList ours(reference, ofReference, position);
        const TopList theirs(other, ofOther, position);
        if (!ours.entries.empty() && !theirs.entries.empty())
            found.push_back(divergenceAt(ours, theirs, position));
        if (!sameToken(reference, reference.chosen(position), other, other.chosen(position)))
            break;
    }
    return found;
}

} // namespace neartie
