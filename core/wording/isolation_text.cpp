#include "wording/isolation_text.h"

#include "base/text.h"
#include "wording/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

FindingsText textOfTrial(const Trial& trial) {
    return textOf(trial.lastRun->recording, trial.lastRun->findings);
}

std::string describeCure(const Isolation& isolation) {
    const Trial& trial = *std::ranges::find(isolation.trials, *isolation.switches, &Trial::switches);
    std::string text = fmt::format("With {}, no difference in {} from {}.", listed(trial.switches),
                                   counted(trial.rounds, "round"), counted(trial.starts, "fresh start"));
    if (trial.serialises)
        text += " It repeats only because requests no longer overlap; no set was found that keeps the batch.";
    else if (isolation.requestsOverlapped)
        text += " Requests still share a batch.";
    if (isolation.tooFewRounds)
        text += " The difference was so rare that this is fewer than it takes to rule it out.";
    return text;
}

} // namespace

std::string describe(const Isolation& isolation) {
    if (!isolation.complete)
        return "It was stopped before a cure was confirmed. Resume it to go on.";
    const Trial& asItIs = isolation.trials.front();
    if (asItIs.verdict != Verdict::Differs)
        return (asItIs.verdict == Verdict::NoDifferenceSeen
                    ? "The arm needs no switch. "
                    : "The arm as it is gave no verdict, so there is nothing to cure yet. ") +
               textOfTrial(asItIs).detail;
    if (isolation.switches)
        return describeCure(isolation);
    if (isolation.trials.size() == 1)
        return "Neartie knows no switch for this cause on this engine. Give some to try.";
    return fmt::format("None of {} of these switches makes the arm repeat. Give other switches to try.",
                       counted(isolation.trials.size() - 1, "set"));
}

std::string describe(const Trial& trial) {
    const FindingsText text = textOfTrial(trial);
    return text.arms.front().headline + (trial.verdict == Verdict::Inconclusive ? " " + text.detail : "");
}

} // namespace neartie
