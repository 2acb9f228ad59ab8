#pragma once

#include "base/json.h"
#include "model/study.h"

#include <optional>

namespace neartie {

/// A study with the keys of its file, and with everything that files gave it written out. Recordings store this.
/// What an investigation added is left out, so that the result can be run like any other study.
Json studyToJson(const Study& whole);
/// Throws KeyError. Without a folder, keys that name a file are refused, so that a recording can read nothing.
Study studyFromJson(const Json& table, const std::optional<Path>& folder);

} // namespace neartie
