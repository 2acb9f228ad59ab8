#include "trace/traced_pair.h"

#include "base/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// A server turns logits into logprobs in float32, which moves a margin by about 1e-6. Rounded logprobs move it as
/// much.
constexpr double MarginTolerance = 1e-4;
constexpr std::size_t MostRowsVisited = 200'000'000;

/// What a reply shows of the logits behind one of its tokens.
struct Likeliest {
    std::int32_t id = NoId;
    std::optional<double> margin;
    std::int32_t chosen = NoId; ///< A drafted token comes without logprobs, so this is all that ties it to its row.

    /// How far the row's margin lies from this one. Infinite if the row cannot be the one.
    double errorOf(const TraceRow& row) const {
        const bool otherToken = id != NoId && margin > MarginTolerance && row.likeliest != id;
        return !row.likeliest || otherToken ? HUGE_VAL : std::abs(margin.value_or(row.margin) - row.margin);
    }
};

/// Finds the rows of an answer. No request's id reaches the graph, so it goes by the likeliest token and its margin.
class SequenceFinder {
public:
    SequenceFinder(const TraceFile& file, const Payload& answer, std::size_t tokens) : m_file(file) {
        for (std::size_t position = 0; position < tokens; ++position)
            m_tokens.push_back({answer.top(position).empty() ? NoId : answer.top(position).front().id,
                                answer.margin(position), answer.chosen(position).id});
    }

    /// `unlike` is the other answer's sequence, if this one's bits are known to differ from it. `taken` is that
    /// sequence's last row, if it lies in the same file.
    std::vector<std::size_t> find(int round, const TracedSequence* unlike, std::optional<std::size_t> taken) {
        std::vector<std::size_t> best;
        std::pair bestMisfit{true, HUGE_VAL};
        for (std::size_t last = 0; last < m_file.rows.size(); ++last) {
            const double error = m_file.stepOf(last).round == round && last != taken ? errorOfMargins(last) : HUGE_VAL;
            std::vector<std::size_t> rows = error <= MarginTolerance ? rowsUpTo(last) : std::vector<std::size_t>();
            // Copies can differ by less than their margins show.
            const std::pair misfit{unlike != nullptr && hasSameHashesAs(rows, *unlike), error};
            if (!rows.empty() && misfit < bestMisfit)
                std::tie(best, bestMisfit) = std::pair(std::move(rows), misfit);
        }
        return best;
    }

private:
    const TraceRow& visit(std::size_t row) {
        if (++m_visited > MostRowsVisited)
            throw Error("too many of its rows look alike");
        return m_file.rows[row];
    }

    /// The largest, if this row gave the answer's last token.
    double errorOfMargins(std::size_t last) {
        double largest = 0;
        std::optional<std::size_t> number = last;
        std::optional<std::int64_t> readNext;
        for (auto token = m_tokens.rbegin(); token != m_tokens.rend(); ++token) {
            if (!number)
                return HUGE_VAL;
            const TraceRow& row = visit(*number);
            const double error = token->errorOf(row);
            // The rows of a draft that was rejected read other tokens.
            const bool leavesAnswer = !token->margin && token->chosen != NoId && readNext && readNext != token->chosen;
            if (!(error <= MarginTolerance) || leavesAnswer)
                return HUGE_VAL;
            readNext = row.token;
            largest = std::max(largest, error);
            number = row.parent;
        }
        return m_tokens.empty() ? HUGE_VAL : largest;
    }

    /// Empty unless the file has every row from position 0 on. Without them, a difference could be older than it looks.
    std::vector<std::size_t> rowsUpTo(std::size_t last) {
        std::vector<std::size_t> rows;
        for (std::optional<std::size_t> row = last; row && !visit(*row).hashes.empty(); row = m_file.rows[*row].parent)
            rows.push_back(*row);
        std::ranges::reverse(rows);
        return rows.size() == m_file.rows[last].position + 1 ? rows : std::vector<std::size_t>();
    }

    bool hasSameHashesAs(const std::vector<std::size_t>& rows, const TracedSequence& other) const {
        return std::ranges::equal(rows, other.rows, [&](std::size_t own, std::size_t theirs) {
            return m_file.rows[own].hashes == other.file.rows[theirs].hashes;
        });
    }

    const TraceFile& m_file;
    std::vector<Likeliest> m_tokens;
    std::size_t m_visited = 0;
};

std::string_view withoutCount(std::string_view key) {
    return key.substr(0, key.rfind(' '));
}

/// If a layer of one graph has three additions and the other's has two, it is unknown which belong together.
std::vector<CommonNode> nodesInCommon(const TraceGraph& a, const TraceGraph& b) {
    std::map<std::string_view, std::size_t> placesInA;
    std::map<std::string_view, int> surplus;
    for (std::size_t place = 0; place < a.size(); ++place) {
        placesInA[a[place].key] = place;
        ++surplus[withoutCount(a[place].key)];
    }
    for (const TraceNode& node : b)
        --surplus[withoutCount(node.key)];
    std::vector<CommonNode> common;
    for (std::size_t place = 0; place < b.size(); ++place)
        if (const auto inA = placesInA.find(b[place].key);
            inA != placesInA.end() && surplus[withoutCount(inA->first)] == 0)
            common.push_back({inA->second, place});
    return common;
}

} // namespace

TracedPair::TracedPair(const Recording& recording, const RecordedTrace& trace) {
    const bool bitsDiffer =
        recording.payloadOf(trace.sides[0]).fingerprint() != recording.payloadOf(trace.sides[1]).fingerprint();
    for (std::size_t index = 0; index < m_sides.size(); ++index) {
        const TracedAnswer& traced = trace.sides[index];
        const Payload& answer = recording.payloadOf(traced);
        TracedSequence& own = m_sides[index];
        own.file = parseTrace(*traced.file);
        // Two copies in one round must not be taken for one, which would agree with itself.
        const bool sharesRound =
            index == 1 && traced.round == trace.sides[0].round &&
            recording.answers[traced.answer].round == recording.answers[trace.sides[0].answer].round;
        own.rows = SequenceFinder(own.file, answer, traced.tokens)
                       .find(traced.round, index == 1 && bitsDiffer ? m_sides.data() : nullptr,
                             sharesRound ? std::optional(m_sides[0].rows.back()) : std::nullopt);
        if (own.rows.empty())
            throw Error(fmt::format(
                "it has no whole sequence with the logprobs of answer {:c}. The server may have read its cache from a file",
                'A' + index));
        own.promptLength = own.rows.size() - traced.tokens + 1;
    }
    const TracedSequence& a = m_sides[0];
    const TracedSequence& b = m_sides[1];
    for (std::size_t& at = m_commonLength;
         at < std::min(a.rows.size(), b.rows.size()) && a.row(at).token == b.row(at).token; ++at)
        if (const auto [known, isNew] = m_commonNodes.try_emplace({a.step(at).graph, b.step(at).graph}); isNew)
            known->second = nodesInCommon(a.graph(at), b.graph(at));
}

std::span<const CommonNode> TracedPair::commonNodes(std::size_t position) const {
    return m_commonNodes.at({m_sides[0].step(position).graph, m_sides[1].step(position).graph});
}

std::optional<bool> TracedPair::differs(std::size_t position, const CommonNode& node) const {
    const std::string_view a = m_sides[0].row(position).hashOf(node[0]);
    const std::string_view b = m_sides[1].row(position).hashOf(node[1]);
    return a.empty() || b.empty() ? std::nullopt : std::optional(a != b);
}

bool holdsAnswer(std::string_view file, const Payload& answer, int round) {
    const TraceFile parsed = parseTrace(file);
    return !SequenceFinder(parsed, answer, answer.size()).find(round, nullptr, std::nullopt).empty();
}

RecordedTrace withoutOtherRows(RecordedTrace trace, const TracedPair& pair) {
    for (std::size_t index = 0; TracedAnswer & traced : trace.sides) {
        const std::vector<std::size_t>& rows = pair.side(index++).rows;
        traced.file = std::make_shared<const std::string>(withHashesOfOnly(*traced.file, {rows.begin(), rows.end()}));
    }
    return trace;
}

} // namespace neartie
