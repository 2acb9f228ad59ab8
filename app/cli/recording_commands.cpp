#include "commands.h"
#include "output.h"

#include "base/error.h"
#include "base/text.h"
#include "recording/merge.h"
#include "recording/recording_file.h"
#include "report/bundle.h"
#include "server/one_shot.h"

#include <fmt/format.h>

#include <iostream>

namespace neartie::cli {
namespace {

/// Only the window's program can draw. It is optional, so its absence or failure leaves the report without figures.
std::vector<Figure> drawFigures(const Path& recording) {
    const Path painter = programFolder() / "neartie-gui";
    if (!exists(painter)) {
        printRemark("The bundle will have no figures: they need neartie-gui, which is not installed beside neartie.");
        return {};
    }
    const TemporaryFolder folder;
    std::vector<Figure> figures;
    try {
        runToEnd({painter.string(), absolute(recording).string(), "--figures", folder.path().string()}, Seconds(300));
        const std::string captions = readFile(folder / "captions.tsv");
        for (const std::string_view line : split(captions, '\n'))
            if (const std::vector<std::string_view> fields = split(line, '\t'); fields.size() == 2)
                figures.push_back({std::string(fields[0]), std::string(fields[1]), readFile(folder / fields[0])});
    } catch (const Error& failure) {
        printRemark(fmt::format("The bundle will have no figures: {}", failure.what()));
    }
    return figures;
}

} // namespace

int showCommand(const Arguments& arguments) {
    return printFindings(RecordingFile(arguments.inputs.front()).load(), arguments);
}

int compareCommand(const Arguments& arguments) {
    const std::string& control = arguments.inputs[0];
    const std::string& other = arguments.inputs[1];
    return printFindings(mergeFirstArms(RecordingFile(control).load(), control, RecordingFile(other).load(), other),
                         arguments);
}

int exportCommand(const Arguments& arguments) {
    const Path recording = arguments.inputs.front();
    const Path zip = arguments.out.empty() ? unusedPath("", recording.stem().string(), ".zip") : Path(arguments.out);
    const RecordingFile opens(recording);
    exportBundle(recording, zip, {.figures = drawFigures(recording)});
    std::cout << printable(fmt::format("Wrote {} ({} kB).", zip.string(), grouped(file_size(zip) / 1000 + 1))) << "\n";
    return NoDifference;
}

} // namespace neartie::cli
