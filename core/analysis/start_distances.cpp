#include "analysis/start_distances.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace neartie {
namespace {

// A start is the unit, so more answers from it add little.
constexpr std::size_t MostAnswersAStart = 4;

struct Measured {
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
    std::vector<Measured> places;
    for (std::size_t a = 0; a < samples.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            for (const auto& [prompt, ofA] : samples[a]) {
                const AnswerIds& ofB = samples[b].at(prompt);
                if (evidence.answer(ofA.front()).variant != evidence.answer(ofB.front()).variant)
                    return std::nullopt;
                for (std::size_t index = 0; index < ofA.size() * ofB.size(); ++index) {
                    const int one = ofA[index / ofB.size()];
                    const int other = ofB[index % ofB.size()];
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
    result.measure = forced ? "forced drift" : nameOf(kind);
    result.starts.distances.resize(samples.size() * samples.size());
    for (std::size_t index = 0; index < pairs.size(); ++index) {
        const Measured& place = places[index];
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

/// Student's t at the quantile whose normal value is `z`, by the first terms of Fisher's expansion.
double studentT(double z, double freedom) {
    return z + (std::pow(z, 3) + z) / (4 * freedom) +
           (5 * std::pow(z, 5) + 16 * std::pow(z, 3) + 3 * z) / (96 * freedom * freedom);
}

} // namespace

std::vector<StartSample> startSamples(const ArmEvidence& arm, std::string_view probe, std::string_view step) {
    std::map<int, StartSample> byStart;
    for (const int id : arm.answers()) {
        const Round& round = arm.recording().roundOf(id);
        if (round.probe != probe || round.step != step || arm.answer(id).background || !arm.answer(id).whole())
            continue;
        AnswerIds& ids = byStart[arm.recording().roundOf(id).start][arm.answer(id).prompt];
        if (ids.size() < MostAnswersAStart)
            ids.push_back(id);
    }
    std::vector<StartSample> samples;
    for (auto& start : byStart)
        if (start.second.size() == arm.study().prompts.size())
            samples.push_back(std::move(start.second));
    return samples;
}

StartsTest testStarts(const ArmEvidence& control, const ArmEvidence& arm) {
    const auto solos = [](const ArmEvidence& each) { return startSamples(each, "repeat", step::Opening); };
    const auto forced = [](const ArmEvidence& each) { return startSamples(each, "forced", step::ForcedAlone); };
    std::optional<StartDistances> finest;
    if (forced(control).size() == solos(control).size() && forced(arm).size() == solos(arm).size())
        finest = distancesBetween(arm, forced(control), forced(arm), Basis::Forced);
    if (!finest)
        finest = distancesBetween(arm, solos(control), solos(arm), Basis::Solos).value_or(StartDistances());
    const double ofFinest = permutationP({&finest->starts, 1});
    const std::optional<StartDistances> text =
        finest->measure.ends_with("drift") ? distancesBetween(arm, solos(control), solos(arm), Basis::TextOfSolos)
                                           : std::nullopt;
    if (!text)
        return {*finest, ofFinest};
    const double ofText = permutationP({&text->starts, 1});
    const double telling = std::max(Significance, smallestP(solos(control).size(), solos(arm).size()));
    return {*finest, permutationP({&finest->starts, 1}, {&text->starts, 1}),
            ofText <= telling && ofFinest > clearestPair ? text : std::nullopt};
}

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
    size.bound = std::max(size.effect, 0.0) + studentT(1.644854, freedom) * jackknifeError(starts, &EffectSize::effect);
    const auto gap = [](const EffectSize& each) { return each.armNoise - each.controlNoise; };
    if (size.noise == Noise::Unknown)
        size.noise = std::abs(gap(size)) <= studentT(1.959964, freedom) * jackknifeError(starts, gap) ? Noise::Alike
                     : gap(size) > 0                                                                  ? Noise::More
                                                                                                      : Noise::Less;
    return size;
}

} // namespace neartie
