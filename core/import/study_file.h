#pragma once

#include "base/error.h"
#include "model/study.h"
#include "store/study_toml.h"

#include <string>
#include <vector>

namespace neartie {

/// Something that keeps a study from running.
struct StudyProblem {
    int arm = -1;    ///< -1: the study itself.
    std::string key; ///< As in the file: "widths", "request.max_tokens", "command".
    std::string message;
};

std::vector<StudyProblem> findProblems(const Study& study);

/// Reads and checks a study. An Error gives the file, the line and the cause. Nothing is run.
Study loadStudy(const Path& file);
/// The same for text. `file` names it in errors, and relative paths start from its folder.
Study parseStudy(std::string_view toml, const Path& file);
/// A study of the lab, which needs no download.
Study demoStudy();

} // namespace neartie
