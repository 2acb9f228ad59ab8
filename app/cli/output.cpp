#include "output.h"

#include "base/error.h"
#include "base/text.h"
#include "report/findings_json.h"
#include "report/terminal.h"

#include <nlohmann/json.hpp>

#include <iostream>

#include <sys/ioctl.h>
#include <unistd.h>

namespace neartie::cli {
namespace {

int statusOf(Verdict verdict) {
    return verdict == Verdict::Differs ? Differs : verdict == Verdict::NoDifferenceSeen ? NoDifference : Inconclusive;
}

void printResult(const std::string& text) {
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
    printResult(toTerminal(document, {.columns = std::min<std::size_t>(columns.value_or(120), 120),
                                      .colour = columns && std::getenv("NO_COLOR") == nullptr,
                                      .everything = everything}));
}

// In ASCII, so that no character of an answer can steer a terminal.
void printJson(const Json& json) {
    printResult(json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n");
}

int printFindings(const Recording& recording, const Arguments& arguments, const Path& file) {
    const Findings findings = analyse(recording);
    if (arguments.json) {
        Json json = findingsToJson(recording, findings);
        if (!file.empty())
            json["recording"] = file.string();
        printJson(json);
    } else {
        printDocument(documentOf(recording, findings), arguments.all);
    }
    return statusOf(findings.verdict);
}

} // namespace neartie::cli
