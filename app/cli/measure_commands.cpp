#include "measuring.h"
#include "output.h"

#include "base/text.h"
#include "import/merge.h"
#include "import/study_file.h"
#include "masking/masker.h"
#include "model/prompt_json.h"
#include "model/variations.h"
#include "probes/probe.h"
#include "report/plan_document.h"
#include "store/recording_file.h"
#include "wording/changes_text.h"

#include <nlohmann/json.hpp>

#include <set>

namespace neartie::cli {
namespace {

Result resultOfPlan(const Study& study, const RunOptions& options) {
    if (std::error_code ignored; !options.resume && !exists(options.out, ignored))
        printRemark(join(outlineOf(study).sentences, "\n"));
    return measure(study, options);
}

int measureByPlan(const Study& study, const Arguments& arguments) {
    RunOptions options = runOptionsOf(study, arguments);
    options.budget = budgetOf(arguments, std::nullopt);
    return printRecorded(resultOfPlan(study, options), arguments, options.out);
}

/// Forced answers are what gives a distance, so a study that has a tolerance or a baseline always has them.
Study withQuality(Study study) {
    if (study.probes.empty())
        for (const Probe* each : probesOf(study))
            if (each->listed() && std::ranges::count(study.probes, each->name()) == 0)
                study.probes.emplace_back(each->name());
    if (study.answers().isGenerated && std::ranges::count(study.probes, probe::Quality) == 0)
        study.probes.emplace_back(probe::Quality);
    return study;
}

std::size_t distinctPromptsOf(const Study& study) {
    std::set<std::string> prompts;
    for (const Prompt& prompt : study.prompts)
        prompts.insert(prompt.text + prompt.messages + prompt.body + prompt.extra);
    return prompts.size();
}

int measureAgainstBaseline(const Study& study, Arguments arguments) {
    RunOptions options = runOptionsOf(study, arguments);
    options.budget = budgetOf(arguments, std::nullopt);
    options.baseline = std::make_shared<const Recording>(RecordingFile(arguments.against).load());
    const auto merged = [&](const Recording& now) { return mergeFirstArms(*options.baseline, "baseline", now, "now"); };
    // A prompt that the baseline lacks would go unchecked.
    if (const Recording planned = merged({.study = Masker(study).mask(study)});
        planned.study.givenPrompts().size() < distinctPromptsOf(study))
        throw Error(fmt::format("The study has prompts that {} lacks. Record the baseline again, from this study.",
                                arguments.against));
    Result result = resultOf(merged(resultOfPlan(study, options).recording));
    if (arguments.gate.empty() || arguments.gate == "matches-control") {
        arguments.gate = "matches-control";
        result.text.headline = headlineAgainstBaseline(result.recording, result.findings);
        result.text.howOften = result.text.comparisons.at(ArmId{1}).result;
        result.findings.verdict = verdictAt(result.findings, Gate::MatchesControl);
    }
    result.keys["changes"] = changesBetween(result.recording, ControlArm, ArmId{1});
    return printRecorded(std::move(result), arguments, options.out);
}

} // namespace

int runCommand(const Arguments& arguments) {
    Study study = expandSweep(studyOfFile(arguments.inputs.front()));
    if (arguments.nodes > 1 && std::ranges::none_of(study.arms, [](const Arm& arm) { return arm.slurm.has_value(); }))
        throw Error(
            "--nodes is for arms that run through Slurm, and this study has none. Give an arm `slurm`, or leave out --nodes.");
    study.nodes = arguments.nodes.value_or(study.nodes);
    study.quality.maxKl = arguments.maxKl ? arguments.maxKl : study.quality.maxKl;
    if (study.quality.maxKl || !arguments.against.empty())
        study = withQuality(std::move(study));
    if (!arguments.against.empty() && study.arms.size() > 1)
        throw Error(
            "--against compares one arm with the baseline, and this study has several. Keep one, or leave out --against.");
    if (!arguments.dryRun)
        return arguments.against.empty() ? measureByPlan(study, arguments) : measureAgainstBaseline(study, arguments);
    const PlanOutline outline = outlineOf(study);
    arguments.json ? printJson(outlineToJson(study, outline)) : printDocument(documentOf(study, outline));
    return NoDifference;
}

int demoCommand(const Arguments& arguments) {
    return measureByPlan(demoStudy(), arguments);
}

int checkCommand(const Arguments& arguments) {
    constexpr double BudgetOfCheck = 120;
    const std::optional<Seconds> budget = budgetOf(arguments, BudgetOfCheck);
    if (arguments.inputs.empty() && !arguments.namesWorkload())
        throw Error("Give the server's URL, or --curl FILE.");
    Study study = studyOfAddress(arguments);
    if (arguments.promptTokens)
        study.prompts.push_back(promptFromJson({{"generated_tokens", *arguments.promptTokens}}));
    if (!arguments.widths.empty())
        study.widths = arguments.widths;
    study.rounds = arguments.rounds.value_or(study.rounds);
    // As a key of the arm, it also reaches a pasted request.
    study.arms.front().request.maxTokens = arguments.maxTokens;
    RunOptions options = runOptionsOf(study, arguments);
    options.budget = budget;
    return printRecorded(measure(study, options), arguments, options.out);
}

} // namespace neartie::cli
