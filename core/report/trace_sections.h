#pragma once

#include "base/json.h"
#include "report/document.h"
#include "wording/wording.h"

namespace neartie {

Section traceSection(const Recording& recording, const Findings& findings, const FindingsText& text, TraceId id);

/// Null if it is not set.
Json expertsToJson(const std::optional<ExpertChanges>& experts);

/// The keys `faithful` and `origin`, which are those of `lead`, and `traces`.
Json tracesToJson(const Recording& recording, const Findings& findings, const FindingsText& text,
                  std::optional<TraceId> lead);

} // namespace neartie
