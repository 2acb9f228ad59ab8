#include "measuring.h"

#include "base/text.h"
#include "interrupt.h"
#include "progress_bar.h"
#include "report/map_section.h"
#include "search/investigate.h"
#include "search/map_run.h"
#include "search/trace_run.h"
#include "store/recording_file.h"

namespace neartie::cli {
namespace {

/// A map lies in a recording. This short run of the first arm makes one, and shows which engine the server is.
Study briefStudyOf(const Study& given) {
    Study study = studyToInvestigate(given, std::nullopt);
    study.prompts.resize(1);
    study.workload = {};
    study.probes = {probe::Repeat, probe::Width};
    study.starts = study.rounds = 1;
    study.widths = {1, 4};
    study.request.maxTokens = 4;
    return study;
}

RecordingToExtend recordingToMap(const Arguments& arguments) {
    if (arguments.command.empty() && arguments.inputs.empty())
        throw Error(
            "Give -- and the server's command, a study file or a recording, as in: neartie map -- llama-server -m model.gguf");
    if (const auto given = arguments.command.empty() ? recordingToExtend(arguments) : std::nullopt)
        return *given;
    const Study study =
        withRequestFlags(withPlaceFlags(arguments.command.empty() ? studyOfFile(arguments.inputs.front())
                                                                  : studyOfServerCommand(arguments),
                                        arguments),
                         arguments);
    return recordingToExtend(arguments.resume ? study : briefStudyOf(study), arguments);
}

} // namespace

int mapCommand(const Arguments& arguments) {
    const std::stop_token stop = stopOnInterrupt();
    const RecordingToExtend source = recordingToMap(arguments);
    if (source.isForeign && obstacleToMapping(RecordingFile(source.file).load()).empty())
        printRemark("Running, from the recording: " + commandToRun(source.study.arms.front()));
    try {
        ProgressBar bar;
        addKernelMap(source.study, source.file, bar, stop);
    } catch (const Cancelled&) {
        printRemark("The map was stopped.");
        return Inconclusive;
    }

    Result result = resultOf(RecordingFile(source.file).load());
    const MapFindings& found = result.findings.map.value();
    // Fused kernels and the order of cells are not in a map.
    const bool isUnexplained = !found.differs() && result.findings.arms.front().verdict == Verdict::Differs;
    result.answer = result.findings.verdict = found.differs()                   ? Verdict::Differs
                                              : found.isWhole && !isUnexplained ? Verdict::NoDifferenceSeen
                                                                                : Verdict::Inconclusive;
    result.text.headline = result.text.map.value().headline +
                           (isUnexplained ? " But the server's answers differ, so run `neartie trace`." : "");
    result.sections = {mapSection(*result.recording.map, found, *result.text.map)};
    result.hasLines = false;
    return printRecorded(std::move(result), arguments, source.file);
}

} // namespace neartie::cli
