#pragma once

#include "operand.h"
#include "sequences.h"
#include "trace_file.h"

#include <fstream>
#include <set>

namespace neartie::preload::tracer {

/// One node's output for one row.
struct RowOutput {
    const PlannedNode& node;
    const std::string& backend;
    std::size_t rowsInNode;
    std::int64_t row;
    const std::vector<Run>& runs;
    std::string_view bytes;
    const std::string& hash;
};

/// The closer look, which Neartie orders once it knows answer A's hashes. Wherever a row has A's hash, the patcher
/// keeps its values. Wherever a row with the same context has another, it writes A's values over it. Every later node
/// thus gets A's inputs, so each difference that the patcher meets is an origin of its own.
class ActivationPatcher {
public:
    /// Reads the orders, and the values that another start may have kept, from the folder.
    ActivationPatcher(const Ggml& ggml, const std::filesystem::path& folder, TraceFile& trace);

    void beginStep(const std::vector<Row>& rows, int round);
    bool wantsInputsOf(const PlannedNode& node) const { return node.key == m_originKey && m_stepHasOrigin; }
    /// `take` gives the node's operator, or throws Refusal.
    void copyInputs(const std::function<Operator()>& take);
    void examine(const RowOutput& output);

private:
    /// What is known of one row's place in answer A.
    struct Watched {
        std::string context;
        std::int64_t parent = NoRow;
        std::int32_t position = 0;
        const std::string* hashes = nullptr; ///< Null once the row or one before it is not known to have A's values.
    };

    void keep(const std::string& name, std::string_view bytes);
    void patch(const RowOutput& output, const std::string& kept, bool isOrigin);
    /// Null unless the node is a matrix product whose inputs can be read.
    Json sumBehind(const RowOutput& output, const std::string& kept) const;
    void saveOperator(const RowOutput& output, std::size_t side);

    const Ggml& m_ggml;
    std::filesystem::path m_folder;
    TraceFile& m_trace;

    std::unordered_map<std::string, std::size_t> m_columns; ///< For each node's key, where its hash is in a row's.
    std::unordered_map<std::string, std::string> m_hashes;  ///< A's, by context.
    std::int32_t m_keepFrom = 0;
    std::string m_originKey, m_originContext;
    std::array<std::string, 2> m_originHashes;

    std::unordered_map<std::string, std::string> m_kept;
    std::ofstream m_keptFile;
    std::vector<Watched> m_rows;
    int m_round = -1;
    bool m_stepHasOrigin = false;
    std::optional<Operator> m_copy;
    std::string m_whyNoCopy;
    std::array<bool, 2> m_saved{};
    bool m_measuredOrigin = false;
    std::set<std::string> m_reported;
};

} // namespace neartie::preload::tracer
