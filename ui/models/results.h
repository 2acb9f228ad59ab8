#pragma once

#include "kit/theme.h"
#include "report/document.h"
#include "store/recording_file.h"

#include <QString>

#include <memory>

namespace neartie::ui {

/// A recording with its findings and their sentences. A worker makes it, and nothing changes it afterwards.
struct Results {
    Path path;
    std::shared_ptr<const RecordingFile> file; ///< For reading logs and raw replies, on a worker.
    bool resumable = false;                    ///< A recording file can be resumed. One inside a bundle cannot.
    Recording recording;
    Findings findings;
    FindingsText text;
    Document document; ///< Empty while a run is going.
    std::shared_ptr<const TemporaryFolder>
        folder; ///< Set if `path` is in it, as it is for replies that were just opened.

    std::vector<ArmId> armsExplored; ///< Those that have tries at the bench.
    bool isArriving = false;         ///< Answers that are not whole may still be on their way.

    ArmId armOf(AnswerId answer) const { return recording.startOf(answer).arm; }
    QString armName(ArmId arm) const;
    /// "four slots: width 4, staggered, round 2, copy 3"
    QString describe(AnswerId answer) const;
    /// How the two answers differ, in a sentence.
    QString describePair(AnswerId a, AnswerId b) const;
    /// The letter of the answer's state. Each request that a probe derives from a prompt has its own letters,
    /// which a superscript number tells apart.
    QString stateName(AnswerId answer) const;
};
using ResultsPtr = std::shared_ptr<const Results>;

/// Results that have no file. Throws Cancelled on a stop.
Results resultsOf(Recording recording, const std::stop_token& stop);
/// Reads the disk. Throws Error, or Cancelled on a stop.
ResultsPtr loadResults(const Path& path, const std::stop_token& stop = {});
ResultsPtr loadReplies(const std::vector<Path>& files);

/// The first arms of two recordings, with the older as the control. The results have no file.
ResultsPtr loadComparison(const Path& one, const Path& other, const std::stop_token& stop);
/// Gives an arm of a recording another name. Throws Error.
void renameArm(const Path& recording, ArmId arm, const std::string& name);

/// The words on the button that follows the advice. Empty if there is none.
QString buttonTextOf(const Results& results);

/// A study of the rows in which saved runs differ. Empty if none does, or the files do not hold their prompts.
std::optional<Study> studyOfDifferingRows(const Results& results);

/// The prompt's text, shortened. A pasted request that is sent unchanged is labelled so.
QString promptName(const Prompt& prompt, std::size_t longest);

/// How a verdict is shown.
struct VerdictLook {
    QString sign;
    QString words;
    Tone tone;
};
VerdictLook lookOf(Verdict verdict);

/// The investigation of a real llama-server that is built in. It uses the disk, and throws Error.
ResultsPtr loadSampleResults(const std::stop_token& stop);

} // namespace neartie::ui
