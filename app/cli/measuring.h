// What the commands that measure have in common.
#pragma once

#include "commands.h"

#include "base/clock.h"
#include "output.h"
#include "search/run.h"

namespace neartie::cli {

/// The budget that the flags give, or else this one.
std::optional<Seconds> budgetOf(const Arguments& arguments, std::optional<double> otherwise);

/// Throws Error if the file is a recording.
Study studyOfFile(const Path& file);

/// The study of the file that --curl or --requests names. It has that file's calls if they may be sent.
Study studyOfWorkload(const Arguments& arguments, bool serverIsLaunched);
/// A short study of the server that the workload or the URL names, with the request flags. If both do, the URL counts.
Study studyOfAddress(const Arguments& arguments);

/// A study of the server's command that follows `--`.
Study studyOfServerCommand(const Arguments& arguments);
/// The study with its first arm run where --ssh and --slurm say.
Study withPlaceFlags(Study study, const Arguments& arguments);

/// A recording to add a trace or a map to, and the study that can start its servers.
struct RecordingToExtend {
    Path file;
    Study study;
    bool isForeign = false; ///< The user has not just written its commands down.
};
/// Measures the study first.
RecordingToExtend recordingToExtend(const Study& study, const Arguments& arguments);
/// The recording that the arguments name, or with --out its copy. Empty if they name a study. Throws Error for a
/// bundle.
std::optional<RecordingToExtend> recordingToExtend(const Arguments& arguments);

/// The study with the prompts, model and key that the flags give.
Study withRequestFlags(Study study, const Arguments& arguments);

/// Shows progress, and stops on an interrupt. Throws if no server answered, which is an error and not a verdict.
Result measure(const Study& study, const RunOptions& options);
/// Prints the result and where its recording is, and gives the exit status.
int printRecorded(Result result, const Arguments& arguments, const Path& file);

RunOptions runOptionsOf(const Study& study, const Arguments& arguments);

} // namespace neartie::cli
