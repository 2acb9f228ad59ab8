#pragma once

#include "base/json.h"
#include "model/study.h"

#include <map>

namespace neartie {

/// An arm's `edit` table, as Arm::edits holds it. Throws Error unless each key names one of `fresh`, and each value
/// has only `set` and `append`.
std::map<std::string, std::string> editsFromJson(const Json& table, const std::vector<std::string>& fresh);

/// What the copy of one of the arm's fresh files must hold. Empty if the arm does not edit it. Throws Error.
std::optional<std::string> editedContent(const Arm& arm, const std::string& freshFile, const Path& folder);

} // namespace neartie
