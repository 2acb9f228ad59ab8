#include "evidence/fork.h"

#include "base/text.h"

#include <fmt/format.h>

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

struct Gap {
    std::optional<double> size;
    bool isBound = false;
};

Gap gapTo(const Payload& own, const Payload& other, std::size_t position) {
    if (position >= own.size() || position >= other.size() || !own.chosen(position).logprob.measured())
        return {};
    const double chosen = own.chosen(position).logprob.value();
    if (const Logprob rival = lookUp(own, position, other, other.chosen(position)); rival.measured())
        return {chosen - rival.value()};
    double lowest = chosen;
    for (const Entry& entry : own.top(position))
        if (entry.logprob.measured())
            lowest = std::min(lowest, entry.logprob.value());
    return own.top(position).size() < 2 ? Gap{} : Gap{chosen - lowest, true};
}

std::pair<ForkKind, std::string> weigh(const ForkJudgement& fork, double drift, double step) {
    const double a = fork.marginA.value_or(0);
    const double b = fork.marginB.value_or(0);
    const bool exact = fork.marginA && fork.marginB && !fork.marginAIsBound && !fork.marginBIsBound;
    const std::string seen = drift > 0 ? "a top-k drift of " + figure(drift) : "no drift to compare";
    if (!fork.marginA && !fork.marginB)
        return {ForkKind::Unknown, "There are no top-k logprobs at the fork to take margins from."};
    if (std::min(a, b) < -GridTolerance)
        return {ForkKind::Unknown, "An answer did not choose its likeliest token: a sampler or penalty is active."};
    if (std::max(a, b) >= ConfidentMargin)
        return {ForkKind::Suspicious,
                fmt::format("A confident token was replaced: a margin of {}, with {}.", figure(std::max(a, b)), seen)};
    if (exact && std::max(a, b) <= step + (step > 0 ? GridTolerance : 0))
        return {ForkKind::NearTie,
                step > 0 ? "The two tokens tie within one step of the logprobs' grid." : "The two tokens tie exactly."};
    if (exact && a + b <= DriftsThatRoundingSpans * drift)
        return {ForkKind::NearTie, fmt::format("Margins this small are consistent with rounding, given {}.", seen)};
    if (drift > 0 && a + b > DriftsBeyondRounding * std::max(drift, step))
        return {ForkKind::Suspicious, fmt::format("The margins are far more than {} could close.", seen)};
    if (!exact)
        return {ForkKind::Unknown, "One answer's token is outside the other's top-k. Raise top_logprobs to see it."};
    return {ForkKind::Unknown, drift > 0 ? fmt::format("The margins are somewhat more than {} explains.", seen)
                                         : "There is no drift to set the margins against."};
}

/// A changed choice. Its margins are probabilities, and are set against the moves of the other questions.
ForkJudgement judgeChoice(const Payload& a, const Payload& b, std::size_t position, const ForkContext& context) {
    const std::optional<std::size_t> inB = b.positionOf(a.label(position));
    ForkJudgement fork{
        .position = position, .marginA = a.margin(position), .marginB = inB ? b.margin(*inB) : std::nullopt};
    const std::vector<std::optional<double>> moves = driftByPosition(a, b);
    for (std::size_t other = 0; other < moves.size(); ++other)
        if (other != position && moves[other])
            fork.driftBefore = std::max(fork.driftBefore.value_or(0), std::abs(*moves[other]));
    std::tie(fork.kind, fork.reason) =
        weigh(fork, std::max(fork.driftBefore.value_or(0), context.controlDrift.value_or(0)), 0);
    fork.reason = replaceAll(replaceAll(fork.reason, "top-k drift", "move in probability"), "token", "option");
    return fork;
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
    if (a.kind() == Payload::Kind::Distributions)
        return judgeChoice(a, b, *position, context);
    const Gap ofA = gapTo(a, b, *position);
    const Gap ofB = gapTo(b, a, *position);
    ForkJudgement fork{.position = *position,
                       .marginA = ofA.size,
                       .marginB = ofB.size,
                       .marginAIsBound = ofA.isBound,
                       .marginBIsBound = ofB.isBound,
                       .driftBefore = topDriftBefore(a, b, *position)};
    if (context.sampled) {
        fork.kind = ForkKind::Sampled;
        fork.reason = "The temperature is above 0, so any drift can change which token is drawn.";
        return fork;
    }
    const double drift = std::max(fork.driftBefore.value_or(0), context.controlDrift.value_or(0));
    std::tie(fork.kind, fork.reason) = weigh(fork, drift, gridStep(a).value_or(0));
    if (drift > fork.driftBefore.value_or(0) && contains(fork.reason, "drift of"))
        fork.reason += " That is the most that the first arm drifted anywhere.";
    return fork;
}

std::optional<double> gridStep(const Payload& payload) {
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
