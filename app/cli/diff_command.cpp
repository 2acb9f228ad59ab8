#include "measuring.h"

#include "base/text.h"
#include "import/saved_replies.h"
#include "model/prompt_json.h"

#include <fmt/format.h>

namespace neartie::cli {
namespace {

void savePrompts(const Result& result, const Path& file) {
    const std::vector<Prompt> prompts = promptsOfDifferingRows(result.recording, result.findings);
    if (prompts.empty())
        return printRemark(result.findings.verdict != Verdict::Differs
                               ? "No row differs, so no prompts were saved."
                               : "These files do not hold their prompts, so none were saved.");
    std::string lines;
    for (const Prompt& prompt : prompts)
        lines += dumpJson(promptToJson(prompt)) + "\n";
    writeFile(file, lines);
    printRemark(fmt::format("Saved {} in {}. Name it as a study's prompt_file{}.", counted(prompts.size(), "prompt"),
                            file.string(),
                            result.recording.saved->rawPrompts ? ", with chat = false under [request]" : ""));
}

} // namespace

int diffCommand(const Arguments& arguments) {
    if (arguments.gate == "repeats")
        throw Error(
            "diff compares each file with the first, so its only gate is matches-control. Leave out --gate repeats.");
    const SavedReplies saved = readSavedReplies(std::vector<Path>(arguments.inputs.begin(), arguments.inputs.end()));
    Result result = resultOf(saved.recording);
    if (!arguments.savePrompts.empty())
        savePrompts(result, arguments.savePrompts);
    if (arguments.out.empty())
        return printResult(result, arguments);
    writeRecording(saved, arguments.out);
    return printRecorded(std::move(result), arguments, arguments.out);
}

} // namespace neartie::cli
