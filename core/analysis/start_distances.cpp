#include "analysis/start_distances.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace neartie {
namespace {

// A start is the unit, so more answers from it add little.
constexpr std::size_t MostAnswersAStart = 4;

/// One start's whole answers, by prompt and step.
using StartSample = std::map<std::pair<PromptId, std::string_view>, AnswerIds>;

/// An arm's starts that have a whole answer of this step to every prompt, in order. With `withPlain`, their plain
/// answers are in the samples too.
std::vector<StartSample> startSamples(const ArmEvidence& arm, std::string_view step, bool withPlain = false) {
    std::map<StartId, StartSample> byStart;
    for (const AnswerId id : arm.whole(arm.answers())) {
        const Round& round = arm.roundOf(id);
        if ((round.step != step && !(withPlain && round.step == step::Plain && round.block == OpeningBlock)) ||
            arm.answer(id).background || arm.study().prompts[round.prompt].wasAdded())
            continue;
        AnswerIds& ids = byStart[round.start][{round.prompt, round.step}];
        if (ids.size() < MostAnswersAStart)
            ids.push_back(id);
    }
    std::vector<StartSample> samples;
    for (auto& start : byStart)
        if (std::ranges::count(start.second, step, [](const auto& entry) { return entry.first.second; }) ==
            std::ssize(arm.study().givenPrompts()))
            samples.push_back(std::move(start.second));
    return samples;
}

/// The samples of two arms with their plain answers, if every start has the same ones, and otherwise without.
std::pair<std::vector<StartSample>, std::vector<StartSample>> samplesOfText(const ArmEvidence& control,
                                                                            const ArmEvidence& arm) {
    std::pair samples(startSamples(control, step::Opening, true), startSamples(arm, step::Opening, true));
    const auto hasSameKeys = [&](const StartSample& each) {
        return std::ranges::equal(each, samples.first.front(), {}, &StartSample::value_type::first,
                                  &StartSample::value_type::first);
    };
    if (!samples.first.empty() && std::ranges::all_of(samples.first, hasSameKeys) &&
        std::ranges::all_of(samples.second, hasSameKeys))
        return samples;
    return {startSamples(control, step::Opening), startSamples(arm, step::Opening)};
}

struct StartDistances {
    Distance measure = Distance::State;
    Stratum starts;
};

/// The two starts that a pair of answers is from, and its part in the distance between them.
struct PairPlace {
    std::size_t a, b;
    double weight;
};

enum class Basis { Forced, Solos, TextOfSolos };

std::optional<StartDistances> distancesBetween(const ArmEvidence& evidence, std::vector<StartSample> samples,
                                               const std::vector<StartSample>& ofArm, Basis basis) {
    const bool forced = basis == Basis::Forced;
    StartDistances result;
    result.starts.groups.assign(samples.size(), 0);
    samples.insert(samples.end(), ofArm.begin(), ofArm.end());
    result.starts.groups.resize(samples.size(), 1);
    std::vector<ComparedPair> pairs;
    std::vector<PairPlace> places;
    for (std::size_t a = 0; a < samples.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            for (const auto& [prompt, ofA] : samples[a]) {
                const AnswerIds& ofB = samples[b].at(prompt);
                if (evidence.answer(ofA.front()).variant != evidence.answer(ofB.front()).variant)
                    return std::nullopt;
                for (std::size_t index = 0; index < ofA.size() * ofB.size(); ++index) {
                    const AnswerId one = ofA[index / ofB.size()];
                    const AnswerId other = ofB[index % ofB.size()];
                    pairs.push_back({evidence.answer(other).payload.get(), evidence.answer(one).payload.get(),
                                     &evidence.compare(other, one)});
                    places.push_back({a, b, 1.0 / static_cast<double>(ofA.size() * ofB.size() * samples[a].size())});
                }
            }
        }
    }
    if (basis == Basis::TextOfSolos && !hidesText(pairs, Distance::Drift))
        return std::nullopt;
    const Distance kind = basis == Basis::TextOfSolos ? Distance::Text : finestDistance(pairs);
    const bool anyMoved =
        std::ranges::any_of(pairs, [](const ComparedPair& pair) { return pair.comparison->differs(); });
    if (forced && (kind != Distance::Drift || !anyMoved))
        return std::nullopt;
    result.measure = forced ? Distance::ForcedDrift : kind;
    result.starts.distances.resize(samples.size() * samples.size());
    for (std::size_t index = 0; index < pairs.size(); ++index) {
        const PairPlace& place = places[index];
        result.starts.distances[place.b * samples.size() + place.a] =
            result.starts.distances[place.a * samples.size() + place.b] +=
            place.weight * distanceOf(pairs[index], kind);
    }
    return result;
}

double meanOf(const std::vector<double>& values) {
    return values.empty() ? 0 : std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

EffectSize effectWithout(const Stratum& starts, std::size_t leftOut) {
    EffectSize size;
    for (std::size_t a = 0; a < starts.groups.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const int groups = starts.groups[a] + starts.groups[b];
            if (a != leftOut && b != leftOut)
                (groups == 0   ? size.withinControl
                 : groups == 2 ? size.withinArm
                               : size.across)
                    .push_back(starts.distance(a, b));
        }
    }
    size.between = meanOf(size.across);
    size.controlNoise = meanOf(size.withinControl);
    size.armNoise = meanOf(size.withinArm);
    size.effect = size.between - (size.controlNoise + size.armNoise) / 2;
    return size;
}

/// The two-sample jackknife's standard error of a statistic.
double jackknifeError(const Stratum& starts, const std::function<double(const EffectSize&)>& statistic) {
    double variance = 0;
    for (const int group : {0, 1}) {
        std::vector<double> values;
        for (std::size_t start = 0; start < starts.groups.size(); ++start)
            if (starts.groups[start] == group)
                values.push_back(statistic(effectWithout(starts, start)));
        const double mean = meanOf(values);
        for (const double value : values)
            variance += (value - mean) * (value - mean) * (1 - 1 / static_cast<double>(values.size()));
    }
    return std::sqrt(variance);
}

/// How far the arm lies from the control beyond the noise of both, with a jackknife over starts for its bound.
EffectSize effectOf(const StartDistances& distances) {
    const Stratum& starts = distances.starts;
    EffectSize size = effectWithout(starts, SIZE_MAX);
    size.measure = distances.measure;
    if (size.withinControl.empty() || size.withinArm.empty())
        return size;
    if ((size.controlNoise == 0) != (size.armNoise == 0))
        size.noise = size.armNoise == 0 ? Noise::Less : Noise::More;
    // With one start left out there must still be a pair.
    if (size.withinControl.size() < 3 || size.withinArm.size() < 3)
        return size;
    const auto freedom = static_cast<double>(starts.groups.size() - 2);
    // If leaving out a start changes nothing, the sample has no spread to make a bound from.
    if (const double error = jackknifeError(starts, &EffectSize::effect); error > 1e-9 * size.between)
        size.bound = std::max(size.effect, 0.0) + studentQuantile(1 - Significance, freedom) * error;
    const auto gap = [](const EffectSize& each) { return each.armNoise - each.controlNoise; };
    if (size.noise == Noise::Unknown)
        size.noise = std::abs(gap(size)) <= studentQuantile(1 - Significance / 2, freedom) * jackknifeError(starts, gap)
                         ? Noise::Alike
                     : gap(size) > 0 ? Noise::More
                                     : Noise::Less;
    return size;
}

} // namespace

StartsTest testStarts(const ArmEvidence& control, const ArmEvidence& arm) {
    const std::vector<StartSample> solosOfControl = startSamples(control, step::Opening);
    const std::vector<StartSample> solosOfArm = startSamples(arm, step::Opening);
    const std::vector<StartSample> forcedOfControl = startSamples(control, step::ForcedAlone);
    const std::vector<StartSample> forcedOfArm = startSamples(arm, step::ForcedAlone);
    std::optional<StartDistances> finest;
    if (forcedOfControl.size() == solosOfControl.size() && forcedOfArm.size() == solosOfArm.size())
        finest = distancesBetween(arm, forcedOfControl, forcedOfArm, Basis::Forced);
    if (!finest)
        finest = distancesBetween(arm, solosOfControl, solosOfArm, Basis::Solos).value_or(StartDistances());

    const auto pOf = [&](const StartDistances& one, std::span<const Stratum> another = {}) {
        return permutationP({&one.starts, 1}, another, arm.comparer().stop());
    };
    StartsTest test{finest->starts, pOf(*finest), effectOf(*finest)};
    const auto [textsOfControl, textsOfArm] = samplesOfText(control, arm);
    const std::optional<StartDistances> text = distancesBetween(arm, textsOfControl, textsOfArm, Basis::TextOfSolos);
    if (!text)
        return test;

    // If only the text tells the arms apart, the effect is given in text. Drift still shows the noise better.
    const double decisive = std::max(Significance, smallestP(solosOfControl.size(), solosOfArm.size()));
    if (test.effect.between == 0 || (test.p > decisive && pOf(*text) <= decisive)) {
        const Noise noise = test.effect.noise;
        test.starts = text->starts;
        test.effect = effectOf(*text);
        test.effect.noiseByDrift = finest->measure <= Distance::Drift && noise != Noise::Unknown &&
                                   std::ranges::max(finest->starts.distances) > 0;
        test.effect.noise = test.effect.noiseByDrift ? noise : test.effect.noise;
    }
    test.p = pOf(*finest, {&text->starts, 1});
    return test;
}

} // namespace neartie
