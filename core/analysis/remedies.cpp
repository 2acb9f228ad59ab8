#include "analysis/remedies.h"

#include "base/text.h"
#include "engines/engine.h"
#include "model/command_line.h"
#include "model/parts.h"
#include "model/variations.h"

#include <algorithm>

namespace neartie {
namespace {

/// In the order in which to try them, with their values filled in. `arm` is one of the recording's.
std::vector<Remedy> remediesOf(const Recording& recording, const Arm& arm, int width) {
    const auto id = idAt<ArmId>(&arm - recording.study.arms.data());
    const auto start =
        std::ranges::find_if(recording.starts, [&](const Start& each) { return each.arm == id && each.metServer(); });
    const Engine* engine = start != recording.starts.end() ? findEngine(start->engine) : nullptr;
    ServerSetup setup{.version = engine != nullptr ? valueOf(start->facts, "Engine version") : "",
                      .width = width,
                      .slotCount = numberInFact(recording, id, SlotsFact).value_or(width)};
    if (engine != nullptr) {
        // The machine behind a URL is unknown, and most have a GPU.
        const std::string system = valueOf(start->facts, "System");
        setup.hasGpu = system.empty() || !valueOf(start->facts, "GPU").empty();
        setup.hasOtherCpu = !system.empty() && !contains(system, "x86_64");
    }
    if (id == ControlArm && recording.map) {
        const MapFindings map = analyseMap(*recording.map);
        setup.backends = map.backends;
        setup.rowsUnderEveryBoundary = map.rowsUnderEveryBoundary();
    }

    std::vector<Remedy> remedies;
    for (const RecordedTrace& trace : recording.traces)
        if (trace.outcome == TraceOutcome::OnlyWithFusion && recording.startOf(trace.asked[1]).arm == id)
            remedies.push_back({trace.cause, {join(switchesAgainstFusion(), " ")}});
    // Each engine has its own flag for speculation, and the arm's command shows which.
    remedies.push_back({probe::Speculation});
    std::ranges::transform(speculationFlagsOf(arm), std::back_inserter(remedies.back().switches), switchThatRemoves);
    for (const Remedy& remedy : engine != nullptr ? engine->remedies : std::vector<Remedy>())
        remedies.push_back({remedy.factor, remedy.switchesFor(setup)});
    std::erase_if(remedies, [](const Remedy& remedy) { return remedy.switches.empty(); });
    return remedies;
}

} // namespace

bool servedOnlyAnAblation(const Recording& recording, ArmId arm) {
    return onlyRemoves(recording.study.arms[arm]) && std::ranges::none_of(recording.rounds, [&](const Round& round) {
               return recording.starts[round.start].arm == arm && round.aim.purpose == Purpose::Screen;
           });
}

std::vector<std::string> untriedRemedy(const Recording& recording, const Arm& arm,
                                       const std::vector<std::string>& factors) {
    const Study& study = recording.study;
    const auto wasTried = [&](const std::string& switches) {
        for (const ArmId each : study.armIds())
            if (hasSwitch(study.arms[each], switches) && !servedOnlyAnAblation(recording, each))
                return true;
        return false;
    };
    for (const std::string& factor : factors) {
        for (const Remedy& remedy : remediesOf(recording, arm, study.widestRoundOf(arm))) {
            const std::string switches = join(remedy.switches, " ");
            if (remedy.factor == factor && !wasTried(switches))
                return splitCommand(switches);
        }
    }
    return {};
}

std::vector<std::vector<std::string>> remediesAgainst(std::string_view factor, const Recording& recording, int width) {
    const Arm& arm = recording.study.arms.front();
    std::vector<std::vector<std::string>> found;
    for (const Remedy& remedy : remediesOf(recording, arm, width)) {
        std::vector<std::string> switches = remedy.switches;
        std::erase_if(switches, [&](const std::string& each) { return hasSwitch(arm, each); });
        if (remedy.factor == factor && !switches.empty())
            found.push_back(std::move(switches));
    }
    return found;
}

} // namespace neartie
