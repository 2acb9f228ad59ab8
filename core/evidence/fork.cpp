#include "evidence/fork.h"

#include "evidence/answer_kinds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace neartie {
namespace {

// Two tokens that each drift by d move their gap by 2d, and the drift seen so far is only a sample of d.
constexpr double DriftsThatRoundingSpans = 4;
constexpr double DriftsBeyondRounding = 32;
// ln 10: the answer rated its own token at least ten times likelier than the one that replaced it.
constexpr double ConfidentMargin = 2.302585;
constexpr double GridTolerance = 2e-5;

std::pair<ForkKind, ForkReason> classify(const ForkJudgement& fork, double step) {
    const double a = fork.marginA.value_or(0);
    const double b = fork.marginB.value_or(0);
    const double drift = fork.referenceDrift;
    const bool exact = fork.marginA && fork.marginB && !fork.marginAIsBound && !fork.marginBIsBound;

    if (!fork.marginA && !fork.marginB)
        return {ForkKind::Unknown, ForkReason::NoTopK};
    if (std::min(a, b) < -GridTolerance)
        return {ForkKind::Unknown, ForkReason::NotLikeliest};
    if (std::max(a, b) >= ConfidentMargin)
        return {ForkKind::Suspicious, ForkReason::ConfidentTokenReplaced};
    if (exact && std::max(a, b) <= step + (step > 0 ? GridTolerance : 0))
        return {ForkKind::NearTie, step > 0 ? ForkReason::WithinGridStep : ForkReason::ExactTie};
    if (exact && a + b <= DriftsThatRoundingSpans * drift)
        return {ForkKind::NearTie, ForkReason::WithinDrift};
    if (drift > 0 && a + b > DriftsBeyondRounding * std::max(drift, step))
        return {ForkKind::Suspicious, ForkReason::FarBeyondDrift};
    if (!exact)
        return {ForkKind::Unknown, ForkReason::OutsideTopK};
    return {ForkKind::Unknown, drift > 0 ? ForkReason::SomewhatBeyondDrift : ForkReason::NoDrift};
}

} // namespace

std::string_view nameOf(ForkKind kind) {
    constexpr std::array<std::string_view, 4> names{"near-tie", "suspicious", "sampled", "unknown"};
    return names.at(static_cast<std::size_t>(kind));
}

std::optional<double> topDriftBefore(const Payload& a, const Payload& b, std::size_t end) {
    std::optional<double> largest;
    const auto see = [&](Logprob ofA, Logprob ofB) {
        if (ofA.measured() && ofB.measured())
            largest = std::max(largest.value_or(0), std::abs(ofA.value() - ofB.value()));
    };
    for (std::size_t position = 0;
         position < std::min({end, a.size(), b.size()}) && a.label(position) == b.label(position); ++position) {
        see(a.chosen(position).logprob, b.chosen(position).logprob);
        for (const Entry& entry : a.top(position))
            see(entry.logprob, lookUp(b, position, a, entry));
    }
    return largest;
}

std::optional<ForkJudgement> judgeFork(const Payload& a, const Payload& b, const ForkContext& context) {
    const std::optional<std::size_t> position = compare(a, b, {Scope::Shared}).fork;
    if (!position)
        return std::nullopt;
    return std::visit([&](const auto& content) { return judgeForkAs(content, a, b, *position, context); }, a.content());
}

ForkJudgement weighed(ForkJudgement fork, const ForkContext& context, double step) {
    fork.referenceDrift = std::max(fork.driftBefore.value_or(0), context.controlDrift.value_or(0));
    std::tie(fork.kind, fork.reason) = classify(fork, step);
    return fork;
}

std::optional<double> gridStep(const Payload& payload) {
    if (payload.kind() != AnswerKind::Tokens)
        return std::nullopt;
    std::vector<double> gaps;
    for (std::size_t position = 0; position < std::min<std::size_t>(payload.size(), 512); ++position) {
        const std::span<const Entry> top = payload.top(position);
        for (std::size_t rank = 1; rank < std::min<std::size_t>(top.size(), 3); ++rank)
            if (top[0].logprob.measured() && top[rank].logprob.measured())
                gaps.push_back(std::abs(top[0].logprob.value() - top[rank].logprob.value()));
    }
    for (int exponent = -1; exponent >= -8 && gaps.size() >= 8; --exponent) {
        const double step = std::ldexp(1.0, exponent);
        std::size_t onGrid = 0;
        std::set<double> multiples;
        for (const double gap : gaps) {
            if (std::abs(std::remainder(gap, step)) <= GridTolerance) {
                ++onGrid;
                multiples.insert(std::round(gap / step));
            }
        }
        // Small logits have finer steps than the rest, so not every gap is on the grid.
        if (onGrid * 4 >= gaps.size() * 3 && multiples.size() >= 4)
            return step;
    }
    return std::nullopt;
}

} // namespace neartie
