#pragma once

#include "engines/adapter.h"
#include "recording/recording.h"

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace neartie {

struct PlannedRequest {
    int prompt = 0;
    std::string variant;
    bool company = false;
    /// When to release it: how much of the solo answer's decoding has passed by then. Empty: with the round.
    std::optional<double> lag;
    /// Changes the request from the prompt's own.
    std::function<void(Request&)> shape;
};

struct PlannedRound {
    std::string probe;
    std::string step;
    int prompt = 0;
    int repetition = 0;
    std::vector<PlannedRequest> requests;

    int width() const { return static_cast<int>(requests.size()); }
};

/// Rounds that run back to back.
struct Block {
    std::string name;    ///< Unique within a start.
    int repetition = -1; ///< -1: part of the opening.
    std::vector<PlannedRound> rounds;
};

struct PlanContext {
    const Study& study;
    const Arm& arm;
    Capabilities capabilities;
    std::uint64_t seed = 0;
};

/// `copies` identical requests for a prompt, released at once.
PlannedRound roundOfCopies(std::string probe, std::string step, int prompt, int repetition, int copies = 1);

/// Every start has the same opening. Only the first pass goes on to the other probes, a repetition at a time, so
/// that a run that is stopped early has touched them all. Blocks named in `done` are left out, but never the opening.
std::vector<Block> planStart(const PlanContext& context, int pass, const std::set<std::string>& done = {});

struct PlannedStart {
    int arm = 0;
    int pass = 0;
};

/// Pass by pass, with the arms in an order that the seed shuffles anew for each.
std::vector<PlannedStart> planStarts(const Study& study, std::uint64_t seed);

} // namespace neartie
