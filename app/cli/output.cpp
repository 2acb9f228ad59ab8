#include "output.h"

#include "base/error.h"
#include "base/text.h"
#include "report/findings_json.h"
#include "report/junit.h"
#include "report/terminal.h"
#include "store/recording_file.h"

#include <nlohmann/json.hpp>

#include <iostream>

#include <sys/ioctl.h>
#include <unistd.h>

namespace neartie::cli {
namespace {

void writeOut(const std::string& text) {
    if (!(std::cout << text << std::flush) && errno != EPIPE)
        throw Error("Cannot write the results: " + systemError() + ".");
}

} // namespace

std::optional<std::size_t> terminalColumns(int descriptor) {
    winsize size{};
    const char* kind = std::getenv("TERM");
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || (kind != nullptr && std::string_view(kind) == "dumb"))
        return std::nullopt;
    return size.ws_col < 40 ? 80 : size.ws_col;
}

void printError(std::string_view message, bool json) {
    printRemark("neartie: " + std::string(message));
    if (json)
        std::cout << dumpJson({{"error", message}}) << std::endl;
}

void printRemark(std::string_view message) {
    std::cerr << printable(message, true) + "\n";
}

void printDocument(const Document& document, bool everything) {
    const std::optional<std::size_t> columns = terminalColumns(STDOUT_FILENO);
    writeOut(toTerminal(document, {.columns = std::min<std::size_t>(columns.value_or(120), 120),
                                   .colour = columns && std::getenv("NO_COLOR") == nullptr,
                                   .brief = !everything}));
}

// In ASCII, so that no character of an answer can steer a terminal.
void printJson(const Json& json) {
    writeOut(json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n");
}

Result resultOf(Recording recording, std::optional<TraceId> trace) {
    Result result{std::move(recording)};
    result.findings = analyse(result.recording);
    result.findings.leadTrace = trace ? trace : result.findings.leadTrace;
    result.text = textOf(result.recording, result.findings);
    return result;
}

int printResult(const Result& result, const Arguments& arguments) {
    const auto& [recording, findings, text, keys, answer, sections, hasLines] = result;
    if (arguments.json) {
        Json json = findingsToJson(recording, findings, text);
        json.update(keys);
        printJson(json);
    } else {
        Document document = documentOf(recording, findings, text);
        if (sections)
            document.sections = *sections;
        if (!hasLines)
            document.lines.clear();
        printDocument(document, arguments.all || sections);
    }
    const Gate gate = arguments.gate.empty()        ? Gate::Both
                      : arguments.gate == "repeats" ? Gate::Repeats
                                                    : Gate::MatchesControl;
    if (gate == Gate::MatchesControl && findings.comparisons.empty())
        printRemark("No arm was compared with a control, so the gate cannot pass. Add an arm, or use neartie compare.");
    const Verdict verdict = answer.value_or(verdictAt(findings, gate));
    if (!arguments.junit.empty())
        writeJunit(arguments,
                   answer ? toJunit(recording.study.name, verdict, text.detail()) : toJunit(findings, text, gate));
    return verdict == Verdict::Differs ? Differs : verdict == Verdict::NoDifferenceSeen ? NoDifference : Inconclusive;
}

void writeJunit(const Arguments& arguments, const std::string& xml) {
    if (arguments.junit.empty())
        return;
    if (std::error_code ignored; std::filesystem::is_regular_file(arguments.junit, ignored))
        if (const std::string start = readFileStart(arguments.junit, 64);
            !trim(start).empty() && !trim(start).starts_with('<'))
            throw Error(arguments.junit +
                        " exists and is not XML, so --junit will not replace it. Choose another name.");
    writeFile(arguments.junit, xml, Overwrite::Yes);
}

Path recordingPath(const Study& study, const Arguments& arguments) {
    if (arguments.resume && arguments.out.empty())
        throw Error("--resume needs --out, to say which recording to go on with.");
    const Path folder = access(".", W_OK) == 0 ? Path() : std::filesystem::temp_directory_path();
    return arguments.out.empty() ? unusedPath(folder, study.name, RecordingExtension) : Path(arguments.out);
}

} // namespace neartie::cli
