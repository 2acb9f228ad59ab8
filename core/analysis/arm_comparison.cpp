#include "analysis/arm_comparison.h"

#include "analysis/start_distances.h"
#include "observation/witnesses.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace neartie {
namespace {

constexpr std::int64_t LongestPauseMs = 3'600'000;

/// An arm's whole solo answers.
struct Solos {
    std::map<PromptId, AnswerIds> byPrompt;
    std::set<StartId> starts;
    std::map<PromptId, AnswerIds> plain; ///< The whole plain answers.
    bool failures = false;
};

/// With `node`, those of the starts on that Slurm node.
Solos solosOf(const ArmEvidence& evidence, const std::optional<std::string>& node = {}) {
    Solos solos{.failures = evidence.replayed() > 0};
    for (const AnswerId id : evidence.answers()) {
        const Round& round = evidence.roundOf(id);
        if (!round.isSolo() && round.step != step::Plain)
            continue;
        solos.failures = solos.failures || !evidence.answer(id).whole();
        if (evidence.answer(id).whole() && (!node || evidence.recording().starts[round.start].node() == node)) {
            (round.isSolo() ? solos.byPrompt : solos.plain)[round.prompt].push_back(id);
            solos.starts.insert(round.start);
        }
    }
    return solos;
}

/// Whether each prompt has one state, over all starts.
bool isSteady(const ArmEvidence& evidence, const std::map<PromptId, AnswerIds>& byPrompt) {
    return std::ranges::all_of(byPrompt, [&](const auto& prompt) {
        return std::ranges::all_of(prompt.second, [&](AnswerId id) {
            return evidence.stateOf(id) == evidence.stateOf(prompt.second.front());
        });
    });
}

std::multiset<std::string> nodesOf(const ArmEvidence& arm, const Solos& solos) {
    std::multiset<std::string> nodes;
    for (const StartId start : solos.starts)
        nodes.insert(arm.recording().starts[start].node());
    return nodes;
}

/// Whether the arm's first answer to some prompt is unlike every answer of the control.
bool hasStateOfItsOwn(const ArmEvidence& arm, const Solos& ofControl, const Solos& ofArm) {
    for (const auto answers : {&Solos::byPrompt, &Solos::plain})
        for (const auto& [prompt, ids] : ofArm.*answers)
            if (const auto same = (ofControl.*answers).find(prompt);
                same != (ofControl.*answers).end() &&
                std::ranges::all_of(same->second,
                                    [&, own = ids.front()](AnswerId id) { return arm.compare(id, own).differs(); }))
                return true;
    return false;
}

/// Where nodes may matter and both arms repeat on each: a node that both met, and on which they differ if there is one.
/// There is none if a restart could explain that difference, or if the arm gave something new on a node that the
/// control never met. All starts are then compared.
std::optional<std::string> nodeToCompareOn(const ArmEvidence& control, const ArmEvidence& arm) {
    if (!nodesMayMatter(control) && !nodesMayMatter(arm))
        return std::nullopt;
    std::optional<std::string> agreeing;
    std::optional<std::string> differing;
    bool restartsAgree = false;
    bool unexplained = false;
    for (const std::string& node : nodesOf(arm, solosOf(arm))) {
        const Solos ofControl = solosOf(control, node);
        const Solos ofArm = solosOf(arm, node);
        if (!isSteady(arm, ofControl.byPrompt) || !isSteady(arm, ofArm.byPrompt))
            return std::nullopt;
        restartsAgree = restartsAgree || ofControl.starts.size() > 1 || ofArm.starts.size() > 1;
        if (ofControl.starts.empty())
            unexplained = unexplained || hasStateOfItsOwn(arm, solosOf(control), ofArm);
        else
            (hasStateOfItsOwn(arm, ofControl, ofArm) ? differing : agreeing) = node;
    }
    // With one start on each node, any two starts might differ.
    if (differing)
        return restartsAgree ? differing : std::nullopt;
    return unexplained ? std::nullopt : agreeing;
}

/// Whether Slurm, and not the study, gave the two arms nodes that could account for this difference.
bool nodesMayExplain(const ArmEvidence& control, const ArmEvidence& arm, const ArmComparison& result) {
    if (result.verdict != Verdict::Differs || !arm.arm().slurm || !arm.arm().runsInSamePlaceAs(control.arm()))
        return false;
    const std::multiset<std::string> ofControl = nodesOf(control, solosOf(control));
    const std::multiset<std::string> ofArm = nodesOf(arm, solosOf(arm));
    if (std::ranges::none_of(ofArm, [&](const std::string& node) { return ofControl.contains(node); }))
        return true;
    return result.p && ofControl != ofArm && (nodesMayMatter(control) || nodesMayMatter(arm));
}

/// Neutral samplers hide a change in the server's defaults, so the plain answers are compared too.
void comparePlainAnswers(const ArmEvidence& arm, const Solos& ofControl, const Solos& ofArm, ArmComparison& result) {
    std::vector<std::optional<Pair>> differing;
    for (const auto& [prompt, ids] : ofArm.plain) {
        if (!ofControl.plain.contains(prompt))
            continue;
        const AnswerId base = ofControl.plain.at(prompt).front();
        if (const Comparison& against = arm.compare(base, ids.front()); against.firstChar)
            differing.emplace_back(pairAt(base, ids.front(), against));
    }
    if (differing.empty())
        return;
    result.verdict = Verdict::Differs;
    result.basis = ArmComparison::Basis::PlainTexts;
    result.promptsDiffering.count = differing.size();
    result.clearestPair = arm.comparer().clearestOf(differing);
}

/// A given text can reach what the arms' own answers do not, such as later positions.
void compareForcedTokens(const Study& study, ArmComparison& result) {
    const std::optional<Quality>& quality = result.quality;
    if (study.forcedText.empty() || !quality || !quality->shift || quality->shift->identical)
        return;
    const bool controlVaries = quality->controlAcrossStarts && !quality->controlAcrossStarts->identical;
    result.verdict = controlVaries ? Verdict::Inconclusive : Verdict::Differs;
    result.basis = ArmComparison::Basis::ForcedTokens;
    result.clearestPair = quality->shift->worst;
}

/// The arm's starts that gave what a steady control never did. A control whose logprobs vary can still be steady in
/// its text.
Share startsUnlikeControl(const ArmEvidence& arm, const Solos& ofControl, const Solos& ofArm) {
    std::set<StartId> unlike;
    for (const auto answers : {&Solos::byPrompt, &Solos::plain}) {
        for (const auto& [prompt, ids] : ofArm.*answers) {
            if (!(ofControl.*answers).contains(prompt))
                continue;
            const AnswerIds& controls = (ofControl.*answers).at(prompt);
            const auto differs = [&](AnswerId id) { return arm.compare(controls.front(), id).differs(); };
            const auto hasOtherText = [&](AnswerId id) {
                return arm.compare(controls.front(), id).firstChar.has_value();
            };
            const bool steady = std::ranges::none_of(controls, differs);
            const bool steadyText = std::ranges::none_of(controls, hasOtherText);
            for (const AnswerId id : ids)
                if ((steady && differs(id)) || (steadyText && hasOtherText(id)))
                    unlike.insert(arm.roundOf(id).start);
        }
    }
    return {unlike.size(), ofArm.starts.size()};
}

/// The starts per arm with which this share of unlike starts, against none in the control, would be significant.
/// Fisher's p is doubled, because the permutation test that will decide is two-sided.
int startsToDecide(Share unlike, std::size_t family) {
    constexpr std::size_t MostStarts = 1000;
    std::size_t starts = unlike.of + 1;
    while (starts < MostStarts &&
           2 * fisherP(starts * unlike.count / unlike.of, starts, 0, starts) * static_cast<double>(family) >
               Significance)
        ++starts;
    return static_cast<int>(starts);
}

/// Two models at one address do not give the same bits, unless they are one model under two names or a cache mixes
/// them up.
bool gaveSameBitsAsOtherModel(const ArmEvidence& control, const ArmEvidence& arm, const ArmComparison& result) {
    return result.verdict == Verdict::NoDifferenceSeen && !arm.arm().launched() && arm.arm().url == control.arm().url &&
           !arm.arm().model.empty() && !control.arm().model.empty() && arm.arm().model != control.arm().model &&
           arm.compare(result.clearestPair->a, result.clearestPair->b).evidence >= Grade::Decimals;
}

/// Pairs the first solo answers of the two arms, for each prompt that both answered at least twice.
void pairUp(const ArmEvidence& arm, const Solos& ofControl, const Solos& ofArm, ArmComparison& result) {
    for (const auto& [prompt, ids] : ofArm.byPrompt) {
        if (arm.study().prompts[prompt].wasAdded() || ids.size() < 2 || !ofControl.byPrompt.contains(prompt) ||
            ofControl.byPrompt.at(prompt).size() < 2)
            continue;
        const AnswerId base = ofControl.byPrompt.at(prompt).front();
        const Comparison& against = arm.compare(base, ids.front());
        result.pairs.push_back(pairAt(base, ids.front(), against));
        result.promptsDiffering.add(against.differs());
    }
    result.clearestPair = arm.comparer().clearestOf({result.pairs.begin(), result.pairs.end()});
}

void judgeByBits(const Study& study, bool failures, ArmComparison& result) {
    if (result.promptsDiffering.count > 0)
        result.verdict = Verdict::Differs;
    else if (result.promptsDiffering.of < study.givenPrompts().size() || failures)
        result.basis = ArmComparison::Basis::TooFewAnswers;
    else
        result.verdict = Verdict::NoDifferenceSeen;
}

bool isSaturated(const Stratum& starts, double noise) {
    const auto zeroOrNoise = [&](double each) { return each == 0 || std::abs(each - noise) < 1e-12 * noise; };
    // The only zeros are each start's distance to itself.
    return noise > 0 && std::ranges::all_of(starts.distances, zeroOrNoise) &&
           std::ranges::count(starts.distances, 0.0) == std::ssize(starts.groups);
}

/// `result.p` is corrected already, for a family of so many comparisons.
void judgeByPermutation(const Stratum& starts, std::size_t family, bool failures, ArmComparison& result) {
    using Basis = ArmComparison::Basis;
    result.startsOfArm = std::ranges::count(starts.groups, 1);
    result.startsOfControl = starts.groups.size() - result.startsOfArm;
    result.basis = Basis::Permutation;
    if (*result.p <= Significance) {
        result.verdict = Verdict::Differs;
    } else if (result.startsUnlikeControl.count > 0 &&
               result.startsUnlikeControl.count < result.startsUnlikeControl.of) {
        // An arm that is unlike the control only sometimes needs more starts than the fewest that can reach 0.05.
        result.basis = Basis::SteadyControl;
        result.startsNeeded = startsToDecide(result.startsUnlikeControl, family);
    } else if (smallestP(result.startsOfControl, result.startsOfArm) * static_cast<double>(family) > Significance) {
        result.basis = Basis::TooFewStarts;
        result.startsNeeded = startsNeededFor(family);
    } else if (result.startsUnlikeControl.count > 0) {
        result.basis = Basis::SteadyControl;
        result.startsNeeded = startsToDecide(result.startsUnlikeControl, family);
    } else if (failures) {
        result.basis = Basis::FailedAnswers;
    } else if (isSaturated(starts, result.effect->controlNoise)) {
        result.basis = Basis::SaturatedNoise;
    } else {
        result.verdict = Verdict::NoDifferenceSeen;
    }
}

/// KL is known only as an interval, so a pass takes its upper end and a failure its lower. Answers that fork hide
/// what lies beyond, so they cannot pass.
void judgeByTolerance(double maxKl, ArmComparison& result) {
    using enum ArmComparison::Basis;
    const bool moved = result.basis == Permutation || result.basis == TooFewStarts || result.basis == SteadyControl ||
                       (result.verdict == Verdict::Differs && (result.basis == Bits || result.basis == ForcedTokens));
    if (!moved || !result.quality || !result.quality->shift)
        return;
    const Shift& shift = *result.quality->shift;
    const bool whole = shift.sameTokensThroughout && shift.prompts.size() == result.pairs.size();
    result.basis = Tolerance;
    result.verdict = shift.kl.value > maxKl             ? Verdict::Differs
                     : shift.klAtMost <= maxKl && whole ? Verdict::NoDifferenceSeen
                                                        : Verdict::Inconclusive;
    result.startsNeeded.reset();
}

std::vector<Mismatch> mismatchesBetween(const Recording& recording, const Solos& ofControl, const Solos& ofArm) {
    std::vector<Mismatch> mismatches;
    if (ofControl.byPrompt.empty() || ofArm.byPrompt.empty())
        return mismatches;
    const Start& control = recording.starts[*ofControl.starts.begin()];
    const Start& arm = recording.starts[*ofArm.starts.begin()];

    const Start& lastOfControl = recording.starts[*ofControl.starts.rbegin()];
    const bool after = *ofArm.starts.begin() > *ofControl.starts.rbegin();
    const double pauseMs = static_cast<double>(arm.beganAtMs) - static_cast<double>(lastOfControl.endedAtMs);
    if (recording.merged || (after && (lastOfControl.pass > arm.pass || pauseMs > LongestPauseMs)))
        mismatches.push_back(Mismatch::NotInterleaved);

    const auto differIn = [&](std::string_view name) {
        const std::string one = valueOf(control.facts, name);
        const std::string other = valueOf(arm.facts, name);
        return !one.empty() && !other.empty() && one != other;
    };
    // One server can speak several protocols, each of which is an engine here.
    const Arm& first = recording.study.arms[control.arm];
    const Arm& second = recording.study.arms[arm.arm];
    const bool isOneServer = !recording.merged && (first.launched() || !first.url.empty()) &&
                             first.command == second.command && first.url == second.url;
    if (differIn("Engine version") || differIn(programHashFact(control.facts)) ||
        (control.engine != arm.engine && !isOneServer))
        mismatches.push_back(Mismatch::Build);
    if (differIn("GPU driver"))
        mismatches.push_back(Mismatch::GpuDriver);
    if (differIn("CPU") || differIn("GPU") || differIn("System"))
        mismatches.push_back(Mismatch::Machine);

    const auto promptTokens = [&](const Solos& solos) {
        return recording.answers[solos.byPrompt.begin()->second.front()].counts.promptTokens;
    };
    const bool samePrompt = ofControl.byPrompt.begin()->first == ofArm.byPrompt.begin()->first;
    if ((differIn(PromptTokensFact) && !recording.merged) ||
        (samePrompt && promptTokens(ofControl) && promptTokens(ofArm) &&
         promptTokens(ofControl) != promptTokens(ofArm)))
        mismatches.push_back(Mismatch::PromptTokens);
    return mismatches;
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
    for (const ArmEvidence& arm : arms.subspan(1)) {
        if (!arm.arm().compare || !control.arm().compare)
            continue;
        const std::optional<std::string> node = nodeToCompareOn(control, arm);
        const Solos ofControl = solosOf(control, node);
        const Solos ofArm = solosOf(arm, node);
        const bool failures = ofControl.failures || ofArm.failures;
        ArmComparison& result =
            comparisons.emplace_back(ArmComparison{.arm = arm.id(),
                                                   .control = control.id(),
                                                   .startsOfControl = ofControl.starts.size(),
                                                   .startsOfArm = ofArm.starts.size(),
                                                   .mismatches = mismatchesBetween(arm.recording(), ofControl, ofArm)});
        pairUp(arm, ofControl, ofArm, result);
        result.quality = qualityOf(control, arm);
        const bool solosSteady = isSteady(arm, ofControl.byPrompt) && isSteady(arm, ofArm.byPrompt);
        const bool plainSteady = isSteady(arm, ofControl.plain) && isSteady(arm, ofArm.plain);
        if ((solosSteady && (plainSteady || result.promptsDiffering.count > 0)) || result.pairs.empty()) {
            judgeByBits(arm.study(), failures, result);
            if (result.verdict != Verdict::Differs && !result.pairs.empty())
                comparePlainAnswers(arm, ofControl, ofArm, result);
            if (result.verdict == Verdict::NoDifferenceSeen)
                compareForcedTokens(arm.study(), result);
            if (gaveSameBitsAsOtherModel(control, arm, result)) {
                result.verdict = Verdict::Inconclusive;
                result.mismatches.push_back(Mismatch::SameBitsFromOtherModel);
            }
            continue;
        }
        result.startsUnlikeControl = startsUnlikeControl(arm, ofControl, ofArm);
        StartsTest test = testStarts(control, arm);
        result.effect = std::move(test.effect);
        ps.push_back(test.p);
        permuted.push_back({comparisons.size() - 1, std::move(test.starts), failures});
    }

    ps = holm(ps);
    for (std::size_t index = 0; index < permuted.size(); ++index) {
        ArmComparison& result = comparisons[permuted[index].index];
        result.p = ps[index];
        judgeByPermutation(permuted[index].starts, permuted.size(), permuted[index].failures, result);
    }
    for (ArmComparison& result : comparisons) {
        const std::optional<double> maxKl = control.study().quality.maxKl;
        if (maxKl && result.pairs.size() == control.study().givenPrompts().size() &&
            !solosOf(arms[result.arm]).failures)
            judgeByTolerance(*maxKl, result);
        if (nodesMayExplain(control, arms[result.arm], result)) {
            result.verdict = Verdict::Inconclusive;
            result.basis = ArmComparison::Basis::OtherNodes;
        }
    }
    return comparisons;
}

} // namespace neartie
