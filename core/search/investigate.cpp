#include "search/investigate.h"

#include "engines/engine.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "probes/probe.h"
#include "runner/run_context.h"
#include "runner/runner.h"
#include "search/settle.h"
#include "search/steps.h"
#include "store/recording_file.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

// The shares of the time left that these steps may take. The cure has the rest, or leaves some for a trace.
constexpr double ShareForShow = 0.15;
constexpr double ShareForShrink = 0.35;
/// Shrink gets this too if each of its attempts costs a start. The cure loses little, since it counts the same starts.
constexpr double ShareForStarts = 0.25;
constexpr double ShareForTrace = 0.15;

/// The hard stop at the end of the budget cuts a round short, so the steps aim to end a little before it.
constexpr double ShareOfBudgetPlanned = 0.98;

void takeSteps(Experimenter& experimenter, const InvestigationOptions& options, InvestigationEnd& end) {
    const bool canCure = experimenter.study().arms.front().launched();
    StepMeter& meter = experimenter.meter();

    meter.begin(Step::Find, 1);
    findCauses(experimenter, end.triedTheBasics);
    if (experimenter.found().toCure.empty())
        return;
    meter.begin(Step::Show, canCure ? ShareForShow : 2 * ShareForShow);
    showChangedText(experimenter);
    const std::vector<std::string>& causes = experimenter.control().causes;
    const double costly = !causes.empty() && std::ranges::all_of(causes, actsOncePerStart) ? ShareForStarts : 0;
    meter.begin(Step::Shrink, canCure ? ShareForShrink + costly : 1);
    shrinkCauses(experimenter, options.ablate);
    if (canCure) {
        const bool willTrace = tracerOf(experimenter.control().engine) != Tracer::None;
        meter.begin(Step::Cure, willTrace ? 1 - ShareForTrace : 1);
        cureCauses(experimenter, options.switches, options.remedies);
    }
}

} // namespace

Study studyToInvestigate(const Study& study, const std::optional<Path>& resumed) {
    Study alone = expandSweep(study);
    alone.arms.resize(std::min<std::size_t>(alone.arms.size(), 1));
    alone.sweep.reset();
    // The user chose none of these, and an investigation turns to the others by itself where it needs them.
    if (alone.prompts == defaultPrompts())
        alone.prompts.resize(1);
    for (Arm& arm : alone.arms)
        arm.sweepValue.clear();
    std::error_code ignored;
    return resumed && exists(*resumed, ignored) && !canResume(RecordingFile(*resumed).load(), alone) ? study : alone;
}

Limits defaultLimitsFor(const Arm& control) {
    return control.launched()
               ? Limits()
               : Limits{.width = 8, .promptTokens = 1024, .answerTokens = 128, .generatedTokens = 20'000};
}

Limits GivenLimits::over(const Limits& otherwise) const {
    return {.width = width.value_or(otherwise.width),
            .promptTokens = promptTokens.value_or(otherwise.promptTokens),
            .answerTokens = answerTokens.value_or(otherwise.answerTokens),
            .requests = requests.value_or(otherwise.requests),
            .idleSeconds = idleSeconds.value_or(otherwise.idleSeconds),
            .generatedTokens = generatedTokens.value_or(otherwise.generatedTokens)};
}

Limits widerThan(Limits limits) {
    limits.width = std::min(2 * limits.width, 4096);
    for (int* limit : {&limits.promptTokens, &limits.answerTokens, &limits.requests, &limits.generatedTokens})
        *limit = std::min(*limit, INT32_MAX / 2) * 2;
    return limits;
}

Limits limitsOfPlan(const Study& study) {
    const Arm& control = study.arms.front();
    return {.width = givenPartOf(study).widestRoundOf(control),
            .promptTokens = 0,
            .answerTokens = study.requestFor(control).maxTokens,
            .idleSeconds = 0};
}

void checkInvestigation(const Study& study, const InvestigationOptions& options) {
    if (!options.switches.empty() && !study.arms.empty() && !study.arms.front().launched())
        throw Error("Switches can be tried only on a server that Neartie starts. Give the first arm a `command`.");
    const auto require = [](double value, double least, double most, const char* what) {
        if (!(value >= least && value <= most))
            throw Error(fmt::format("The limit on {} must be from {} to {}.", what, least, most));
    };
    require(options.limits.width, 1, 4096, "the width");
    require(options.limits.promptTokens, 0, INT32_MAX, "a prompt's tokens");
    require(options.limits.answerTokens, 1, INT32_MAX, "an answer's tokens");
    require(options.limits.requests, 0, INT32_MAX, "the fewest answers");
    require(options.limits.generatedTokens, 0, INT32_MAX, "generated tokens");
    require(options.limits.idleSeconds, 0, 86400, "the idle pause");
    for (const std::string& each : options.switches)
        if (splitCommand(each).empty())
            throw Error("A switch to try is empty. Write flags, or NAME=value.");
}

InvestigationEnd investigate(Testbed& testbed, const InvestigationOptions& options, double budget,
                             RunObserver& observer) {
    StepMeter meter(testbed, observer, budget * ShareOfBudgetPlanned);
    meter.skipBy(options.skipTo);
    Experimenter experimenter(testbed, meter);
    InvestigationEnd end;
    try {
        takeSteps(experimenter, options, end);
        experimenter.endStart();
    } catch (const Cancelled&) {
        end.status = Status::Stopped;
    } catch (const StartError&) {
        end.status = Status::Failed;
    }
    return end;
}

} // namespace neartie
