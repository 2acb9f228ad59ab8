#include "evidence/comparison.h"

#include "base/text.h"

#include <algorithm>
#include <array>

namespace neartie {
namespace {

std::optional<double> difference(Logprob a, Logprob b) {
    return a.measured() && b.measured() ? std::optional(b.value() - a.value()) : std::nullopt;
}

std::optional<double> larger(std::optional<double> one, std::optional<double> other) {
    return !one || (other && std::abs(*other) > std::abs(*one)) ? other : one;
}

bool hasBytes(const Payload& payload) {
    return !payload.columns().pieces.empty();
}

/// False if the server left entries out, so that its list cannot be walked beside a whole one.
bool spellsItsText(const Payload& payload) {
    std::size_t bytes = 0;
    for (std::size_t position = 0; position < payload.size(); ++position)
        bytes += payload.bytes(payload.chosen(position)).size();
    return bytes >= payload.text().size();
}

/// Compares two payloads position by position.
class Walk {
public:
    Walk(const Payload& a, const Payload& b, CompareOptions options)
        : m_a(a), m_b(b), m_shared(options.scope == Scope::Shared), m_cut(options.cut),
          m_twins(a.fingerprint() == b.fingerprint()),
          m_named(!m_shared || (a.hasIds() && b.hasIds()) || (hasBytes(a) && hasBytes(b))) {}

    /// Calls `onDrift(position, drift)` wherever there is one.
    template <typename OnDrift>
    void run(Comparison& result, OnDrift onDrift) const {
        // Ids on one side and only bytes on the other: equal texts are the one sign that the tokens line up.
        if (m_a.size() == 0 || m_b.size() == 0 || (!m_named && m_a.text() != m_b.text()))
            return;
        if (m_a.kind() == Payload::Kind::Distributions)
            return runByQuestion(result, onDrift);
        std::size_t i = 0;
        std::size_t j = 0;
        for (; skipUnlisted(i, j); ++i, ++j) {
            const bool same = m_twins || !m_named || sameToken(m_a, m_a.chosen(i), m_b, m_b.chosen(j));
            if (const auto drift = same ? driftOfChosen(i, j) : driftAtFork(i, j))
                onDrift(i, *drift);
            if (!result.firstBit && !m_twins && (!same || !sameNumbers(i, j)))
                result.firstBit = i;
            if (!same) {
                if (m_a.text() != m_b.text() || spellsItsText(m_a) == spellsItsText(m_b))
                    result.fork = i;
                return;
            }
        }
        // With one text, a shorter list has only lost entries. Routes differ even in whether they list the last token.
        const bool oneGoesOn = i < m_a.size() || j < m_b.size();
        if (oneGoesOn && !m_cut && m_a.text() != m_b.text())
            result.fork = i;
        if (oneGoesOn && !m_cut && (result.fork || !m_shared))
            result.firstBit = result.firstBit.value_or(i);
    }

private:
    /// Questions do not depend on each other, so a changed choice ends nothing.
    template <typename OnDrift>
    void runByQuestion(Comparison& result, OnDrift onDrift) const {
        for (std::size_t i = 0; i < m_a.size(); ++i) {
            const std::optional<std::size_t> j = m_b.positionOf(m_a.label(i));
            if (!j && m_shared)
                continue;
            const bool same = j && sameToken(m_a, m_a.chosen(i), m_b, m_b.chosen(*j));
            if (const auto move = j ? largestMove(i, *j) : std::nullopt)
                onDrift(i, *move);
            if (!result.firstBit && (!same || !sameOptions(i, *j)))
                result.firstBit = i;
            if (!result.fork && !same)
                result.fork = i;
        }
    }

    bool sameOptions(std::size_t i, std::size_t j) const {
        return m_a.top(i).size() == m_b.top(j).size() && std::ranges::all_of(m_a.top(i), [&](const Entry& option) {
                   const Logprob other = lookUp(m_b, j, m_a, option);
                   return other != Logprob::absent() && sameNumber(option.logprob, other);
               });
    }

    /// Steps over tokens that only one shape lists: the parts of a character. False at the end of either.
    bool skipUnlisted(std::size_t& i, std::size_t& j) const {
        const auto silent = [](const Payload& payload, std::size_t position) {
            const Entry& entry = payload.chosen(position);
            return entry.logprob == Logprob::absent() && payload.bytes(entry).empty() && hasBytes(payload);
        };
        while (i < m_a.size() && j < m_b.size()) {
            if (!m_shared || silent(m_a, i) == silent(m_b, j))
                return true;
            ++(silent(m_a, i) ? i : j);
        }
        return false;
    }

    std::optional<double> drift(Logprob a, Logprob b) const {
        const auto value = difference(a, b);
        return value && sameNumber(a, b) ? 0.0 : value;
    }

    std::optional<double> driftOfChosen(std::size_t i, std::size_t j) const {
        return drift(m_a.chosen(i).logprob, m_b.chosen(j).logprob);
    }

    std::optional<double> driftAtFork(std::size_t i, std::size_t j) const {
        const Entry& ofA = m_a.chosen(i);
        const Entry& ofB = m_b.chosen(j);
        return larger(drift(ofA.logprob, lookUp(m_b, j, m_a, ofA)), drift(lookUp(m_a, i, m_b, ofB), ofB.logprob));
    }

    std::optional<double> largestMove(std::size_t i, std::size_t j) const {
        std::optional<double> largest;
        for (const Entry& option : m_a.top(i))
            largest = larger(largest, drift(option.logprob, lookUp(m_b, j, m_a, option)));
        return largest;
    }

    bool sameNumber(Logprob a, Logprob b) const {
        if (a == b || !m_shared)
            return a == b;
        const auto missing = [](Logprob each) { return each == Logprob::absent() || each == Logprob::placeholder(); };
        if (missing(a) || missing(b))
            return true;
        const auto gap = difference(a, b);
        const double halfOfSixthDecimal = 0.5e-6 + std::abs(a.value()) * 0x1p-23;
        // Two engines can print one logprob to other lengths. A short probability is just a round number.
        return gap && m_a.kind() == Payload::Kind::Tokens && m_a.columns().rounded != m_b.columns().rounded &&
               std::abs(*gap) <= halfOfSixthDecimal;
    }

    bool sameNumbers(std::size_t i, std::size_t j) const {
        if (!sameNumber(m_a.chosen(i).logprob, m_b.chosen(j).logprob))
            return false;
        if (m_shared)
            return sameSharedTop(i, j);
        return std::ranges::equal(m_a.top(i), m_b.top(j), [&](const Entry& ofA, const Entry& ofB) {
            return ofA.logprob == ofB.logprob && sameToken(m_a, ofA, m_b, ofB);
        });
    }

    /// Rank by rank, as far as both lists go. Tied tokens may come in any order, and the last may tie with one unseen.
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
            if (!sameNumber(ofA[rank].logprob, ofB[rank].logprob))
                return false;
            const bool identified = ofA[rank].id != NoId && ofB[rank].id != NoId;
            const bool mayTie = ofA[rank].logprob == ofA[ranks - 1].logprob;
            const Logprob inB = lookUp(m_b, j, m_a, ofA[rank]);
            if (identified && !mayTie && (inB == Logprob::absent() || !sameNumber(ofA[rank].logprob, inB)))
                return false;
        }
        return true;
    }

    const Payload& m_a;
    const Payload& m_b;
    bool m_shared;
    bool m_cut;
    bool m_twins;
    bool m_named; ///< Tokens of the two can be told equal.
};

std::optional<std::size_t> firstDifferingCharacter(std::string_view a, std::string_view b, bool cut) {
    const auto [inA, inB] = std::ranges::mismatch(a, b);
    if (cut ? inA == a.end() || inB == b.end() : inA == a.end() && inB == b.end())
        return std::nullopt;
    auto end = static_cast<std::size_t>(inA - a.begin());
    while (end > 0 && end < a.size() && (static_cast<unsigned char>(a[end]) & 0xC0U) == 0x80)
        --end;
    return characterCount(a.substr(0, end));
}

Relation relationOf(const Payload& a, const Payload& b, const Comparison& marks, CompareOptions options) {
    const bool strict = options.scope == Scope::Everything && !options.cut;
    if (marks.fork)
        return Relation::TokensDiffer;
    const bool bothEnded = !options.cut && !a.ending().empty() && !b.ending().empty();
    if (marks.firstChar || (a.kind() == Payload::Kind::Tokens && (strict || bothEnded) && a.ending() != b.ending()))
        return Relation::TextDiffers;
    if (marks.firstBit || (strict && a.fingerprint() != b.fingerprint()))
        return Relation::LogprobsDiffer;
    return options.cut ? Relation::CutShort : Relation::Identical;
}

} // namespace

std::string_view nameOf(Relation relation) {
    constexpr std::array<std::string_view, 5> names{"identical", "logprobs-differ", "tokens-differ", "text-differs",
                                                    "cut-short"};
    return names.at(static_cast<std::size_t>(relation));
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

Comparison compare(const Payload& a, const Payload& b, CompareOptions options) {
    Comparison result;
    result.evidence = std::min(a.grade(), b.grade());
    double sum = 0;
    double largest = 0;
    Walk(a, b, options).run(result, [&](std::size_t, double drift) {
        ++result.positionsCompared;
        sum += std::abs(drift);
        largest = std::max(largest, std::abs(drift));
    });
    if (result.positionsCompared > 0) {
        result.maxDrift = largest;
        result.meanDrift = sum / static_cast<double>(result.positionsCompared);
    }
    // The text of decisions lists their choices, and two requests may share only some questions.
    const bool byQuestion = a.kind() == Payload::Kind::Distributions && result.positionsCompared > 0;
    if (!byQuestion || result.fork)
        result.firstChar = firstDifferingCharacter(a.text(), b.text(), options.cut);
    result.relation = relationOf(a, b, result, options);
    if (result.relation == Relation::LogprobsDiffer && !result.firstBit)
        result.firstBit = 0; // One of the two came without tokens.
    return result;
}

std::vector<std::optional<double>> driftByPosition(const Payload& a, const Payload& b) {
    std::vector<std::optional<double>> drifts(a.size());
    Comparison marks;
    Walk(a, b, {Scope::Shared}).run(marks, [&](std::size_t position, double drift) { drifts[position] = drift; });

    if (a.kind() == Payload::Kind::Tokens)
        drifts.resize(std::min({a.size(), b.size(), marks.fork ? *marks.fork + 1 : a.size()}));
    return drifts;
}

} // namespace neartie
