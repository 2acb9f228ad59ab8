// Compares a decision server's answers. Questions do not depend on each other, so they are matched by their labels,
// and the comparison goes on past a changed choice.
#include "evidence/answer_kinds.h"

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// The largest move in the probability of any option of a question, which is position `i` of `a` and `j` of `b`.
std::optional<double> largestMove(const Payload& a, std::size_t i, const Payload& b, std::size_t j) {
    std::optional<double> largest;
    for (const Entry& option : a.top(i))
        largest = largerDrift(largest, differenceOf(option.logprob, lookUp(b, j, a, option)));
    return largest;
}

bool sameOptions(const Payload& a, std::size_t i, const Payload& b, std::size_t j, Scope scope) {
    return a.top(i).size() == b.top(j).size() && std::ranges::all_of(a.top(i), [&](const Entry& option) {
               const Logprob other = lookUp(b, j, a, option);
               return other != Logprob::absent() && sameNumber(option.logprob, other, scope);
           });
}

} // namespace

Comparison compareAs(const Choices&, const Payload& a, const Payload& b, CompareOptions options) {
    Comparison result;
    for (std::size_t i = 0; i < a.size() && b.size() > 0; ++i) {
        const std::optional<std::size_t> j = b.positionOf(a.label(i));
        if (!j && options.scope == Scope::Shared)
            continue;
        const bool same = j && sameToken(a, a.chosen(i), b, b.chosen(*j));
        if (const auto move = j ? largestMove(a, i, b, *j) : std::nullopt)
            addDrift(result, *move);
        if (!result.firstBit && (!same || !sameOptions(a, i, b, *j, options.scope)))
            result.firstBit = i;
        if (!result.fork && !same)
            result.fork = i;
    }
    // The text lists every choice, so it would differ merely because one request had more questions.
    if (result.positionsCompared == 0 || result.fork)
        result.firstChar = firstDifferingCharacter(a.text(), b.text(), options.cut);
    return withRelation(result, a, b, options, false);
}

Drifts driftsAs(const Choices&, const Payload& a, const Payload& b) {
    Drifts moves(a.size());
    for (std::size_t i = 0; i < a.size(); ++i)
        if (const std::optional<std::size_t> j = b.positionOf(a.label(i)))
            moves[i] = largestMove(a, i, b, *j);
    return moves;
}

/// A changed choice is set against how far the other questions moved.
ForkJudgement judgeForkAs(const Choices& choices, const Payload& a, const Payload& b, std::size_t position,
                          const ForkContext& context) {
    const std::optional<std::size_t> inB = b.positionOf(a.label(position));
    ForkJudgement fork{
        .position = position, .marginA = a.margin(position), .marginB = inB ? b.margin(*inB) : std::nullopt};
    const Drifts moves = driftsAs(choices, a, b);
    for (std::size_t other = 0; other < moves.size(); ++other)
        if (other != position && moves[other])
            fork.driftBefore = std::max(fork.driftBefore.value_or(0), std::abs(*moves[other]));
    return weighed(fork, context, 0);
}

} // namespace neartie
