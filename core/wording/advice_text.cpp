#include "base/text.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "wording/wording.h"

#include <fmt/format.h>

namespace neartie {

std::string everydayCommand(const Arm& arm) {
    std::vector<std::string> words;
    for (const auto& [name, value] : arm.env)
        if (!contains(value, "{port}"))
            words.push_back(fmt::format("{}={}", name, joinCommand(std::vector{value})));
    const std::vector<std::string> command = arm.typedCommand();
    words.push_back(joinCommand(flagValue(command, "--port") == "{port}" ? withoutFlag(command, "--port") : command));
    return join(words, " ");
}

std::string describe(const Recording& recording, const Findings& findings, const Advice& advice) {
    using enum Advice::Action;
    const std::string switches = "`" + joinCommand(advice.switches) + "`";
    switch (advice.action) {
    case FreePort:
        return fmt::format("Port {} is taken, so measure the server that holds it, or stop that server.",
                           advice.number);
    case MendAndResume:
        return "Mend the fault that the note names, and then resume.";
    case ReadLog:
        return "Look in the server's log for the requests that failed.";
    case Resume:
        return "Resume to measure the rest, with a larger budget if it had one.";
    case MoreStarts:
        return fmt::format("Set `starts = {}` and resume{}.", advice.number,
                           recording.merged ? " both recordings, and then compare them again" : "");
    case GiveCommands:
        return fmt::format(
            "Neartie cannot restart a server that it did not start. Give each arm its `command`, and measure with {} starts.",
            advice.number);
    case MoreRounds:
        return "Run it again with more `rounds`, to tell the suspects from each other and from chance.";
    case SeedRequest:
        return "Set the request's temperature to 0, or give it a seed.";
    case SendTheRest:
        return "Send what the notes say was left out, or give more `--budget` if that ran out.";
    case AddQuality:
        return "Add `quality` to the study's `probes`, to measure how much this matters.";
    case Investigate:
        return "Investigate the server, to find the cause.";
    case InvestigateAnew:
        return "Investigate anew: the server without switches no longer showed the difference, so no cure can be confirmed.";
    case SearchOn:
        return fmt::format("Resume with a larger `--budget`, to {}.",
                           advice.switches.empty() ? "try more switches" : "confirm " + switches);
    case GiveSwitches:
        return advice.switches.empty()
                   ? "Give switches of your own with `--try`, or export the report to share the case."
                   : fmt::format("Keep {}, and give `--try` other switches against what remains.", switches);
    case TrySwitches:
        if (!recording.study.arms[advice.arm].launched())
            return fmt::format("Start the server with {}, which is untried, and check it again.", switches);
        return fmt::format("Try {}, which is untried, {}, or let `neartie investigate` search.", switches,
                           advice.arm == ControlArm ? "as another arm"
                                                    : fmt::format("in a copy of “{}”", findings.arms[advice.arm].name));
    case UseCure:
        if (const Arm cured = withSwitches(recording.study.arms.front(), advice.switches);
            cured.invariant && cured.request == recording.study.arms.front().request)
            return fmt::format("Start the server as `{}`, or export the report to share the case.",
                               everydayCommand(cured));
        if (advice.switches.front().starts_with(RequestField))
            return fmt::format(
                "Use {}, where `{}` marks a field to give in every request. Or export the report to share the case.",
                switches, RequestField);
        return fmt::format("Start the server {}{}, or export the report to share the case.",
                           advice.switches.front() == Without ? "" : "with ", switches);
    case Widen:
        return findings.investigation
                   ? "To cover more, raise `--budget` and the limits that `neartie investigate --help` lists."
                   : "To cover more, run `neartie investigate`, or raise `widths` and `max_tokens`: in a study, or as `--widths` and `--max-tokens` of `check`.";
    case Export:
        return "Export the report to share it.";
    case None:
        break;
    }
    if (recording.saved && recording.saved->turns)
        return "To find what moves these answers, give one of these files to `neartie investigate --requests`.";
    return recording.saved    ? "To see what the server does with these requests, give it to `neartie investigate`."
           : recording.merged ? "To compare them with their starts interleaved, make them two arms of one study."
                              : "Measure what is missing: the full report says why each probe has no result.";
}

} // namespace neartie
