#pragma once

#include "evidence/comparison.h"
#include "model/recording.h"

#include <map>
#include <optional>
#include <stop_token>
#include <tuple>
#include <vector>

namespace neartie {

/// Two answers of the recording, and the position to look at.
struct Pair {
    AnswerId a{}; ///< The baseline.
    AnswerId b{};
    std::size_t position = 0;
    bool operator==(const Pair&) const = default;
};

/// A pair at its fork, or else at its first differing bit.
Pair pairAt(AnswerId a, AnswerId b, const Comparison& comparison);

/// Orders comparisons by how well they show a difference: a fork above all, and then the largest drift.
std::pair<int, double> clarityOf(const Comparison& comparison);

/// How much of two answers can be compared. Arms that differ in their engine or request share only some evidence, and
/// an answer that is not whole counts only as far as it goes.
CompareOptions optionsBetween(const Recording& recording, AnswerId a, AnswerId b);

/// Whether two answers are to the same request. Its other forms count as the same, and so do a decision request and one
/// of its questions alone.
bool answerSameRequest(const Recording& recording, AnswerId a, AnswerId b);

/// Compares the answers of one recording. Most answers share their payload with others, so it remembers each result.
/// Nearly all of the analysis passes through here, so this is also where a stop ends it, with Cancelled.
class Comparer {
public:
    explicit Comparer(const Recording& recording, std::stop_token stop = {})
        : m_recording(recording), m_stop(std::move(stop)) {}

    const Recording& recording() const { return m_recording; }
    const std::stop_token& stop() const { return m_stop; }

    const Comparison& operator()(const Payload& a, const Payload& b, CompareOptions options = {});
    const Comparison& operator()(AnswerId a, AnswerId b);

    /// The pair that shows a difference best. Of several that are as good, it is the first.
    std::optional<Pair> clearestOf(const std::vector<std::optional<Pair>>& pairs);

private:
    const Recording& m_recording;
    std::stop_token m_stop;
    std::map<std::tuple<const Payload*, const Payload*, Scope, bool>, Comparison> m_known;
};

} // namespace neartie
