#include "measuring.h"
#include "output.h"

#include "base/text.h"
#include "import/study_file.h"
#include "model/prompt_json.h"
#include "model/variations.h"
#include "report/plan_document.h"

#include <nlohmann/json.hpp>

namespace neartie::cli {
namespace {

int measureByPlan(const Study& study, const Arguments& arguments) {
    const RunOptions options = runOptionsOf(study, arguments);
    if (std::error_code ignored; !arguments.resume && !exists(options.out, ignored))
        printRemark(join(outlineOf(study).sentences, "\n"));
    return printRecorded(measure(study, options), arguments, options.out);
}

} // namespace

int runCommand(const Arguments& arguments) {
    Study study = expandSweep(studyOfFile(arguments.inputs.front()));
    if (arguments.nodes > 1 && std::ranges::none_of(study.arms, [](const Arm& arm) { return arm.slurm.has_value(); }))
        throw Error(
            "--nodes is for arms that run through Slurm, and this study has none. Give an arm `slurm`, or leave out --nodes.");
    study.nodes = arguments.nodes.value_or(study.nodes);
    if (!arguments.dryRun)
        return measureByPlan(study, arguments);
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
    if (arguments.inputs.empty() && arguments.curl.empty())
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
