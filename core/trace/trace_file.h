// Reads what a tracer wrote. docs/trace.md describes the format.
#pragma once

#include "base/json.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// One operator of a graph.
struct TraceNode {
    std::string
        key; ///< Names the same node in another graph. It ends in a space and a count of the like nodes before it.
    std::string op, tensor, backend;
    int layer = -1; ///< -1 outside the layers.
    bool hashed = false;
    bool sketched = false;
    bool outputsOnly = false; ///< It runs only for the rows whose logits are wanted.
    std::size_t bytesPerRow = 0;
    std::string inputTypes, parameters;
    std::string weights, weightsHash, weightsLayout; ///< Empty if it reads none.
    /// The earlier nodes that it is computed from and that have no hash.
    std::vector<std::size_t> unhashedSources;
};
using TraceGraph = std::vector<TraceNode>;

/// One forward pass.
struct TraceStep {
    std::size_t graph = 0;
    int round = -1;
    std::size_t firstRow = 0, rows = 0, outputs = 0;
};

/// The experts that one layer's router chose for a row, and by how much the last of them led the best of the others.
struct RouterChoice {
    int layer = 0;
    std::vector<int> experts;
    std::optional<double> margin;
};

/// One token of one request, in one step.
struct TraceRow {
    std::size_t step = 0;
    std::int64_t token = 0;
    std::size_t position = 0;
    std::optional<std::size_t> parent; ///< The row that computed the token before it.
    /// Set if its logits were computed: the likeliest token, and its lead over the next.
    std::optional<std::int64_t> likeliest;
    double margin = 0;
    std::vector<std::pair<std::int32_t, double>>
        logprobs; ///< Of the likeliest few tokens. Only ggml's tracer has them.
    /// Empty if the row's own record was left out of the file.
    std::string context, hashes, sketches;
    std::vector<RouterChoice> choices;

    /// Empty if that node holds nothing for this row.
    std::string_view hashOf(std::size_t node) const;
};

struct TraceFile {
    std::string tracer;  ///< "ggml 0.9.8"
    std::string refusal; ///< Set if the tracer gave up.
    /// With tensor parallelism, each rank of a replica writes a file.
    std::int64_t replica = 0, rank = 0, ranks = 1;
    std::vector<TraceGraph> graphs;
    std::vector<TraceStep> steps;
    std::vector<TraceRow> rows;

    const TraceStep& stepOf(std::size_t row) const { return steps[rows[row].step]; }
    const TraceGraph& graphOf(std::size_t row) const { return graphs[stepOf(row).graph]; }
};

inline constexpr std::size_t DigitsOfTraceHash = 8;
inline constexpr std::size_t DigitsOfSketch = 64;

/// Gives `use` each whole line and its JSON. A last line that is cut short is one that is still being written. Throws
/// Error.
void forEachTraceRecord(std::string_view text,
                        const std::function<void(std::string_view line, const Json& record)>& use);

/// Throws Error unless every record fits those before it.
TraceFile parseTrace(std::string_view text);

/// Whether two runs had the same rows in each step, up to the step in which one of them read another token.
bool tookSameSteps(std::string_view a, std::string_view b);

/// The same file, with the hashes of only these rows. They are nearly all of its size.
std::string withHashesOfOnly(std::string_view text, const std::set<std::size_t>& rows);

} // namespace neartie
