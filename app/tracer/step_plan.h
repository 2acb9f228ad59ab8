#pragma once

// Reads a ggml graph before it runs: which nodes hold a value for each token, and where each token's part lies.

#include "scheduler_notes.h"

#include <functional>
#include <set>
#include <span>
#include <vector>

namespace neartie::preload::tracer {

/// How a node's output divides among the rows of its step. A row is one token of one request.
enum class Division {
    None,    ///< It does not depend on the tokens.
    Rows,    ///< The rows are its last dimensions.
    Outputs, ///< The same, for only those rows whose logits are wanted.
    Heads,   ///< Inside attention: values by rows by heads by streams.
    Scores,  ///< The same, with a value for each cell of the KV cache.
    Leading, ///< A recurrent operator's: the rows come first, and then the state that they leave.
    Unknown, ///< The tracer cannot tell, so it does not hash this node.
};

struct PlannedNode {
    Tensor* tensor = nullptr;
    Division division = Division::Unknown;
    /// Names the same node in another step, and in another build or configuration that has it.
    std::string key;
    std::string op;
    std::string name;
    int layer = -1; ///< -1 outside the layers.
    const Tensor* weights = nullptr;
    bool endsLayer = false;
    std::array<Division, std::tuple_size_v<decltype(Tensor::src)>> divisionOfInput{};
    /// The places of the nodes that it is computed from, since the last ones that are hashed.
    std::set<std::size_t> unhashedSources;
    std::size_t expertsUsed = 0; ///< Set on a router's choice: how many of its first entries are used.

    bool hashed() const { return division != Division::Unknown; }
};

/// A stretch of a tensor's bytes.
struct Run {
    std::size_t offset = 0, size = 0;
};

struct StepPlan {
    const Tensor* embeddings = nullptr;
    std::vector<std::int32_t> tokens;
    std::vector<std::int32_t> outputs; ///< The rows whose logits are wanted.
    std::vector<PlannedNode> nodes;    ///< Those that depend on the tokens, in the order of their computation.
    const Tensor* logits = nullptr;

    // Of the last attention in the graph.
    const Tensor* mask = nullptr;
    /// In newer builds, the cell that each column of the mask stands for, for each group of rows. Null if a column is a
    /// cell.
    const Tensor* cellLists = nullptr;
    const Tensor* keyCache = nullptr;
    std::size_t cellsInUse = 0;
    std::vector<std::int64_t> cells; ///< Where each row's key goes.

    /// The rows that this node holds, in its order.
    std::vector<std::int32_t> rowsOf(const PlannedNode& node) const;
    /// Where the node keeps the row that is at `place` in that order. `visible` are the cells that the row attends to.
    std::vector<Run> runsOf(const PlannedNode& node, std::size_t place, std::size_t elementSize,
                            std::span<const std::uint32_t> visible) const;
};

/// The first of the last dimensions that together count these rows. If each row has several entries along the last
/// dimension, it is that one. 0 if there is none.
std::size_t firstDimensionOfRows(const Tensor& tensor, std::size_t rows);

/// Whether the operator only moves values or converts them exactly, so that it cannot be the origin of a difference.
bool onlyMoves(std::string_view op);

/// It has no tokens if the graph is not one that reads tokens, as an image encoder's is not. Throws Refusal.
StepPlan planStep(const Ggml& ggml, const SchedulerNotes& scheduler);

} // namespace neartie::preload::tracer
