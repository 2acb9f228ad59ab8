#include "trace/trace_file.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

constexpr std::int64_t FormatOfTrace = 1;
// A file may come from a stranger, and a few bytes of it could otherwise ask for much memory.
constexpr std::size_t MostTraceRows = 2'000'000;
constexpr std::size_t MostTraceNodes = 500'000;
constexpr std::int64_t MostLayers = 10'000;

void requireOfTrace(bool holds, std::string_view otherwise) {
    if (!holds)
        throw Error(std::string(otherwise));
}

std::string nameIn(const Json& record, std::string_view key) {
    return shortened(textOf(member(record, key)), 200);
}

class TraceParser {
public:
    void add(const Json& record) {
        if (record.contains("refused"))
            m_file.refusal = shortened(textOf(record["refused"]), 1000);
        else if (record.contains("trace"))
            readHeader(record);
        else if (!m_hasHeader)
            throw Error("it does not begin as a trace does");
        else if (record.contains("graph"))
            readGraph(record);
        else if (record.contains("step"))
            readStep(record);
        else if (record.contains("row"))
            readHashes(record);
    }

    TraceFile finish() && { return std::move(m_file); }

private:
    void readHeader(const Json& record) {
        requireOfTrace(integerOf(record["trace"]) == FormatOfTrace,
                       "it is in a format that this Neartie does not know");
        m_file.tracer = nameIn(record, "tracer");
        m_file.replica = integerOf(member(record, "replica")).value_or(0);
        m_file.rank = integerOf(member(record, "rank")).value_or(0);
        m_file.ranks = integerOf(member(record, "ranks")).value_or(1);
        m_hasHeader = true;
    }

    void readGraph(const Json& record) {
        requireOfTrace(integerOf(record["graph"]) == std::ssize(m_file.graphs), "a graph is missing");
        TraceGraph& graph = m_file.graphs.emplace_back();
        for (const Json& node : arrayAt(record, "nodes")) {
            const std::int64_t layer = integerOf(member(node, "layer")).value_or(-1);
            requireOfTrace(++m_nodes <= MostTraceNodes && layer >= -1 && layer < MostLayers,
                           "its graphs are too large");
            const Json& weights = member(node, "weights");
            graph.push_back({.key = textOf(member(node, "key")),
                             .op = nameIn(node, "op"),
                             .tensor = nameIn(node, "tensor"),
                             .backend = nameIn(node, "backend"),
                             .layer = static_cast<int>(layer),
                             .hashed = member(node, "hashed") == true,
                             .sketched = member(node, "sketched") == true,
                             .outputsOnly = member(node, "outputs_only") == true,
                             .bytesPerRow = static_cast<std::uint32_t>(integerOf(member(node, "bytes")).value_or(0)),
                             .inputTypes = nameIn(node, "inputs"),
                             .parameters = nameIn(node, "parameters"),
                             .weights = nameIn(weights, "name"),
                             .weightsHash = nameIn(weights, "hash"),
                             .weightsLayout = nameIn(weights, "layout")});
            for (const Json& source : arrayAt(node, "unhashed_sources")) {
                const std::int64_t place = integerOf(source).value_or(-1);
                requireOfTrace(place >= 0 && place + 1 < std::ssize(graph),
                               "a node is computed from one that does not come before it");
                graph.back().unhashedSources.push_back(place);
            }
        }
        requireOfTrace(!graph.empty(), "a graph has no nodes");
    }

    void readStep(const Json& record) {
        const std::int64_t graph = integerOf(record["step"]).value_or(-1);
        requireOfTrace(graph >= 0 && graph < std::ssize(m_file.graphs), "a step names a graph that is not there");
        TraceStep step{.graph = static_cast<std::size_t>(graph),
                       .round = static_cast<int>(integerOf(member(record, "round")).value_or(-1)),
                       .firstRow = m_file.rows.size()};
        for (const Json& each : arrayAt(record, "rows")) {
            const std::int64_t position = integerOf(element(each, 1)).value_or(-1);
            const std::int64_t parent = integerOf(element(each, 2)).value_or(-1);
            requireOfTrace(m_file.rows.size() < MostTraceRows, "it has too many rows");
            requireOfTrace(position >= 0 && parent < std::ssize(m_file.rows) &&
                               (parent < 0 || std::cmp_equal(m_file.rows[parent].position + 1, position)),
                           "a row does not follow the one before it");
            m_file.rows.push_back({.step = m_file.steps.size(),
                                   .token = integerOf(element(each, 0)).value_or(-1),
                                   .position = static_cast<std::size_t>(position),
                                   .parent = parent < 0 ? std::nullopt : std::optional<std::size_t>(parent),
                                   .likeliest = integerOf(element(element(each, 3), 0)),
                                   .margin = numberOf(element(element(each, 3), 1)).value_or(NAN)});
            for (const Json& entry : element(element(each, 3), 2))
                m_file.rows.back().logprobs.emplace_back(integerOf(element(entry, 0)).value_or(-1),
                                                         numberOf(element(entry, 1)).value_or(NAN));
            ++step.rows;
            step.outputs += m_file.rows.back().likeliest ? 1 : 0;
        }
        requireOfTrace(step.rows > 0, "a step has no rows");
        m_file.steps.push_back(step);
    }

    void readHashes(const Json& record) {
        const std::int64_t number = integerOf(record["row"]).value_or(-1);
        requireOfTrace(number >= 0 && number < std::ssize(m_file.rows), "it has hashes of a row that is not there");
        TraceRow& row = m_file.rows[number];
        const TraceGraph& graph = m_file.graphOf(number);
        row.context = nameIn(record, "context");
        row.hashes = textOf(member(record, "hashes"));
        row.sketches = textOf(member(record, "sketches"));
        for (const Json& each : arrayAt(record, "experts")) {
            const std::int64_t layer = integerOf(element(each, 0)).value_or(-1);
            requireOfTrace(layer >= 0 && layer < MostLayers, "a router is in no layer");
            RouterChoice& choice =
                row.choices.emplace_back(RouterChoice{static_cast<int>(layer), {}, numberOf(element(each, 2))});
            for (const Json& expert : element(each, 1))
                choice.experts.push_back(static_cast<int>(integerOf(expert).value_or(-1)));
        }
        requireOfTrace(row.hashes.size() == graph.size() * DigitsOfTraceHash, "a row's hashes do not fit its graph");
        std::size_t sketches = 0;
        for (std::size_t node = 0; node < graph.size(); ++node)
            sketches += graph[node].sketched && !row.hashOf(node).empty() ? 1 : 0;
        requireOfTrace(row.sketches.size() == sketches * DigitsOfSketch, "a row's sketches do not fit its graph");
    }

    TraceFile m_file;
    bool m_hasHeader = false;
    std::size_t m_nodes = 0;
};

} // namespace

std::string_view TraceRow::hashOf(std::size_t node) const {
    const std::string_view hash = std::string_view(hashes).substr(node * DigitsOfTraceHash, DigitsOfTraceHash);
    return hash.starts_with('-') ? std::string_view() : hash;
}

void forEachTraceRecord(std::string_view text, const std::function<void(std::string_view, const Json&)>& use) {
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
        const Json record = parseJsonOrNull(text.substr(0, end));
        requireOfTrace(record.is_object(), "one of its lines is not a JSON object");
        use(text.substr(0, end + 1), record);
    }
}

TraceFile parseTrace(std::string_view text) {
    TraceParser parser;
    forEachTraceRecord(text, [&](std::string_view, const Json& record) { parser.add(record); });
    return std::move(parser).finish();
}

bool tookSameSteps(std::string_view a, std::string_view b) {
    // For each step: the positions of its rows, and their tokens.
    const auto stepsOf = [](std::string_view text) {
        std::vector<std::array<Json, 2>> steps;
        forEachTraceRecord(text, [&](std::string_view, const Json& record) {
            if (!record.contains("step"))
                return;
            auto& [positions, tokens] = steps.emplace_back();
            for (const Json& row : arrayAt(record, "rows")) {
                tokens.push_back(element(row, 0));
                positions.push_back(element(row, 1));
            }
        });
        return steps;
    };
    const std::vector<std::array<Json, 2>> ofA = stepsOf(a);
    const std::vector<std::array<Json, 2>> ofB = stepsOf(b);
    const auto [inA, inB] = std::ranges::mismatch(ofA, ofB);
    return inA == ofA.end() || inB == ofB.end() || inA->front() == inB->front();
}

std::string withHashesOfOnly(std::string_view text, const std::set<std::size_t>& rows) {
    std::string kept;
    forEachTraceRecord(text, [&](std::string_view line, const Json& record) {
        if (const std::optional<std::int64_t> row = integerOf(member(record, "row")); !row || rows.contains(*row))
            kept += line;
    });
    return kept;
}

} // namespace neartie
