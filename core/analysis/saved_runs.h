// What saved files show beyond their pairs of answers: the rows of two runs, and a trainer against its sampler.
#pragma once

#include "evidence/logprob_mismatch.h"
#include "model/recording.h"
#include "observation/comparer.h"

#include <map>
#include <string>
#include <vector>

namespace neartie {

/// One score of an evaluation, over the rows that could be compared and have it in both runs.
struct ScoreChange {
    std::string name;
    std::size_t rows = 0;
    double before = 0, after = 0; ///< The means.
    std::vector<PromptId> up, down;
    double p = 1; ///< The sign test of those.
};

/// The rows of one run, against those of the first.
struct RowCounts {
    std::size_t compared = 0;
    // These show nothing, and are not among the compared ones.
    std::size_t cached = 0, otherPrompt = 0, failed = 0;
    std::vector<ScoreChange> scores;
    /// The generation settings in which the runs differ: for each name, its value in the first and in the other.
    std::map<std::string, std::pair<std::string, std::string>> otherSettings;
    std::vector<PromptId> differing;
};

struct Findings;

/// The findings of a recording that was made from saved files. Each answer's baseline is that of the first run.
Findings analyseSavedRuns(const Recording& recording);
/// The rows that differ, as prompts to send again. Empty if the files do not hold their prompts.
std::vector<Prompt> promptsOfDifferingRows(const Recording& recording, const Findings& findings);

} // namespace neartie
