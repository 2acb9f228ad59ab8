#include "analysis/remedies.h"

#include "base/text.h"
#include "engines/engine.h"
#include "model/command_line.h"
#include "model/parts.h"
#include "model/variations.h"

#include <algorithm>

namespace neartie {
namespace {

std::vector<Remedy> remediesOf(const Arm& arm, const ArmFindings& findings) {
    const Engine* engine = findEngine(findings.engine);
    std::vector<Remedy> remedies = engine != nullptr ? engine->remedies : std::vector<Remedy>();
    // Each engine has its own flag for speculation, and the arm's command shows which.
    Remedy off{probe::Speculation};
    std::ranges::transform(speculationFlagsOf(arm), std::back_inserter(off.switches), switchThatRemoves);
    if (!off.switches.empty())
        remedies.push_back(std::move(off));
    return remedies;
}

} // namespace

bool servedOnlyAnAblation(const Recording& recording, ArmId arm) {
    return onlyRemoves(recording.study.arms[arm]) && std::ranges::none_of(recording.rounds, [&](const Round& round) {
               return recording.starts[round.start].arm == arm && round.aim.purpose == Purpose::Screen;
           });
}

std::vector<std::string> untriedRemedy(const Recording& recording, const Arm& arm, const ArmFindings& findings,
                                       const std::vector<std::string>& factors) {
    const Study& study = recording.study;
    const auto wasTried = [&](const std::string& switches) {
        for (const ArmId each : study.armIds())
            if (hasSwitch(study.arms[each], switches) && !servedOnlyAnAblation(recording, each))
                return true;
        return false;
    };
    for (const std::string& factor : factors) {
        for (const Remedy& remedy : remediesOf(arm, findings)) {
            const std::string switches = join(remedy.switchesAt(study.widestRoundOf(arm)), " ");
            if (remedy.factor == factor && !wasTried(switches))
                return splitCommand(switches);
        }
    }
    return {};
}

std::vector<std::vector<std::string>> remediesAgainst(std::string_view factor, const Arm& arm,
                                                      const ArmFindings& findings, int width) {
    std::vector<std::vector<std::string>> found;
    for (const Remedy& remedy : remediesOf(arm, findings)) {
        std::vector<std::string> switches = remedy.switchesAt(width);
        std::erase_if(switches, [&](const std::string& each) { return hasSwitch(arm, each); });
        if (remedy.factor == factor && !switches.empty())
            found.push_back(std::move(switches));
    }
    return found;
}

} // namespace neartie
