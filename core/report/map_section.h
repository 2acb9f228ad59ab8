#pragma once

#include "base/json.h"
#include "report/document.h"

namespace neartie {

// The recording must have a map.
Section mapSection(const KernelMap& map, const MapFindings& found, const MapText& text);
/// The keys `boundaries` and `map`.
Json mapToJson(const KernelMap& map, const MapFindings& found, const MapText& text);

} // namespace neartie
