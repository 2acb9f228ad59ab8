#include "observation/comparer.h"

#include "base/clock.h"

#include <algorithm>

namespace neartie {
namespace {

bool onlyOneHasOtherItems(const Recording& recording, AnswerId a, AnswerId b) {
    return recording.roundOf(a).hasOtherItems() != recording.roundOf(b).hasOtherItems();
}

/// Whether `limited` is shorter only because it reached its limit on tokens. An answer that ends by itself where the
/// other goes on is a different answer.
bool ranOutFirst(const Payload& limited, const Payload& other) {
    return limited.ending() == "length" && limited.text().size() <= other.text().size();
}

bool answerOtherQuestions(const Payload& one, const Payload& other) {
    for (std::size_t position = 0; position < one.labels().size(); ++position)
        if (!other.positionOf(one.label(position)))
            return true;
    return one.labels().size() != other.labels().size();
}

/// Saved replies do not say what was asked, so one may have had a lower limit, or fewer questions, than the other.
bool oneSavedReplyHoldsLess(const Payload& one, const Payload& other) {
    const bool sameCount = one.size() > 0 && one.size() == other.size();
    return answerOtherQuestions(one, other) || (!sameCount && one.text().size() != other.text().size() &&
                                                (ranOutFirst(one, other) || ranOutFirst(other, one)));
}

} // namespace

Pair pairAt(AnswerId a, AnswerId b, const Comparison& comparison) {
    return {a, b, comparison.fork.value_or(comparison.firstBit.value_or(0))};
}

std::pair<int, double> clarityOf(const Comparison& comparison) {
    // A fork is easiest to read with some agreement before it.
    const int kind = comparison.fork > 0U   ? 4
                     : comparison.fork      ? 3
                     : comparison.firstChar ? 2
                     : comparison.differs() ? 1
                                            : 0;
    return {kind, comparison.maxDrift.value_or(0)};
}

CompareOptions optionsBetween(const Recording& recording, AnswerId a, AnswerId b) {
    const Start& first = recording.startOf(a);
    const Start& second = recording.startOf(b);
    const auto mayBeCut = [&](AnswerId id) {
        return !recording.answers[id].whole() || recording.roundOf(id).probe == probe::Limit;
    };
    const bool cut = mayBeCut(a) || mayBeCut(b);
    if (recording.roundOf(a).hasOtherForm() != recording.roundOf(b).hasOtherForm())
        return {Scope::Text, cut};
    if (first.arm == second.arm)
        return {onlyOneHasOtherItems(recording, a, b) ? Scope::Shared : Scope::Everything, cut};
    if (recording.saved)
        return {first.engine == second.engine ? Scope::Everything : Scope::Shared,
                cut || oneSavedReplyHoldsLess(recording.payloadOf(a), recording.payloadOf(b))};

    RequestSettings ofFirst = recording.study.requestFor(recording.armOf(a));
    const RequestSettings ofSecond = recording.study.requestFor(recording.armOf(b));
    ofFirst.timeoutSeconds = ofSecond.timeoutSeconds;
    const auto [tighter, looser] = ofFirst.maxTokens < ofSecond.maxTokens ? std::pair(a, b) : std::pair(b, a);
    return {.scope = ofFirst == ofSecond && first.engine == second.engine ? Scope::Everything : Scope::Shared,
            .cut = cut || (ofFirst.maxTokens != ofSecond.maxTokens &&
                           ranOutFirst(recording.payloadOf(tighter), recording.payloadOf(looser)))};
}

bool answerSameRequest(const Recording& recording, AnswerId a, AnswerId b) {
    const auto isInSomeForm = [&](AnswerId id) {
        return recording.answers[id].variant.empty() || recording.roundOf(id).hasOtherForm() ||
               recording.roundOf(id).probe == probe::Limit;
    };
    return recording.answers[a].prompt == recording.answers[b].prompt &&
           (recording.answers[a].variant == recording.answers[b].variant || (isInSomeForm(a) && isInSomeForm(b)) ||
            onlyOneHasOtherItems(recording, a, b));
}

const Comparison& Comparer::operator()(const Payload& a, const Payload& b, CompareOptions options) {
    throwIfStopped(m_stop);
    const auto [known, added] = m_known.try_emplace({&a, &b, options.scope, options.cut});
    if (added)
        known->second = compare(a, b, options);
    return known->second;
}

const Comparison& Comparer::operator()(AnswerId a, AnswerId b) {
    return (*this)(m_recording.payloadOf(a), m_recording.payloadOf(b), optionsBetween(m_recording, a, b));
}

std::optional<Pair> Comparer::clearestOf(const std::vector<std::optional<Pair>>& pairs) {
    const auto clarity = [this](const std::optional<Pair>& pair) {
        return pair ? clarityOf((*this)(pair->a, pair->b)) : std::pair(-1, 0.0);
    };
    return pairs.empty() ? std::nullopt : *std::ranges::max_element(pairs, {}, clarity);
}

} // namespace neartie
