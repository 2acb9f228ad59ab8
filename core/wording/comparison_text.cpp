// Whether an arm matches the control.
#include "base/text.h"
#include "wording/pair_text.h"
#include "wording/probe_text.h"
#include "wording/quality_text.h"
#include "wording/rows_text.h"
#include "wording/terms.h"
#include "wording/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

std::string_view describe(Mismatch mismatch) {
    switch (mismatch) {
    case Mismatch::NotInterleaved:
        return "Their starts were not interleaved, so whatever changed on the machine in between counts as the arm's.";
    case Mismatch::Build:
        return "They ran on different builds.";
    case Mismatch::GpuDriver:
        return "They ran on different GPU drivers.";
    case Mismatch::Machine:
        return "They ran on different machines.";
    case Mismatch::SameBitsFromOtherModel:
        return "Two models at one address gave the same bits. Unless they are two names for one model, the server or its cache ignores the name, so this shows nothing.";
    case Mismatch::PromptTokens:
        return "They template or tokenise the prompts differently, so the model is not asked the same.";
    }
    return {};
}

std::string describeBits(const Recording& recording, const Findings& findings, const ArmComparison& comparison) {
    const std::size_t starts = std::min(comparison.startsOfControl, comparison.startsOfArm);
    const std::string basis = counted(starts, "start") + (starts == 1 ? " each; restarts were not excluded" : " each");
    const std::string prompts = counted(comparison.promptsDiffering.of, "prompt");
    const Comparison clearest =
        analysePair(recording, findings, comparison.clearestPair->a, comparison.clearestPair->b).comparison;
    if (comparison.verdict != Verdict::Differs)
        return fmt::format("No difference in the {} of solo answers to {} ({}).", nameOf(clearest.evidence), prompts,
                           basis);
    std::size_t changed = 0;
    AnswerChange largest = AnswerChange::None;
    for (const Pair& pair : comparison.pairs) {
        const AnswerChange change =
            compare(recording.payloadOf(pair.a), recording.payloadOf(pair.b), optionsBetween(recording, pair.a, pair.b))
                .change();
        changed += change == AnswerChange::Result ? 1 : 0;
        largest = std::max(largest, change);
    }
    return fmt::format("Each repeats alone, and between them {} for {} of {} ({}).",
                       describe(std::max(largest, clearest.change()), recording.study.answers()),
                       changed > 0 ? changed : comparison.promptsDiffering.count, prompts, basis);
}

std::string describeSavedReplies(const Recording& recording, const Findings& findings,
                                 const ArmComparison& comparison) {
    const Pair& pair = *comparison.clearestPair;
    std::string text = describe(analysePair(recording, findings, pair.a, pair.b));
    if (findings.mismatch)
        return std::string(
            trim(describe(*findings.mismatch) + " " + describeOwnMetrics(*findings.mismatch, *recording.saved)));
    if (const RowCounts& rows = comparison.rows.value(); comparison.pairs.size() > 1 || !rows.scores.empty() ||
                                                         !rows.otherSettings.empty() ||
                                                         rows.differing.size() > comparison.promptsDiffering.count) {
        // An example helps only if its answers differ.
        if (!findings.answers[pair.b].against.differs())
            return describe(rows);
        text = fmt::format("{} In {}: {}", describe(rows),
                           recording.study.prompts[recording.answers[pair.a].prompt].text, text);
    }
    for (const AnswerId id : {pair.a, pair.b})
        if (!recording.answers[id].whole())
            text += fmt::format(" In {}, {}.", recording.armOf(id).name, recording.answers[id].error);
    return text;
}

const char* whoVaries(const Findings& findings, const ArmComparison& comparison) {
    const auto varies = [&](ArmId arm) {
        return findings.arms[arm].differsUnder(probe::Repeat) || findings.arms[arm].differsUnder(probe::Restart);
    };
    // If neither did, it is their plain answers that vary.
    return varies(comparison.arm) && varies(comparison.control) ? "The answers of both arms vary"
           : varies(comparison.control)                         ? "The control's answers vary"
           : varies(comparison.arm)                             ? "This arm's answers vary"
                                                                : "The answers to plain requests vary";
}

std::string describeTolerance(double maxKl, const ArmComparison& comparison) {
    const Shift& shift = comparison.quality.value().shift.value();
    const std::string range =
        fmt::format("{}, the mean KL over {} lies between {} and {}", whatWasScored(*comparison.quality),
                    counted(shift.top1.of, "position"), figure(shift.kl.value), figure(shift.klAtMost));
    if (comparison.verdict != Verdict::Inconclusive)
        return fmt::format("{}, which is {} the tolerance of {}.", range,
                           comparison.verdict == Verdict::Differs ? "beyond" : "within", maxKl);
    return fmt::format("{}. That does not show whether it is within {}: {}.", range, maxKl,
                       shift.klAtMost > maxKl ? "raise the tolerance, or `top_logprobs` under `[quality]` in both runs"
                                              : "some answers could not be compared to their end");
}

std::string describeBasis(const Recording& recording, const Findings& findings, const ArmComparison& comparison) {
    const std::string test = fmt::format("p = {}, {} against {}", figure(comparison.p.value_or(1)),
                                         counted(comparison.startsOfArm, "start"), comparison.startsOfControl);
    switch (comparison.basis) {
    case ArmComparison::Basis::Bits:
        return describeBits(recording, findings, comparison);
    case ArmComparison::Basis::PlainTexts:
        return fmt::format(
            "They agree with neutral samplers, but plain requests get other texts for {} of {}. Compare their default penalties and samplers.",
            comparison.promptsDiffering.count, counted(comparison.promptsDiffering.of, "prompt"));
    case ArmComparison::Basis::ForcedTokens:
        return fmt::format("Their own answers agree, but they give the study's text different logprobs{}.",
                           comparison.verdict == Verdict::Differs ? "" : ", and so do the control's own starts");
    case ArmComparison::Basis::SteadyControl:
        return fmt::format(
            "The control is steady, and the arm gave something else in {} of {}. That may be chance ({}); {} starts per arm would decide it.",
            comparison.startsUnlikeControl.count, counted(comparison.startsUnlikeControl.of, "start"), test,
            *comparison.startsNeeded);
    case ArmComparison::Basis::TooFewAnswers:
        return comparison.startsOfControl == 0 || comparison.startsOfArm == 0
                   ? "One of the two has no whole solo answer so far."
                   : "Too few whole solo answers to compare.";
    case ArmComparison::Basis::Permutation:
        return comparison.verdict == Verdict::Differs
                   ? fmt::format("It differs from the control by more than their noise ({}).", test)
                   : fmt::format("No difference beyond the noise ({}), which does not show that they are the same.",
                                 test);
    case ArmComparison::Basis::TooFewStarts:
        return fmt::format(
            "{} from one try to the next, so it takes {} starts per arm to tell a change from that noise ({}).",
            whoVaries(findings, comparison), *comparison.startsNeeded, test);
    case ArmComparison::Basis::FailedAnswers:
        return fmt::format("Solo answers failed, and the rest show no difference ({}).", test);
    case ArmComparison::Basis::SaturatedNoise:
        return "Every start differs from every other alike, so no change could show. Add prompts, or get logprobs.";
    case ArmComparison::Basis::OtherNodes:
        return "Their answers differ, but Slurm gave them different nodes, which may be the reason. Add starts, or name one node in `slurm`.";
    case ArmComparison::Basis::VariesUnlikeControl: {
        const ArmFindings& arm = findings.arms[comparison.arm];
        const ProbeFindings& probe = *std::ranges::find(arm.everyProbe, comparison.probe, &ProbeFindings::name);
        return fmt::format("It varies where the control was not seen to{}. {}: {}.",
                           comparison.verdict == Verdict::Differs ? "" : ", though not beyond chance",
                           traitsOf(probe.name).words.title, describeRate(recording, findings, arm, probe));
    }
    case ArmComparison::Basis::FailsUnlikeControl:
        return fmt::format("Its solo answers agree with the control's, but some requests failed ({}).",
                           uncapitalised(traitsOf(comparison.probe).words.title));
    case ArmComparison::Basis::PartOfBaseline:
        return "They agree as far as both were measured, but the control has prompts, probes, widths or lengths that this arm lacks. Measure both alike.";
    case ArmComparison::Basis::Tolerance:
        return describeTolerance(recording.study.quality.maxKl.value(), comparison);
    case ArmComparison::Basis::SavedReplies:
        return describeSavedReplies(recording, findings, comparison);
    }
    return {};
}

std::string describeEffect(const EffectSize& size) {
    std::string text =
        fmt::format("In {}, the arm lies {} from the control", nameOf(size.measure), figure(size.between));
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

} // namespace

ComparisonText textOf(const Recording& recording, const Findings& findings, const ArmComparison& comparison) {
    ComparisonText text{describeBasis(recording, findings, comparison)};
    text.summary = text.result;
    if (comparison.effect && !comparison.effect->across.empty())
        text.summary += " " + describeEffect(*comparison.effect);
    for (const Mismatch mismatch : comparison.mismatches)
        text.summary += " " + text.warnings.emplace_back(describe(mismatch));
    if (comparison.quality)
        text.quality = describe(*comparison.quality);
    return text;
}

} // namespace neartie
