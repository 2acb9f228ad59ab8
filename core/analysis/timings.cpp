#include "analysis/timings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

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
    return Spread{at(0.5), at(0.25), at(0.75), values.size(), values.front(), values.back()};
}

double tokensIn(const Answer& answer) {
    return static_cast<double>(answer.counts.generatedTokens.value_or(answer.payload->size()));
}

double millisecondsBetween(std::int64_t fromUs, std::int64_t toUs) {
    return (static_cast<double>(toUs) - static_cast<double>(fromUs)) / 1000;
}

void addRateOfRound(const Recording& recording, const Round& round, std::vector<double>& rates) {
    double tokens = 0;
    double milliseconds = 0;
    for (const AnswerId id : round.answers) {
        const Answer& answer = recording.answers[id];
        if (answer.outcome == Outcome::Abandoned)
            continue;
        tokens += tokensIn(answer);
        milliseconds = std::max(milliseconds, millisecondsBetween(answer.timing.released, answer.timing.ended));
    }
    if (tokens > 0 && milliseconds > 0)
        rates.push_back(1000 * tokens / milliseconds);
}

} // namespace

ArmTimings timingsOf(const ArmEvidence& evidence) {
    std::vector<double> firstTokens;
    std::vector<double> rates;
    std::map<PromptId, PromptTimings> byPrompt;
    std::map<PromptId, std::vector<double>> firstTokensByPrompt;
    std::map<std::pair<PromptId, std::optional<int>>, std::size_t> inState;
    for (const AnswerId id : filtered(evidence.solos(), [&](AnswerId each) { return evidence.answer(each).whole(); })) {
        const Answer& answer = evidence.answer(id);
        const Timing& timing = answer.timing;
        const double total = millisecondsBetween(timing.released, timing.ended);
        std::optional<double> decoding = answer.counts.decodeMs;
        if (timing.innerBegin && timing.firstToken)
            decoding = millisecondsBetween(*timing.firstToken, timing.ended);
        const PromptId prompt = evidence.answer(id).prompt;
        if (decoding && *decoding <= total)
            firstTokens.push_back(firstTokensByPrompt[prompt].emplace_back(total - *decoding));
        PromptTimings& own = byPrompt[prompt];
        own.promptTokens = answer.counts.promptTokens;
        own.repeats = {std::max(own.repeats.count, ++inState[{prompt, evidence.stateOf(id)}]), own.repeats.of + 1};
        if (tokensIn(answer) > 1 && decoding.value_or(total) > 0)
            rates.push_back(1000 * (tokensIn(answer) - (decoding ? 1 : 0)) / decoding.value_or(total));
    }
    for (const auto& [prompt, values] : firstTokensByPrompt)
        byPrompt[prompt].firstTokenMs = spreadOf(values).value().median;
    ArmTimings timings{
        .firstTokenMs = spreadOf(firstTokens), .tokensPerSecond = spreadOf(rates), .byPrompt = std::move(byPrompt)};

    std::map<int, std::set<RoundId>> byWidth;
    for (const AnswerId id : evidence.answersOf(probe::Width, step::AtOnce))
        byWidth[evidence.roundOf(id).width].insert(evidence.answer(id).round);
    if (byWidth.empty())
        return timings;
    rates.clear();
    for (const RoundId round : byWidth.rbegin()->second)
        addRateOfRound(evidence.recording(), evidence.recording().rounds[round], rates);
    timings.widest = byWidth.rbegin()->first;
    timings.tokensPerSecondAtWidest = spreadOf(rates);
    return timings;
}

std::map<Shape, Spread> tokensPerSecondByShape(const Recording& recording, ArmId arm) {
    std::map<Shape, std::vector<double>> rates;
    for (const Round& round : recording.rounds)
        if (recording.starts[round.start].arm == arm && round.finished &&
            (round.isSolo() || round.step == step::AtOnce))
            addRateOfRound(recording, round, rates[{round.prompt, round.width}]);
    std::map<Shape, Spread> speeds;
    for (const auto& [shape, values] : rates)
        if (const std::optional<Spread> spread = spreadOf(values))
            speeds[shape] = *spread;
    return speeds;
}

} // namespace neartie
