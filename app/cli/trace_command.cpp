#include "interrupt.h"
#include "measuring.h"
#include "output.h"
#include "progress_bar.h"

#include "base/text.h"
#include "bundle/operator_export.h"
#include "model/variations.h"
#include "report/findings_json.h"
#include "report/trace_sections.h"
#include "runner/arm_server.h"
#include "search/trace_run.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie::cli {
namespace {

/// Empty if the recording has no two answers to compare.
std::optional<PairToTrace> chosenPair(const Recording& recording, const std::vector<PairToTrace>& candidates,
                                      const Arguments& arguments) {
    if (!arguments.pair.empty()) {
        for (const int number : arguments.pair)
            if (number < 0 || number >= std::ssize(recording.answers))
                throw Error(fmt::format("There is no answer {}: the recording has {}, numbered from 0.", number,
                                        counted(recording.answers.size(), "answer")));
        return PairToTrace{{AnswerId{arguments.pair[0]}, AnswerId{arguments.pair[1]}}};
    }
    std::vector<std::string> causes;
    for (const PairToTrace& each : candidates) {
        if (arguments.cause.empty() || each.cause == arguments.cause)
            return each;
        if (!each.cause.empty())
            causes.push_back(each.cause);
    }
    if (arguments.cause.empty())
        return std::nullopt;
    throw Error(fmt::format("No answers differ under \"{}\". {}", arguments.cause,
                            causes.empty() ? "Nothing differs in this recording."
                                           : fmt::format("Give --cause one of these: {}.", join(causes, ", "))));
}

Verdict verdictOfTrace(const Findings& findings, std::optional<TraceId> id) {
    if (id && (findings.traces[*id].origin || findings.traces[*id].outcome == TraceOutcome::OnlyWithFusion))
        return Verdict::Differs;
    // Two answers that agree do not make up for others that differ, or for a run that is incomplete.
    const bool agree = id && findings.traces[*id].wasRead() && !findings.traces[*id].answersDiffer &&
                       !findings.traces[*id].promptsDiffer;
    return agree && findings.verdict == Verdict::NoDifferenceSeen ? Verdict::NoDifferenceSeen : Verdict::Inconclusive;
}

} // namespace

int traceCommand(const Arguments& arguments) {
    const std::stop_token stop = stopOnInterrupt();
    const std::optional<RecordingToExtend> given = recordingToExtend(arguments);
    const RecordingToExtend source =
        given ? *given : recordingToExtend(expandSweep(studyOfFile(arguments.inputs.front())), arguments);
    const Recording before = RecordingFile(source.file).load();
    const std::vector<PairToTrace> candidates = pairsToTrace(before, analyse(before));
    const std::optional<PairToTrace> asked = chosenPair(before, candidates, arguments);
    std::optional<TraceId> id;
    try {
        if (asked && source.isForeign && obstacleToTracing(before, asked->pair).empty())
            printRemark("Running, from the recording: " + join(commandsToTrace(before, asked->pair), "\nand: "));
        if (ProgressBar bar; asked)
            id = tracePair(source.study, source.file, *asked, bar, stop);
    } catch (const Cancelled&) {
        printRemark("The trace was stopped.");
    }

    const RecordingFile file(source.file);
    Result result = resultOf(file.load(), id);
    const Findings& findings = result.findings;
    result.keys = tracesToJson(result.recording, findings, result.text, id);
    result.answer = result.findings.verdict = verdictOfTrace(findings, id);
    result.sections =
        id ? std::vector{traceSection(result.recording, findings, result.text, *id)} : std::vector<Section>();
    if (result.answer != Verdict::Differs)
        result.text.headline = id ? result.text.traces[*id].headline : "Nothing was traced.";
    const int status = printRecorded(result, arguments, source.file);
    std::vector<std::string> others;
    for (const PairToTrace& each : candidates)
        if (!each.cause.empty() && each.cause != asked.value().cause && obstacleToTracing(before, each.pair).empty())
            others.push_back(each.cause);
    if (!others.empty())
        printRemark(fmt::format("\nWith --cause, the recording can also be traced for: {}.", join(others, ", ")));
    try {
        if (id && findings.traces[*id].origin && !arguments.operatorFolder.empty())
            printRemark(join(exportOperator(file, findings, *id, arguments.operatorFolder), "\n"));
        else if (!arguments.operatorFolder.empty())
            printRemark("No operator was written, because the trace has no origin.");
    } catch (const Error& failure) {
        // The one JSON object has been printed already.
        printError(failure.what(), false);
        return Failure;
    }
    return status;
}

} // namespace neartie::cli
