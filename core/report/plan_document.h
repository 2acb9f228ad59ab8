#pragma once

#include "base/json.h"
#include "report/document.h"

namespace neartie {

/// What a study will do, told before any server is met. An engine that lacks a capability will do less.
struct PlanOutline {
    struct Row {
        int arm = 0;
        std::string probe;
        std::size_t rounds = 0;
        std::size_t requests = 0;
        std::string obstacle;
    };
    std::vector<Row> rows;
    std::size_t starts = 0;
    std::size_t requests = 0;
};

PlanOutline outlineOf(const Study& study);
Document documentOf(const Study& study, const PlanOutline& outline);
Json outlineToJson(const Study& study, const PlanOutline& outline);

} // namespace neartie
