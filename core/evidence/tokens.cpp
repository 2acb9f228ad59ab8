// Compares generated text. Every token depends on those before it, so nothing is measured past the fork.
#include "evidence/answer_kinds.h"

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// False if the server left entries out, so that its list cannot be walked beside a whole one.
bool spellsItsText(const Payload& payload) {
    std::size_t bytes = 0;
    for (std::size_t position = 0; position < payload.size(); ++position)
        bytes += payload.bytes(payload.chosen(position)).size();
    return bytes >= payload.text().size();
}

/// Walks two answers position by position. `i` is a position of the first, and `j` of the second.
class TokenWalk {
public:
    TokenWalk(const Payload& a, const Payload& b, CompareOptions options)
        : m_a(a), m_b(b), m_options(options), m_shared(options.scope == Scope::Shared),
          m_sameFingerprint(a.fingerprint() == b.fingerprint()),
          m_tokensComparable(!m_shared || (a.hasIds() && b.hasIds()) || (a.hasBytes() && b.hasBytes())) {}

    /// Finds the first differing bit and the fork, and calls `onDrift(position, drift)` wherever there is a drift.
    template <typename OnDrift>
    void run(Comparison& result, OnDrift onDrift) const {
        // Ids on one side and only bytes on the other: equal texts are the one sign that the tokens line up.
        if (m_a.size() == 0 || m_b.size() == 0 || (!m_tokensComparable && m_a.text() != m_b.text()))
            return;
        std::size_t i = 0;
        std::size_t j = 0;
        for (; skipUnlisted(i, j); ++i, ++j) {
            const bool same =
                m_sameFingerprint || !m_tokensComparable || sameToken(m_a, m_a.chosen(i), m_b, m_b.chosen(j));
            if (const auto found = same ? drift(m_a.chosen(i).logprob, m_b.chosen(j).logprob) : driftAtFork(i, j))
                onDrift(i, *found);
            if (!result.firstBit && !m_sameFingerprint && (!same || !sameLogprobs(i, j)))
                result.firstBit = i;
            if (!same) {
                if (m_a.text() != m_b.text() || spellsItsText(m_a) == spellsItsText(m_b))
                    result.fork = i;
                return;
            }
        }
        // If the texts are equal, the shorter list has only lost entries. Some routes never list the last token.
        const bool oneGoesOn = (i < m_a.size() || j < m_b.size()) && !m_options.cut;
        if (oneGoesOn && m_a.text() != m_b.text())
            result.fork = i;
        if (oneGoesOn && (result.fork || !m_shared))
            result.firstBit = result.firstBit.value_or(i);
    }

private:
    /// Steps over tokens that only one shape lists: the parts of a character. False at the end of either.
    bool skipUnlisted(std::size_t& i, std::size_t& j) const {
        const auto silent = [](const Payload& payload, std::size_t position) {
            const Entry& entry = payload.chosen(position);
            return entry.logprob == Logprob::absent() && payload.bytes(entry).empty() && payload.hasBytes();
        };
        while (i < m_a.size() && j < m_b.size()) {
            if (!m_shared || silent(m_a, i) == silent(m_b, j))
                return true;
            ++(silent(m_a, i) ? i : j);
        }
        return false;
    }

    std::optional<double> drift(Logprob a, Logprob b) const {
        const auto value = differenceOf(a, b);
        return value && sameLogprob(a, b) ? 0.0 : value;
    }

    std::optional<double> driftAtFork(std::size_t i, std::size_t j) const {
        const Entry& ofA = m_a.chosen(i);
        const Entry& ofB = m_b.chosen(j);
        return largerDrift(drift(ofA.logprob, lookUp(m_b, j, m_a, ofA)), drift(lookUp(m_a, i, m_b, ofB), ofB.logprob));
    }

    bool sameLogprob(Logprob a, Logprob b) const {
        if (sameNumber(a, b))
            return true;
        // One engine may print in full the logprob that another rounds to six decimals.
        const auto gap = differenceOf(a, b);
        const double halfOfSixthDecimal = 0.5e-6 + std::abs(a.value()) * 0x1p-23;
        return m_shared && gap && m_a.positions().rounded != m_b.positions().rounded &&
               std::abs(*gap) <= halfOfSixthDecimal;
    }

    bool sameLogprobs(std::size_t i, std::size_t j) const {
        if (!sameLogprob(m_a.chosen(i).logprob, m_b.chosen(j).logprob))
            return false;
        // A token without a logprob, such as a drafted one, has no top-k either.
        if (m_shared || m_a.chosen(i).logprob.missing() || m_b.chosen(j).logprob.missing())
            return sameSharedTop(i, j);
        return std::ranges::equal(m_a.top(i), m_b.top(j), [&](const Entry& ofA, const Entry& ofB) {
            return ofA.logprob == ofB.logprob && sameToken(m_a, ofA, m_b, ofB);
        });
    }

    /// Compares rank by rank, as far as both lists go. Tied tokens may come in any order, and the last of a list may
    /// tie with a token that did not fit into it.
    bool sameSharedTop(std::size_t i, std::size_t j) const {
        const auto ranked = [](std::span<const Entry> top) {
            std::vector<Entry> entries(top.begin(), top.end());
            std::ranges::stable_sort(entries, std::greater(), [](const Entry& entry) {
                return entry.logprob.measured() ? entry.logprob.value() : -HUGE_VAL;
            });
            return entries;
        };
        const std::vector<Entry> ofA = ranked(m_a.top(i));
        const std::vector<Entry> ofB = ranked(m_b.top(j));
        const std::size_t ranks = std::min(ofA.size(), ofB.size());
        for (std::size_t rank = 0; rank < ranks; ++rank) {
            if (!sameLogprob(ofA[rank].logprob, ofB[rank].logprob))
                return false;
            const bool identified = ofA[rank].id != NoId && ofB[rank].id != NoId;
            const bool mayTie = ofA[rank].logprob == ofA[ranks - 1].logprob;
            const Logprob inB = lookUp(m_b, j, m_a, ofA[rank]);
            if (identified && !mayTie && (inB == Logprob::absent() || !sameLogprob(ofA[rank].logprob, inB)))
                return false;
        }
        return true;
    }

    const Payload& m_a;
    const Payload& m_b;
    CompareOptions m_options;
    bool m_shared;
    bool m_sameFingerprint;
    bool m_tokensComparable;
};

struct ForkMargin {
    std::optional<double> size;
    bool isBound = false;
};

/// How much likelier `own` rated its token than the one that `other` chose.
ForkMargin marginOver(const Payload& own, const Payload& other, std::size_t position) {
    if (position >= own.size() || position >= other.size() || !own.chosen(position).logprob.measured())
        return {};
    const double chosen = own.chosen(position).logprob.value();
    if (const Logprob rival = lookUp(own, position, other, other.chosen(position)); rival.measured())
        return {chosen - rival.value()};
    double lowest = chosen;
    for (const Entry& entry : own.top(position))
        if (entry.logprob.measured())
            lowest = std::min(lowest, entry.logprob.value());
    return own.top(position).size() < 2 ? ForkMargin{} : ForkMargin{chosen - lowest, true};
}

} // namespace

Comparison compareAs(const Tokens&, const Payload& a, const Payload& b, CompareOptions options) {
    Comparison result;
    TokenWalk(a, b, options).run(result, [&](std::size_t, double drift) { addDrift(result, drift); });
    result.firstChar = firstDifferingCharacter(a.text(), b.text(), options.cut);
    const bool bothEnded = !options.cut && !a.ending().empty() && !b.ending().empty();
    return withRelation(result, a, b, options, (options.strict() || bothEnded) && a.ending() != b.ending());
}

Drifts driftsAs(const Tokens&, const Payload& a, const Payload& b) {
    Drifts drifts(a.size());
    Comparison result;
    TokenWalk(a, b, {Scope::Shared}).run(result, [&](std::size_t position, double drift) { drifts[position] = drift; });
    drifts.resize(std::min({a.size(), b.size(), result.fork ? *result.fork + 1 : a.size()}));
    return drifts;
}

ForkJudgement judgeForkAs(const Tokens&, const Payload& a, const Payload& b, std::size_t position,
                          const ForkContext& context) {
    const ForkMargin ofA = marginOver(a, b, position);
    const ForkMargin ofB = marginOver(b, a, position);
    const ForkJudgement fork{.kind = ForkKind::Sampled,
                             .reason = ForkReason::Sampled,
                             .position = position,
                             .marginA = ofA.size,
                             .marginB = ofB.size,
                             .marginAIsBound = ofA.isBound,
                             .marginBIsBound = ofB.isBound,
                             .topK = position < a.size() ? a.top(position).size() : 0,
                             .driftBefore = topDriftBefore(a, b, position)};
    return context.sampled ? fork : weighed(fork, context, gridStep(a).value_or(0));
}

} // namespace neartie
