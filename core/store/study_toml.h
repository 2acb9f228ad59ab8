#pragma once

#include "model/study.h"

#include <functional>
#include <string>
#include <string_view>

namespace neartie {

/// Looks at a study that was read, and throws KeyError for what it will not have.
using StudyCheck = std::function<void(const Study&)>;

/// Reads a study file's text. `file` names it in errors, and relative paths start from its folder. An Error, also one
/// from `check`, gives the file, the line and the cause.
Study studyFromToml(std::string_view toml, const Path& file, const StudyCheck& check);

/// TOML that parses to an equal study.
std::string toToml(const Study& study);

} // namespace neartie
