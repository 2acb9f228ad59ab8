#pragma once

#include "base/json.h"
#include "model/study.h"

#include <string_view>

namespace neartie {

/// Puts an arm's own request keys into a body that is otherwise sent as it is, under the names that its route has for
/// them. Without this, two arms that differ only in those keys would get the same request.
void applyOverrides(Json& body, std::string_view route, const RequestOverrides& overrides);

} // namespace neartie
