#include "search/trace_run.h"

#include "masking/marks.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "search/pair_tracer.h"
#include "store/recorder.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

/// A trace takes the place of an earlier attempt at the same pair, unless that one was faithful.
std::optional<TraceId> traceToReplace(const Recording& recording, const RecordedTrace& trace) {
    for (const TraceId id : recording.traces.ids())
        if (const RecordedTrace& earlier = recording.traces[id];
            earlier.asked == trace.asked && earlier.outcome != TraceOutcome::Faithful)
            return id;
    return std::nullopt;
}

/// `progress` is what the observer hears, but for the stage.
TraceId traceAndRecord(const Study& study, const Path& path, const PairToTrace& asked, Progress progress,
                       RunObserver& observer, const std::stop_token& stop) {
    auto file = std::make_unique<const RecordingFile>(path, stop);
    const Recording recording = file->load(stop);
    for (const AnswerId id : {asked.pair.a, asked.pair.b})
        if (obstacleToTracing(recording, asked.pair).empty())
            requireUnmasked(study, recording.startOf(id).arm, "trace", path);
    PairTracer tracer(study, *file, recording, asked);
    file.reset();
    Recorder recorder(path);

    observer.armsChanged(recording.study.arms);
    const auto report = [&](const std::string& stage) {
        progress.stage = fmt::format("tracing{}{}: {}", asked.cause.empty() ? "" : " ", asked.cause, stage);
        observer.progressed(progress);
    };
    RecordedTrace trace = tracer.trace(observer, report, stop);
    const TraceId id = recorder.putTrace(trace, {}, traceToReplace(recording, trace));
    try {
        if (std::optional<PairTracer::CloserLook> look = tracer.lookCloser(trace, observer, report, stop)) {
            trace.closerLook = std::move(look->records);
            recorder.putTrace(trace, look->inputs, id);
        }
    } catch (const Cancelled&) {
        // The origin is recorded already.
    }
    return id;
}

} // namespace

TraceId tracePair(const Study& study, const Path& file, const PairToTrace& asked, RunObserver& observer,
                  const std::stop_token& stop) {
    return traceAndRecord(study, file, asked, {}, observer, stop);
}

void traceCauses(const Study& study, const Path& file, RunObserver& observer, const std::stop_token& stop) try {
    const Recording recording = RecordingFile(file, stop).load(stop);
    const Findings findings = analyse(recording, stop);
    std::vector<PairToTrace> pairs = pairsToTrace(recording, findings);
    std::erase_if(pairs, [&](const PairToTrace& each) {
        return std::ranges::count(findings.investigation.value().toCure, each.cause) == 0 ||
               !obstacleToTracing(recording, each.pair).empty() ||
               std::ranges::count(recording.traces, each.cause, &RecordedTrace::cause) > 0;
    });
    for (std::size_t done = 0; const PairToTrace& each : pairs) {
        const StepProgress step{Step::Trace, static_cast<double>(done++) / static_cast<double>(pairs.size())};
        traceAndRecord(study, file, each, {.roundsDone = recording.rounds.size(), .step = step}, observer, stop);
    }
} catch (const Cancelled&) {
    // The findings say that `neartie trace` can do the rest.
}

void requireUnmasked(const Study& study, ArmId arm, std::string_view command, const Path& file) {
    if (const Arm& own = study.arms.at(arm); mentions(own, MaskMark) || contains(own.url, MaskMark))
        throw Error(fmt::format(
            "The recording has masked values in the command of \"{}\", so it cannot be started from there. Use the "
            "study file: neartie {} STUDY --out {} --resume",
            own.name, command, joinCommand(std::vector{file.string()})));
}

std::string commandToRun(const Arm& arm) {
    std::vector<std::string> words;
    words.reserve(arm.env.size());
    for (const auto& [name, value] : arm.env)
        words.push_back(fmt::format("{}={}", name, value));
    std::ranges::copy(arm.typedCommand(), std::back_inserter(words));
    return (arm.runsElsewhere() ? "By " + arm.place() + ": " : "") +
           (arm.cwd.empty() ? "" : "cd " + joinCommand(std::vector{arm.cwd}) + "; ") + joinCommand(words) +
           (arm.stop.empty() ? "" : "; " + joinCommand(arm.stop));
}

std::vector<std::string> commandsToTrace(const Recording& recording, const Pair& pair) {
    std::vector commands{commandToRun(recording.armOf(pair.a)), commandToRun(recording.armOf(pair.b))};
    commands.resize(commands[0] == commands[1] ? 1 : 2);
    return commands;
}

} // namespace neartie
