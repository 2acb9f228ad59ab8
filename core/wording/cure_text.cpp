#include "wording/cure_text.h"

#include "base/text.h"
#include "wording/terms.h"

#include <fmt/format.h>

namespace neartie {
namespace {

/// Those of the trial's remaining factors that it did, or did not, see at work.
std::vector<std::string> remainingIn(const Trial& trial, bool seen) {
    std::vector<std::string> factors = trial.remaining;
    std::erase_if(factors, [&](const std::string& factor) {
        const auto result = trial.byFactor.find(factor);
        return seen != (result != trial.byFactor.end() && result->second.outcome == TrialResult::Outcome::Remains);
    });
    return factors;
}

bool gaveNoResult(const Trial& trial) {
    return trial.cures.empty() && remainingIn(trial, true).empty();
}

std::string describeTrial(const Study& study, const Trial& trial) {
    const auto inWords = [&](const std::vector<std::string>& factors) { return factorsInWords(factors, study.kind()); };
    std::vector<std::string> lost;
    for (const auto& [isLost, what] : {std::pair(trial.serialises, "the batch (requests take turns)"),
                                       {trial.keepsCache == Witness::Refuted, "the prefix cache"},
                                       {trial.lessContext, "some context"}})
        addOnce(lost, isLost ? what : "");
    std::vector<std::string> kept;
    addOnce(kept, trial.keepsBatch ? "the batch" : "");
    addOnce(kept, trial.keepsCache == Witness::Shown ? "the prefix cache" : "");
    const Arm& arm = study.arms[trial.arm];
    const Probe::Words left = inWords(remainingIn(trial, true));
    const Probe::Words open = inWords(remainingIn(trial, false));
    return joinSentences(
        {fmt::format("{} {} {}{}.", arm.isTrial() ? "`" + arm.name + "`" : "“" + arm.name + "”",
                     trial.confirmed ? "fixes" : "seems to fix", inWords(trial.cures).factor,
                     trial.confirmed ? "" : ", which is not confirmed on fresh starts"),
         kept.empty() ? "" : fmt::format("It keeps {}.", listed(kept)),
         lost.empty() ? "" : fmt::format("It gives up {}.", listed(lost)),
         trial.speed ? fmt::format("It runs at {:.0f}% of the speed at width {}.", 100 * *trial.speed, trial.speedWidth)
                     : "",
         left.factor.empty()
             ? ""
             : fmt::format("{} still {} answers.", capitalised(left.factor), left.plural ? "change" : "changes"),
         open.factor.empty() ? "" : fmt::format("Its effect on {} could not be told.", open.factor)});
}

} // namespace

std::string describeCure(const Recording& recording, const Findings& findings) {
    const Study& study = recording.study;
    const std::optional<Investigation>& found = findings.investigation;
    if (findings.cure && found && found->cureThatKeepsBatch)
        return describeTrial(study, *findings.cure) +
               " The best that keeps the batch: " + describeTrial(study, found->trials[*found->cureThatKeepsBatch]);
    if (findings.cure)
        return describeTrial(study, *findings.cure);
    if (!study.arms.front().launched())
        return "Not tried: switches need the server's command.";
    if (!found)
        return "Not searched for. `neartie investigate` does that.";
    if (found->trials.empty() && found->toCure.empty())
        return "Not tried, since no cause was found to cure.";
    if (found->trials.empty())
        return findings.complete && findings.arms.front().remedy.empty()
                   ? "Not tried: Neartie knows no switch against that on this engine."
                   : "Not tried: the run ended first.";
    const auto open = static_cast<std::size_t>(std::ranges::count_if(found->trials, gaveNoResult));
    return joinSentences(
        {open == found->trials.size()
             ? ""
             : fmt::format("None was found in {} of switches.", counted(found->trials.size() - open, "set")),
         open == 0 ? ""
                   : fmt::format("{} of switches gave no result, and may still be a cure.", counted(open, "set"))});
}

std::string describeEvidence(const Findings& findings, const FindingsText& text, const Trial& trial) {
    const ArmFindings& arm = findings.arms[trial.arm];
    if (const std::vector<std::string>& errors = text.arms[trial.arm].errors; !errors.empty())
        return std::string(split(errors.front(), '\n').front());
    if (arm.failed > 0)
        return describe(Share{arm.failed, arm.answers}, "answer") + " failed or were cut.";
    if (arm.evidence && arm.evidence < findings.arms.front().evidence)
        return fmt::format("The server then gives only {}, which can hide a difference.", nameOf(*arm.evidence));
    return trial.confirmed ? fmt::format("It held in {} over {}. {}", counted(trial.freshAttempts, "attempt"),
                                         counted(trial.freshStarts, "fresh start"), text.arms[trial.arm].covered)
                           : "";
}

std::string outcomeOf(const Trial& trial) {
    if (trial.cures.empty())
        return gaveNoResult(trial) ? "no result" : "no cure";
    return fmt::format("{}, {}", trial.curesAll() ? "cure" : "partial cure",
                       trial.confirmed ? "confirmed" : "unconfirmed");
}

} // namespace neartie
