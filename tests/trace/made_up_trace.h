#pragma once

#include "base/json.h"
#include "model/recording.h"
#include "trace/trace_findings.h"

#include <nlohmann/json.hpp>

#include <map>
#include <set>

namespace neartie::test {

/// Writes the trace of one request to a model that has no arithmetic, only differences where a test puts them.
struct MadeUpTrace {
    static constexpr std::size_t PromptLength = 4;
    static constexpr std::size_t Length = 6; ///< So the answer has three tokens.

    /// Three layers of NORM, ATTEND and ADD, and then the logits.
    MadeUpTrace();

    Json nodes = Json::array();
    std::vector<int> tokens{10, 11, 12, 13, 14, 15};
    std::vector<std::size_t> rowsOfSteps{4, 1, 1};
    std::set<std::pair<std::size_t, std::string>> changed; ///< Positions and keys.
    double margin = 1;
    std::map<int, Json> tops; ///< By position, where it is not token 7 with that margin.

    std::string text() const;
};

/// An answer whose tokens lead their runners-up by these margins.
PayloadPtr answerWithMargins(const std::vector<double>& margins, std::int32_t id = 7);
/// One arm, two answers, and a faithful trace of them.
Recording recordingOfTrace(const std::array<PayloadPtr, 2>& answers, const std::array<std::string, 2>& files,
                           std::array<int, 2> rounds = {});
Recording recordingOfTrace(const MadeUpTrace& a, const MadeUpTrace& b);

} // namespace neartie::test
