#pragma once

#include "commands.h"

#include "base/json.h"
#include "report/document.h"

#include <nlohmann/json.hpp>

namespace neartie::cli {

/// All that a command with a verdict prints. A command may add to it first.
struct Result {
    Recording recording;
    Findings findings;
    FindingsText text;
    Json keys = Json::object(); ///< What the command adds to the JSON of the findings.
    /// Set if the command asks a question of its own, such as whether a cure was found. It then gives the exit status.
    std::optional<Verdict> answer;
    /// If set, these are printed whole, in place of the report's.
    std::optional<std::vector<Section>> sections;
    bool hasLines = true; ///< Whether the run's labelled lines are printed.
};

/// `trace` is the one to lead with, if not the findings' own.
Result resultOf(Recording recording, std::optional<TraceId> trace = {});

void printError(std::string_view message, bool json);
/// A line on standard error, for what is no result.
void printRemark(std::string_view message);
void printDocument(const Document& document, bool everything = true);
void printJson(const Json& json);

/// Prints it and writes JUnit as the flags ask, and gives the exit status.
int printResult(const Result& result, const Arguments& arguments);
/// Writes the file, if the flags ask for one.
void writeJunit(const Arguments& arguments, const std::string& xml);
/// The recording that the flags name, or an unused one.
Path recordingPath(const Study& study, const Arguments& arguments);

/// The width of the terminal on a descriptor, if there is one.
std::optional<std::size_t> terminalColumns(int descriptor);

} // namespace neartie::cli
