#include "evidence/comparison.h"

#include "base/text.h"
#include "evidence/answer_kinds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <variant>

namespace neartie {

std::string_view nameOf(Relation relation) {
    constexpr std::array names{"identical",    "logprobs-differ", "tokens-differ",
                               "text-differs", "cut-short",       "experts-differ"};
    return names.at(static_cast<std::size_t>(relation));
}

AnswerChange Comparison::change() const {
    if (!differs())
        return AnswerChange::None;
    if (firstChar)
        return AnswerChange::Result;
    if (fork)
        return AnswerChange::Tokens;
    if (firstBit)
        return AnswerChange::Numbers;
    return relation == Relation::ExpertsDiffer ? AnswerChange::Experts : AnswerChange::Ending;
}

Comparison compare(const Payload& a, const Payload& b, CompareOptions options) {
    if (options.scope == Scope::Text) {
        const std::optional<std::size_t> firstChar = firstDifferingCharacter(a.text(), b.text(), options.cut);
        return {.relation = firstChar     ? Relation::TextDiffers
                            : options.cut ? Relation::CutShort
                                          : Relation::Identical,
                .firstChar = firstChar};
    }
    return std::visit([&](const auto& content) { return compareAs(content, a, b, options); }, a.content());
}

Drifts driftByPosition(const Payload& a, const Payload& b) {
    return std::visit([&](const auto& content) { return driftsAs(content, a, b); }, a.content());
}

bool sameToken(const Payload& a, const Entry& ofA, const Payload& b, const Entry& ofB) {
    return ofA.id != NoId && ofB.id != NoId ? ofA.id == ofB.id : a.bytes(ofA) == b.bytes(ofB);
}

Logprob lookUp(const Payload& payload, std::size_t position, const Payload& owner, const Entry& token) {
    const Entry* found = nullptr;
    for (const Entry& entry : payload.top(position)) {
        if (!sameToken(payload, entry, owner, token))
            continue;
        // Without ids, different tokens can have one spelling, and then neither is known to be the one.
        if (found != nullptr && found->logprob != entry.logprob)
            return Logprob::absent();
        found = &entry;
    }
    if (found == nullptr && sameToken(payload, payload.chosen(position), owner, token))
        found = &payload.chosen(position);
    return found != nullptr ? found->logprob : Logprob::absent();
}

std::optional<double> differenceOf(Logprob a, Logprob b) {
    return a.measured() && b.measured() ? std::optional(b.value() - a.value()) : std::nullopt;
}

std::optional<double> largerDrift(std::optional<double> one, std::optional<double> other) {
    return !one || (other && std::abs(*other) > std::abs(*one)) ? other : one;
}

bool sameNumber(Logprob a, Logprob b) {
    return a == b || a.missing() || b.missing();
}

void addDrift(Comparison& comparison, double drift) {
    const double mean = comparison.meanDrift.value_or(0);
    comparison.meanDrift = mean + (std::abs(drift) - mean) / static_cast<double>(++comparison.positionsCompared);
    comparison.maxDrift = std::max(comparison.maxDrift.value_or(0), std::abs(drift));
}

std::optional<std::size_t> firstDifferingCharacter(std::string_view a, std::string_view b, bool cut) {
    const auto [inA, inB] = std::ranges::mismatch(a, b);
    if (cut ? inA == a.end() || inB == b.end() : inA == a.end() && inB == b.end())
        return std::nullopt;
    return characterCount(a.substr(0, characterStart(a, inA - a.begin())));
}

Comparison withRelation(Comparison comparison, const Payload& a, const Payload& b, CompareOptions options,
                        bool endingsDiffer) {
    comparison.evidence = std::min(a.grade(), b.grade());
    if (comparison.fork) {
        comparison.relation = Relation::TokensDiffer;
    } else if (comparison.firstChar || endingsDiffer) {
        comparison.relation = Relation::TextDiffers;
    } else if (!comparison.firstBit && !options.cut && a.experts().hash != b.experts().hash &&
               !a.experts().hash.empty() && !b.experts().hash.empty()) {
        comparison.relation = Relation::ExpertsDiffer;
    } else if (comparison.firstBit || (options.strict() && a.experts().hash == b.experts().hash &&
                                       a.fingerprint() != b.fingerprint() && !a.hasGaps() && !b.hasGaps())) {
        comparison.relation = Relation::LogprobsDiffer;
        // Fingerprints can differ at no one position, as when a decision server's derived score moves.
        comparison.firstBit = comparison.firstBit.value_or(0);
    } else {
        comparison.relation = options.cut ? Relation::CutShort : Relation::Identical;
    }
    return comparison;
}

} // namespace neartie
