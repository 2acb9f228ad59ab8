#include "measuring.h"
#include "output.h"

#include "base/text.h"
#include "import/drafts.h"
#include "model/command_line.h"
#include "search/investigate.h"
#include "store/recording_file.h"

#include <fmt/format.h>

namespace neartie::cli {
namespace {

/// A workload goes to the server that the command or the study starts, and not to its own address.
Study withWorkload(Study study, const Arguments& arguments) {
    if (arguments.namesWorkload()) {
        const Study pasted = studyOfWorkload(arguments, study.arms.front().launched());
        study.prompts = pasted.prompts;
        study.workload = pasted.workload;
        study.request.chat = pasted.request.chat;
        study.request.extra = RequestOverrides{.extra = study.request.extra}.appliedTo(pasted.request).extra;
        for (const auto& [name, value] : pasted.arms.front().headers)
            study.arms.front().headers.try_emplace(name, value);
        if (Arm& arm = study.arms.front(); arm.model.empty())
            arm.model = pasted.arms.front().model;
    }
    return withRequestFlags(std::move(study), arguments);
}

Study studyOfTarget(const Arguments& arguments) {
    const std::string target = arguments.inputs.empty() ? "" : arguments.inputs.front();
    if (!arguments.command.empty())
        return withWorkload(studyOfServerCommand(arguments), arguments);
    if (target.empty() && !arguments.namesWorkload())
        throw Error(
            "Give a server's URL, a study file, --requests FILE, or -- and the server's command, as in: neartie investigate -- llama-server -m model.gguf");
    if (std::error_code ignored; target.ends_with(".toml") || std::filesystem::is_regular_file(target, ignored))
        return withWorkload(studyOfFile(target), arguments);
    if (!target.empty() && !isPastedAddress(target))
        throw Error(fmt::format(
            "{0} is neither a file nor a URL. If it is a server's command, write: neartie investigate -- {0}", target));
    return studyOfAddress(arguments);
}

} // namespace

int investigateCommand(const Arguments& arguments) {
    const std::optional<Seconds> budget = budgetOf(arguments, DefaultBudgetSeconds);
    const Study given = withPlaceFlags(studyOfTarget(arguments), arguments);
    RunOptions options = runOptionsOf(given, arguments);
    const std::optional<Path> resumed = arguments.resume ? std::optional(options.out) : std::nullopt;
    const Study study = studyToInvestigate(given, resumed);
    if (given.arms.size() > 1 || given.sweep)
        printRemark(fmt::format("Only the first arm, {}, is investigated. To compare arms, use neartie run.",
                                given.arms.front().name));
    options.budget = budget;
    // A resumed investigation keeps its limits, unless the flags give others.
    const std::optional<Limits> earlier =
        resumed && exists(*resumed) ? RecordingFile(*resumed).load().study.investigation : std::nullopt;
    options.investigation = {arguments.limits.over(earlier.value_or(defaultLimitsFor(study.arms.front()))),
                             arguments.switches};
    return printRecorded(measure(study, options), arguments, options.out);
}

} // namespace neartie::cli
