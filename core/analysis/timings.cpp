#include "analysis/timings.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace neartie {
namespace {

std::optional<Spread> spreadOf(std::vector<double> values) {
    if (values.empty())
        return std::nullopt;
    std::ranges::sort(values);
    const auto at = [&](double share) {
        const double place = share * static_cast<double>(values.size() - 1);
        return std::lerp(values[static_cast<std::size_t>(place)], values[static_cast<std::size_t>(std::ceil(place))],
                         place - std::floor(place));
    };
    return Spread{at(0.5), at(0.25), at(0.75), values.size()};
}

double tokensIn(const Answer& answer) {
    return static_cast<double>(answer.counts.generatedTokens.value_or(answer.payload->size()));
}

double millisecondsBetween(std::int64_t fromUs, std::int64_t toUs) {
    return (static_cast<double>(toUs) - static_cast<double>(fromUs)) / 1000;
}

} // namespace

ArmTimings timingsOf(const ArmEvidence& evidence) {
    std::vector<double> firstTokens;
    std::vector<double> rates;
    for (const AnswerId id : filtered(evidence.solos(), [&](AnswerId each) { return evidence.answer(each).whole(); })) {
        const Answer& answer = evidence.answer(id);
        const Timing& timing = answer.timing;
        const double total = millisecondsBetween(timing.released, timing.ended);
        std::optional<double> decoding = answer.counts.decodeMs;
        if (timing.innerBegin && timing.firstToken)
            decoding = millisecondsBetween(*timing.firstToken, timing.ended);
        if (decoding && *decoding <= total)
            firstTokens.push_back(total - *decoding);
        if (tokensIn(answer) > 1 && decoding.value_or(total) > 0)
            rates.push_back(1000 * (tokensIn(answer) - (decoding ? 1 : 0)) / decoding.value_or(total));
    }
    ArmTimings timings{spreadOf(firstTokens), spreadOf(rates)};

    struct Totals {
        double tokens = 0;
        double milliseconds = 0;
    };
    std::map<int, std::map<RoundId, Totals>> byWidth;
    for (const AnswerId id : evidence.answersOf(probe::Width, step::AtOnce)) {
        const RecordedAnswer& answer = evidence.answer(id);
        Totals& round = byWidth[evidence.recording().roundOf(id).width][answer.round];
        round = {round.tokens + tokensIn(answer),
                 std::max(round.milliseconds, millisecondsBetween(answer.timing.released, answer.timing.ended))};
    }
    if (byWidth.empty())
        return timings;
    rates.clear();
    for (const auto& [round, totals] : byWidth.rbegin()->second)
        if (totals.tokens > 0 && totals.milliseconds > 0)
            rates.push_back(1000 * totals.tokens / totals.milliseconds);
    timings.widest = byWidth.rbegin()->first;
    timings.tokensPerSecondAtWidest = spreadOf(rates);
    return timings;
}

} // namespace neartie
