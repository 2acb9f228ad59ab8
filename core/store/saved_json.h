#pragma once

#include "base/json.h"
#include "model/saved_runs.h"

// How a recording stores what it took from saved files. The readers throw Error.

namespace neartie {

Json savedToJson(const SavedOrigin& origin);
Json savedToJson(const SavedRow& row);
SavedOrigin savedOriginFromJson(const Json& json);
SavedRow savedRowFromJson(const Json& json);

} // namespace neartie
