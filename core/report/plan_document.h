#pragma once

#include "base/json.h"
#include "report/document.h"

namespace neartie {

/// What a study will do, told before any server is met. An engine that lacks a capability will do less.
struct PlanOutline {
    struct Row {
        ArmId arm{};
        std::string probe;
        std::size_t rounds = 0;
        std::size_t requests = 0;
        std::string obstacle;
    };
    std::vector<Row> rows;
    std::size_t starts = 0;
    std::size_t requests = 0;
    double soloTokens = 0;           ///< The work, as tokens generated alone.
    std::optional<int> startsNeeded; ///< Set if there are too few to compare arms that vary.
    /// What the design can show, and about how long it will take.
    std::vector<std::string> sentences;
};

/// Its rows are of the study with its sweep expanded, which is what the other two take.
PlanOutline outlineOf(const Study& given);
Document documentOf(const Study& study, const PlanOutline& outline);
Json outlineToJson(const Study& study, const PlanOutline& outline);

} // namespace neartie
