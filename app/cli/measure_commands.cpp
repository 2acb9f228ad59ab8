#include "commands.h"
#include "interrupt.h"
#include "output.h"
#include "progress_bar.h"

#include "base/clock.h"
#include "base/json_values.h"
#include "base/text.h"
#include "import/curl_command.h"
#include "import/study_file.h"
#include "model/command_line.h"
#include "model/prompt_json.h"
#include "model/variations.h"
#include "report/plan_document.h"
#include "runner/server_kind.h"
#include "store/recording_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie::cli {
namespace {

/// Throws if no server answered, which is an error and not a verdict.
void requireAnswers(const Recording& recording, const Path& file, bool resumed) {
    const auto turnedAway = [](const Answer& answer) { return answer.httpStatus >= 401 && answer.httpStatus <= 405; };
    const auto failed = std::ranges::find(recording.starts, Status::Failed, &Start::status);
    if (failed == recording.starts.end() || !std::ranges::all_of(recording.answers, turnedAway))
        return;
    bool logged = false;
    {
        const RecordingFile stored(file);
        for (const StartId start : recording.starts.ids())
            logged = logged || !stored.log(start).empty();
    }
    if (!logged && !resumed)
        std::filesystem::remove(file);
    const std::string arm = recording.study.arms.size() > 1 ? recording.study.arms[failed->arm].name + ": " : "";
    throw Error(arm + failed->error + (logged ? fmt::format("\nThe whole log is in {}.", file.string()) : ""));
}

int measure(const Study& study, const Arguments& arguments, std::optional<Seconds> budget = {}) {
    const std::stop_token stop = stopOnInterrupt();
    const Path file = recordingPath(study, arguments);
    Run run(study, {.out = file, .resume = arguments.resume, .seed = arguments.seed, .budget = budget});
    const std::size_t startsBefore = run.snapshot().starts.size();
    {
        if (!budget && !arguments.resume)
            printRemark(join(outlineOf(study).sentences, "\n"));
        ProgressBar bar(study);
        run.execute(bar, stop);
    }
    const Recording recording = run.snapshot();
    requireAnswers(recording, file, arguments.resume);
    const int status = printFindings(recording, arguments,
                                     RunOutcome{file, recording.starts.size() > startsBefore || !arguments.resume});
    printRemark(fmt::format("\nRecorded in {0}. Look at it: neartie-gui {0}. Share it: neartie export {0}",
                            joinCommand(std::vector{file.string()})));
    return status;
}

Study studyOfCurlFile(const std::string& file) {
    const std::string command = readLines(file);
    const Path folder = Path(file).parent_path();
    if (const std::string caveat = caveatOfCurl(command, folder); !caveat.empty())
        fmt::print(stderr, "{}\n", printable(caveat));
    return studyFromCurl(command, folder);
}

} // namespace

int runCommand(const Arguments& arguments) {
    const Path file = arguments.inputs.front();
    if (is_regular_file(file) && kindOf(file) != FileKind::Other)
        throw Error(fmt::format("{0} is a recording, not a study. See it with: neartie show {0}", file.string()));
    const Study study = expandSweep(loadStudy(file));
    if (!arguments.dryRun)
        return measure(study, arguments);
    const PlanOutline outline = outlineOf(study);
    arguments.json ? printJson(outlineToJson(study, outline)) : printDocument(documentOf(study, outline));
    return NoDifference;
}

int demoCommand(const Arguments& arguments) {
    return measure(demoStudy(), arguments);
}

int checkCommand(const Arguments& arguments) {
    if (!(arguments.budgetSeconds > 0 && arguments.budgetSeconds < 1e7))
        throw Error("--budget must be a number of seconds above 0.");
    if (arguments.inputs.empty() && arguments.curl.empty())
        throw Error("Give the server's URL, or --curl FILE.");
    Study study = arguments.curl.empty() ? checkStudy({}) : studyOfCurlFile(arguments.curl);
    Arm& arm = study.arms.front();
    // A pasted key is for the pasted address.
    if (!arguments.inputs.empty())
        arm = {.name = arm.name, .url = arguments.inputs.front(), .model = arm.model};
    if (!arguments.model.empty())
        arm.model = arguments.model;
    if (!arguments.apiKeyEnv.empty())
        arm.apiKeyEnv = arguments.apiKeyEnv;
    if (arguments.curl.empty() && !arguments.prompts.empty())
        study.prompts.clear();
    else if (arguments.curl.empty() && servesDecisions(arm))
        study.prompts = {defaultDecision()};
    for (const std::string& text : arguments.prompts)
        study.prompts.push_back({.text = text});
    if (arguments.promptTokens)
        study.prompts.push_back(promptFromJson({{"generated_tokens", *arguments.promptTokens}}));
    if (!arguments.widths.empty())
        study.widths = arguments.widths;
    study.rounds = arguments.rounds.value_or(study.rounds);
    // As a key of the arm, it also reaches a pasted request.
    arm.request.maxTokens = arguments.maxTokens;
    return measure(study, arguments, Seconds(arguments.budgetSeconds));
}

} // namespace neartie::cli
