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

} // namespace

std::vector<std::string> untriedRemedy(const Study& study, const Arm& arm, const ArmFindings& findings,
                                       const std::vector<std::string>& factors) {
    for (const std::string& factor : factors) {
        for (const Remedy& remedy : remediesOf(findings)) {
            const std::string switches = join(remedy.switchesAt(study.widestRoundOf(arm)), " ");
            if (remedy.factor == factor &&
                std::ranges::none_of(study.arms, [&](const Arm& each) { return hasSwitch(each, switches); }))
                return splitCommand(switches);
        }
    }
    return {};
}

std::vector<std::vector<std::string>> remediesAgainst(std::string_view factor, const Arm& arm,
                                                      const ArmFindings& findings, int width) {
    std::vector<std::vector<std::string>> found;
    for (const Remedy& remedy : remediesOf(findings)) {
        std::vector<std::string> switches = remedy.switchesAt(width);
        std::erase_if(switches, [&](const std::string& each) { return hasSwitch(arm, each); });
        if (remedy.factor == factor && !switches.empty())
            found.push_back(std::move(switches));
    }
    return found;
}

} // namespace neartie
