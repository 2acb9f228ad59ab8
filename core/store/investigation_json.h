// What an investigation added to a study, as a recording stores it beside that study.
#pragma once

#include "base/json.h"
#include "model/study.h"

namespace neartie {

/// The study must have been investigated.
Json investigationToJson(const Study& study);

/// Throws Error.
Study withInvestigationFromJson(Study given, const Json& table);

} // namespace neartie
