#include "analysis/arm_comparison.h"

#include "analysis/start_distances.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

constexpr std::int64_t LongestPauseMs = 3'600'000;

struct Solos {
    std::map<int, AnswerIds> byPrompt;
    std::set<int> starts;
    bool repeats = true;
    bool failures = false;
};

Solos solosOf(const ArmEvidence& evidence) {
    Solos solos;
    for (const int id : evidence.solos()) {
        if (!evidence.answer(id).whole()) {
            solos.failures = true;
            continue;
        }
        AnswerIds& ids = solos.byPrompt[evidence.answer(id).prompt];
        ids.push_back(id);
        solos.repeats = solos.repeats && evidence.marks(id).state == evidence.marks(ids.front()).state;
        solos.starts.insert(evidence.recording().roundOf(id).start);
    }
    return solos;
}

/// Compares the first solo answers to each prompt. Gives how many differ.
Share pairUp(const ArmEvidence& arm, const Solos& ofControl, const Solos& ofArm, ArmComparison& result) {
    Share differing;
    std::pair<int, double> best{-1, 0};
    for (const auto& [prompt, ids] : ofArm.byPrompt) {
        if (ids.size() < 2 || !ofControl.byPrompt.contains(prompt) || ofControl.byPrompt.at(prompt).size() < 2)
            continue;
        const int base = ofControl.byPrompt.at(prompt).front();
        const Comparison& against = arm.compare(base, ids.front());
        result.pairs.push_back(pairAt(base, ids.front(), against));
        ++differing.of;
        differing.count += against.differs() ? 1 : 0;
        if (clarityOf(against) > best) {
            best = clarityOf(against);
            result.clearestPair = pairAt(base, ids.front(), against);
        }
    }
    return differing;
}

void judgeBits(const ArmEvidence& arm, Share differing, const Solos& ofControl, const Solos& ofArm,
               ArmComparison& result) {
    const std::size_t starts = std::min(ofControl.starts.size(), ofArm.starts.size());
    const std::string basis = counted(starts, "start") + (starts == 1 ? " each; restarts were not excluded" : " each");
    if (differing.count > 0) {
        const Comparison& marks = arm.compare(result.clearestPair->a, result.clearestPair->b);
        result.verdict = Verdict::Differs;
        result.summary = fmt::format("Each repeats alone; they disagree on {} of {} ({}): {}.", differing.count,
                                     counted(differing.of, "prompt"), basis,
                                     arm.study().decides() ? (marks.fork ? "a choice changes" : "probabilities only")
                                     : marks.firstChar     ? "the text changes"
                                     : marks.fork          ? "the tokens change"
                                                           : "logprobs only");
    } else if (differing.of < arm.study().prompts.size() || ofControl.failures || ofArm.failures) {
        result.summary =
            starts == 0 ? "One of the two has no whole solo answer so far." : "Too few whole solo answers to compare.";
    } else {
        const Grade grade = arm.compare(result.clearestPair->a, result.clearestPair->b).evidence;
        result.verdict = Verdict::NoDifferenceSeen;
        result.summary = fmt::format("No difference in the {} of solo answers to {} ({}).", nameOf(grade),
                                     counted(differing.of, "prompt"), basis);
    }
}

std::string describeEffect(const EffectSize& size) {
    if (size.across.empty())
        return {};
    std::string text = fmt::format(" In {}, the arm lies {} from the control", size.measure, figure(size.between));
    if (!size.withinControl.empty())
        text += fmt::format(", whose own starts lie {} apart", figure(size.controlNoise));
    if (size.bound)
        text += fmt::format("; the effect beyond noise is {}, and at most {} (95%)", figure(std::max(size.effect, 0.0)),
                            figure(*size.bound));
    if (size.noise == Noise::Unknown)
        return text + ".";
    if (size.noise == Noise::Less && size.armNoise == 0 && !size.noiseByDrift)
        return text + ". The arm repeats, and the control does not.";
    const char* how = size.noise == Noise::More   ? "more noisy than"
                      : size.noise == Noise::Less ? "less noisy than"
                                                  : "about as noisy as";
    if (size.noiseByDrift)
        return text + fmt::format(". In drift, the arm is {} the control.", how);
    return text + fmt::format(". The arm is {} the control ({} against {}).", how, figure(size.armNoise),
                              figure(size.controlNoise));
}

/// `result.p` is corrected already.
void judgePermuted(const Stratum& starts, std::size_t family, bool failures, ArmComparison& result) {
    const auto ofArm = static_cast<std::size_t>(std::ranges::count(starts.groups, 1));
    const std::size_t ofControl = starts.groups.size() - ofArm;
    const std::string basis =
        fmt::format("p = {}, {} against {}", figure(*result.p), counted(ofArm, "start"), ofControl);
    const EffectSize& size = *result.effect;
    // If every two starts are as far apart as the measure goes, no change could show.
    const bool saturated =
        size.controlNoise > 0 &&
        std::ranges::all_of(
            starts.distances,
            [&](double each) { return each == 0 || std::abs(each - size.controlNoise) < 1e-12 * size.controlNoise; }) &&
        std::ranges::count(starts.distances, 0.0) == std::ssize(starts.groups);
    if (*result.p <= Significance) {
        result.verdict = Verdict::Differs;
        result.summary = fmt::format("It differs from the control by more than their noise ({}).", basis);
    } else if (smallestP(ofControl, ofArm) * static_cast<double>(family) > Significance) {
        result.startsNeeded = startsNeededFor(family);
        result.summary =
            fmt::format("Solo answers vary, so whole starts are compared, and that takes {} starts an arm ({}).",
                        *result.startsNeeded, basis);
    } else if (failures || saturated) {
        result.summary =
            failures
                ? fmt::format("Solo answers failed, and the rest show no difference ({}).", basis)
                : "Every start differs from every other alike, so no change could show. Add prompts, or get logprobs.";
    } else {
        result.verdict = Verdict::NoDifferenceSeen;
        result.summary =
            fmt::format("No difference beyond the noise ({}), which does not show that they are the same.", basis);
    }
    result.summary += describeEffect(size);
}

/// What else differs between the two, besides what the study meant to change.
std::vector<std::string> warningsAbout(const Recording& recording, const Solos& ofControl, const Solos& ofArm) {
    std::vector<std::string> warnings;
    if (ofControl.starts.empty() || ofArm.starts.empty())
        return warnings;
    const Start& control = recording.starts[*ofControl.starts.begin()];
    const Start& arm = recording.starts[*ofArm.starts.begin()];
    const Start& lastOfControl = recording.starts[*ofControl.starts.rbegin()];
    const bool after = *ofArm.starts.begin() > *ofControl.starts.rbegin();
    const double pauseMs = static_cast<double>(arm.beganAtMs) - static_cast<double>(lastOfControl.endedAtMs);
    if (recording.merged || (after && (lastOfControl.pass > arm.pass || pauseMs > LongestPauseMs)))
        warnings.emplace_back(
            "Their starts were not interleaved, so whatever changed on the machine in between counts as the arm's.");
    const auto differIn = [&](std::string_view name) {
        const std::string one = valueOf(control.facts, name);
        const std::string other = valueOf(arm.facts, name);
        return !one.empty() && !other.empty() && one != other;
    };
    const std::string program = "SHA-256 of " + Path(valueOf(control.facts, "Program")).filename().string();
    if (differIn("Engine version") || differIn(program) || control.engine != arm.engine)
        warnings.emplace_back("They ran on different builds.");
    if (differIn("GPU driver"))
        warnings.emplace_back("They ran on different GPU drivers.");
    if (differIn("CPU") || differIn("GPU") || differIn("System"))
        warnings.emplace_back("They ran on different machines.");
    const auto promptTokens = [&](const Solos& solos) {
        return recording.answers[solos.byPrompt.begin()->second.front()].counts.promptTokens;
    };
    const bool samePrompt = ofControl.byPrompt.begin()->first == ofArm.byPrompt.begin()->first;
    if ((differIn(PromptTokensFact) && !recording.merged) ||
        (samePrompt && promptTokens(ofControl) && promptTokens(ofArm) &&
         promptTokens(ofControl) != promptTokens(ofArm)))
        warnings.emplace_back("They template or tokenise the prompts differently, so the model is not asked the same.");
    return warnings;
}

} // namespace

int startsNeededFor(std::size_t comparisons) {
    std::size_t starts = 2;
    while (smallestP(starts, starts) * static_cast<double>(comparisons) > Significance)
        ++starts;
    return static_cast<int>(starts);
}

std::vector<ArmComparison> compareArms(std::span<const ArmEvidence> arms) {
    struct Permuted {
        std::size_t index;
        Stratum starts;
        bool failures;
    };
    std::vector<ArmComparison> comparisons;
    std::vector<Permuted> permuted;
    std::vector<double> ps;
    const ArmEvidence& control = arms.front();
    const Solos ofControl = solosOf(control);
    for (const ArmEvidence& arm : arms.subspan(1)) {
        if (!arm.arm().compare || !control.arm().compare)
            continue;
        const Solos ofArm = solosOf(arm);
        ArmComparison& result = comparisons.emplace_back(ArmComparison{.arm = arm.index(), .control = control.index()});
        result.warnings = warningsAbout(arm.recording(), ofControl, ofArm);
        const Share differing = pairUp(arm, ofControl, ofArm, result);
        if ((ofControl.repeats && ofArm.repeats) || differing.of == 0) {
            judgeBits(arm, differing, ofControl, ofArm, result);
            continue;
        }
        auto [distances, p, byText] = testStarts(control, arm);
        result.effect = effectOf(distances);
        if (byText) {
            const Noise noise = result.effect->noise;
            distances = std::move(*byText);
            result.effect = effectOf(distances);
            result.effect->noise = noise;
            result.effect->noiseByDrift = true;
        }
        ps.push_back(p);
        permuted.push_back({comparisons.size() - 1, std::move(distances.starts), ofControl.failures || ofArm.failures});
    }
    ps = holm(ps);
    for (std::size_t index = 0; index < permuted.size(); ++index) {
        ArmComparison& result = comparisons[permuted[index].index];
        result.p = ps[index];
        judgePermuted(permuted[index].starts, permuted.size(), permuted[index].failures, result);
    }
    for (ArmComparison& result : comparisons)
        for (const std::string& warning : result.warnings)
            result.summary += " " + warning;
    return comparisons;
}

} // namespace neartie
