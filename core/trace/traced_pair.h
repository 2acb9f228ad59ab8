#pragma once

#include "model/recording.h"
#include "trace/trace_file.h"

#include <map>
#include <span>

namespace neartie {

/// The rows that computed one answer, by position: those of its prompt, and then one for each further token.
struct TracedSequence {
    TraceFile file;
    std::vector<std::size_t> rows;
    std::size_t promptLength = 0;

    const TraceRow& row(std::size_t position) const { return file.rows[rows[position]]; }
    const TraceStep& step(std::size_t position) const { return file.stepOf(rows[position]); }
    const TraceGraph& graph(std::size_t position) const { return file.graphOf(rows[position]); }
};

/// The places of one node in A's graph and in B's.
using CommonNode = std::array<std::size_t, 2>;

/// Two traced answers, lined up token by token and node by node.
class TracedPair {
public:
    /// The trace must be faithful. Throws Error if a file is damaged, or if no rows in it belong to its answer.
    TracedPair(const Recording& recording, const RecordedTrace& trace);

    const TracedSequence& side(std::size_t index) const { return m_sides.at(index); }
    /// The number of positions at which both have the same token in the same context.
    std::size_t commonLength() const { return m_commonLength; }
    /// The nodes that both graphs have at this position, in the order of B's.
    std::span<const CommonNode> commonNodes(std::size_t position) const;
    /// Empty unless both sides have a hash there.
    std::optional<bool> differs(std::size_t position, const CommonNode& node) const;

private:
    std::array<TracedSequence, 2> m_sides;
    std::size_t m_commonLength = 0;
    std::map<std::pair<std::size_t, std::size_t>, std::vector<CommonNode>> m_commonNodes; ///< By A's graph and B's.
};

/// Whether the file has the rows of this answer, in the round with this label. Throws Error if it is damaged.
bool holdsAnswer(std::string_view file, const Payload& answer, int round);

/// The same trace, without the hashes of the rows that belong to neither answer.
RecordedTrace withoutOtherRows(RecordedTrace trace, const TracedPair& pair);

} // namespace neartie
