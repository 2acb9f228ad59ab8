#include "measuring.h"

#include "base/json_values.h"
#include "base/text.h"
#include "import/curl_command.h"
#include "import/drafts.h"
#include "import/request_log.h"
#include "import/study_file.h"
#include "interrupt.h"
#include "masking/harmless.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "output.h"
#include "progress_bar.h"
#include "runner/arm_server.h"
#include "runner/server_kind.h"
#include "store/recording_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace neartie::cli {
namespace {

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
    throw ServerFailure(arm + failed->error + (logged ? fmt::format("\nThe whole log is in {}.", file.string()) : ""));
}

} // namespace

Study studyOfWorkload(const Arguments& arguments, bool serverIsLaunched) {
    PastedStudy read = arguments.curl.empty()
                           ? studyOfRequestsFile(arguments.requests)
                           : studyFromCurl(readLines(arguments.curl), Path(arguments.curl).parent_path());
    if (serverIsLaunched || arguments.allowCalls)
        read.study.workload = read.withCalls;
    if (const std::string caveat = read.caveat(); !caveat.empty())
        printRemark(caveat);
    return read.study;
}

std::optional<Seconds> budgetOf(const Arguments& arguments, std::optional<double> otherwise) {
    const std::optional<double> seconds = arguments.budgetSeconds ? arguments.budgetSeconds : otherwise;
    if (seconds && !(*seconds > 0 && *seconds < 1e7))
        throw Error("--budget must be a number of seconds above 0.");
    return seconds ? std::optional(Seconds(*seconds)) : std::nullopt;
}

Study studyOfFile(const Path& file) {
    if (is_regular_file(file) && kindOf(file) != FileKind::Other)
        throw Error(fmt::format("{0} is a recording, not a study. See it with: neartie show {0}", file.string()));
    Study study = loadStudy(file);
    std::ranges::for_each(study.notes, printRemark);
    return study;
}

Study studyOfAddress(const Arguments& arguments) {
    Study study = arguments.namesWorkload() ? studyOfWorkload(arguments, false) : checkStudy({});
    if (arguments.inputs.empty() && study.arms.front().url.empty())
        throw Error(arguments.requests +
                    " does not say where its server is. Give the server's URL too, or -- and its command.");
    // A pasted key is for the pasted address.
    if (Arm& arm = study.arms.front(); !arguments.inputs.empty()) {
        arm = {.name = arm.name, .url = arguments.inputs.front(), .model = arm.model, .headers = arm.headers};
        std::erase_if(arm.headers, [](const auto& header) {
            return namesSecret(header.first) && !contains(header.second, KeyPlaceholder);
        });
    }
    study = withRequestFlags(std::move(study), arguments);
    if (!arguments.namesWorkload() && arguments.prompts.empty() && servesDecisions(study.arms.front()))
        study.prompts = {defaultDecision()};
    return study;
}

Study studyOfServerCommand(const Arguments& arguments) {
    if (!arguments.inputs.empty())
        throw Error(fmt::format("Give either {} or a command after --, and not both.", arguments.inputs.front()));
    // One word with spaces in it is a whole command that was put in quotes.
    const bool quoted = arguments.command.size() == 1 && !std::filesystem::exists(arguments.command.front());
    return studyOfCommand(quoted ? arguments.command.front() : joinCommand(arguments.command),
                          splitCommand(arguments.ssh));
}

Study withPlaceFlags(Study study, const Arguments& arguments) {
    if (!arguments.ssh.empty())
        study.arms.front().ssh = splitCommand(arguments.ssh);
    if (arguments.slurm)
        study.arms.front().slurm = splitCommand(*arguments.slurm);
    return study;
}

RecordingToExtend recordingToExtend(const Study& study, const Arguments& arguments) {
    const RunOptions options = runOptionsOf(study, arguments);
    const Recording recording = measure(study, options).recording;
    return {options.out, withAdditionsOf(recording.study, withEnginesOfItsKind(study))};
}

std::optional<RecordingToExtend> recordingToExtend(const Arguments& arguments) {
    const Path given = arguments.inputs.front();
    const FileKind kind = is_regular_file(given) ? kindOf(given) : FileKind::Other;
    if (kind == FileKind::Bundle)
        throw Error(fmt::format(
            "{} is a bundle, whose commands and paths are masked. Unpack its study.toml, make the commands right for this "
            "machine, and give that.",
            given.string()));
    if (kind == FileKind::Other)
        return std::nullopt;
    if (arguments.resume || arguments.seed)
        throw Error(
            "--resume and --seed are for measuring a study, and a recording is not measured again. Leave them out.");
    const Study study = RecordingFile(given).load().study;
    if (arguments.out.empty())
        return RecordingToExtend{given, study, true};
    // Some of its rows are then in that file.
    if (std::error_code ignored; exists(Path(given.string() + "-wal"), ignored))
        throw Error(fmt::format("{} is unfinished, so it cannot be copied. Leave out --out.", given.string()));
    writeFile(arguments.out, readFile(given, 4096 * MiB));
    return RecordingToExtend{arguments.out, study, true};
}

Study withRequestFlags(Study study, const Arguments& arguments) {
    Arm& arm = study.arms.front();
    if (!arguments.model.empty())
        arm.model = arguments.model;
    if (!arguments.apiKeyEnv.empty())
        arm.apiKeyEnv = arguments.apiKeyEnv;
    if (!arguments.namesWorkload() && !arguments.prompts.empty())
        study.prompts.clear();
    for (const std::string& text : arguments.prompts)
        study.prompts.push_back({.text = text});
    return study;
}

Result measure(const Study& study, const RunOptions& options) {
    const std::stop_token stop = stopOnInterrupt();
    Run run(study, options);
    std::set<std::string> places;
    for (const Arm& arm : run.snapshot().study.arms)
        if (arm.runsElsewhere() && places.insert(arm.place()).second)
            printRemark(fmt::format("Servers will be started by: {}", arm.place()));
    const std::size_t startsBefore = run.snapshot().starts.size();
    {
        ProgressBar bar;
        run.execute(bar, stop);
    }
    Recording recording = RecordingFile(options.out).load();
    requireAnswers(recording, options.out, options.resume);
    // Such an arm is not the one that the study describes, so nothing can be said of it.
    for (const Start& start : std::span(recording.starts).subspan(startsBefore))
        if (!valueOf(start.facts, NotLoadedFact).empty() && !recording.study.arms[start.arm].isTrial())
            throw Error(fmt::format("{}: {}", recording.study.arms[start.arm].name, start.error));
    const bool sentAnything = recording.starts.size() > startsBefore || !options.resume;
    Result result = resultOf(std::move(recording));
    result.keys["measured"] = sentAnything;
    // An earlier difference stands. An earlier pass says nothing of the server as it is now.
    if (!sentAnything) {
        result.keys["complete"] = std::exchange(result.findings.complete, false);
        result.findings.verdict = verdictAt(result.findings, Gate::Both);
        result.text.headline =
            "Nothing was measured: the recording was complete already, so these findings are those of the earlier run.";
        result.text.next = "To measure again, record to a new file.";
    }
    return result;
}

RunOptions runOptionsOf(const Study& study, const Arguments& arguments) {
    return {.out = recordingPath(study, arguments), .resume = arguments.resume, .seed = arguments.seed};
}

int printRecorded(Result result, const Arguments& arguments, const Path& file) {
    result.keys["recording"] = file.string();
    const int status = printResult(result, arguments);
    printRemark(fmt::format("\nRecorded in {0}. Look at it: neartie-gui {0}. Share it: neartie export {0}",
                            joinCommand(std::vector{file.string()})));
    return status;
}

} // namespace neartie::cli
