#include "analysis/remedies.h"

#include "base/text.h"
#include "engines/engine.h"
#include "model/command_line.h"
#include "model/variations.h"

#include <algorithm>

namespace neartie {
namespace {

std::span<const Remedy> remediesOf(const ArmFindings& findings) {
    const Engine* engine = findEngine(findings.engine);
    return engine != nullptr ? std::span(engine->remedies) : std::span<const Remedy>();
}

std::vector<std::string> causesThenSuspects(const ArmFindings& findings) {
    std::vector<std::string> factors = findings.causes;
    factors.insert(factors.end(), findings.suspects.begin(), findings.suspects.end());
    return factors;
}

} // namespace

std::vector<std::string> nextRemedy(const Study& study, const Arm& arm, const ArmFindings& findings) {
    for (const std::string& factor : causesThenSuspects(findings)) {
        for (const Remedy& remedy : remediesOf(findings)) {
            const std::string switches = join(remedy.switchesAt(study.widestRoundOf(arm)), " ");
            if (remedy.factor == factor &&
                std::ranges::none_of(study.arms, [&](const Arm& each) { return hasSwitch(each, switches); }))
                return splitCommand(switches);
        }
    }
    return {};
}

std::vector<std::string> suggestedSwitches(const Study& study, const Arm& arm, const ArmFindings& findings) {
    std::vector<std::string> switches;
    for (const Remedy& remedy : remediesOf(findings)) {
        if (std::ranges::count(causesThenSuspects(findings), remedy.factor) == 0)
            continue;
        for (const std::string& each : remedy.switchesAt(study.widestRoundOf(arm)))
            if (std::ranges::count(switches, each) == 0 && !hasSwitch(arm, each))
                switches.push_back(each);
    }
    return switches;
}

} // namespace neartie
