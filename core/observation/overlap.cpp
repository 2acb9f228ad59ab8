#include "observation/overlap.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace neartie {
namespace {

// The server's decoding time is laid back from the reply's arrival, which may lag. Trimming absorbs that.
constexpr double TrimmedShare = 0.2;
constexpr double TrimmedUs = 2000;

/// A time during which the answer was surely decoding.
std::optional<std::pair<double, double>> decodingSpan(const Answer& answer) {
    const Timing& timing = answer.timing;
    if (timing.innerBegin && timing.innerEnd)
        return std::pair(*timing.innerBegin, *timing.innerEnd);
    const double length = answer.counts.decodeMs.value_or(0) * 1000;
    const auto end = static_cast<double>(timing.ended);
    const double trim = std::max(length * TrimmedShare, TrimmedUs);
    if (length <= 2 * trim || length > end - static_cast<double>(timing.released) + TrimmedUs)
        return std::nullopt;
    return std::pair(end - length + trim, end - trim);
}

/// These answers arrive together, so only the sum of their times can tell: it exceeds the request's if they overlapped.
std::optional<int> widthWithinOneRequest(const Recording& recording, const Round& round) {
    double sum = 0;
    for (const int id : round.answers) {
        const Answer& answer = recording.answers[id];
        if (!answer.counts.decodeMs || answer.timing.ended <= answer.timing.released)
            return std::nullopt;
        sum += (*answer.counts.decodeMs + answer.counts.promptMs.value_or(0)) * 1000 /
               (static_cast<double>(answer.timing.ended) - static_cast<double>(answer.timing.released));
    }
    return sum > 0.8 ? std::optional(static_cast<int>(std::min<double>(std::ceil(sum - 0.1), round.width)))
                     : std::nullopt;
}

} // namespace

std::optional<int> widthReached(const Recording& recording, const Round& round) {
    if (round.width == 1)
        return 1;
    if (round.step == step::OneRequest)
        return widthWithinOneRequest(recording, round);
    std::vector<std::pair<double, int>> changes;
    for (const int id : round.answers) {
        if (const auto span = decodingSpan(recording.answers[id])) {
            changes.emplace_back(span->first, 1);
            changes.emplace_back(span->second, -1);
        }
    }
    std::ranges::sort(changes);
    int open = 0;
    int most = 0;
    for (const auto& change : changes) {
        open += change.second;
        most = std::max(most, open);
    }
    const bool everySpanKnown = changes.size() == 2 * std::max<std::size_t>(round.answers.size(), round.width);
    return most > 1 || everySpanKnown ? std::optional(most) : std::nullopt;
}

} // namespace neartie
