#include "activation_patcher.h"

#include "operator_file.h"
#include "sum_order.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace neartie::preload::tracer {
namespace {

constexpr std::size_t DigitsOfHash = 8;

std::size_t farthestApart(const std::vector<float>& a, const std::vector<float>& b) {
    std::size_t worst = 0;
    for (std::size_t index = 0; index < a.size(); ++index)
        worst = std::abs(b[index] - a[index]) > std::abs(b[worst] - a[worst]) ? index : worst;
    return worst;
}

/// The places of the row's values in the node's result, which is of floats.
std::vector<std::size_t> elementsOfRow(const RowOutput& output) {
    std::vector<std::size_t> elements;
    for (const Run& run : output.runs)
        for (std::size_t offset = run.offset; offset < run.offset + run.size; offset += sizeof(float))
            elements.push_back(offset / sizeof(float));
    return elements;
}

Json sizeOfDifference(const std::vector<float>& a, const std::vector<float>& b) {
    std::size_t differing = 0;
    const std::size_t worst = farthestApart(a, b);
    double squares = 0;
    double differenceSquares = 0;
    for (std::size_t index = 0; index < a.size(); ++index) {
        const double difference = static_cast<double>(b[index]) - a[index];
        differing += std::bit_cast<std::uint32_t>(a[index]) != std::bit_cast<std::uint32_t>(b[index]) ? 1 : 0;
        squares += static_cast<double>(a[index]) * a[index];
        differenceSquares += difference * difference;
    }
    return {{"differing", differing},
            {"of", a.size()},
            {"relative", std::sqrt(differenceSquares / squares)},
            {"farthest", {a[worst], b[worst]}}};
}

} // namespace

ActivationPatcher::ActivationPatcher(const Ggml& ggml, const std::filesystem::path& folder, TraceFile& trace)
    : m_ggml(ggml), m_folder(folder), m_trace(trace) {
    const Json orders = Json::parse(std::ifstream(folder / "trace-orders"));
    for (const Json& key : orders.at("keys"))
        m_columns.emplace(key, m_columns.size() * DigitsOfHash);
    orders.at("hashes").get_to(m_hashes);
    const Json& origin = orders.at("origin");
    orders.at("keep_from").get_to(m_keepFrom);
    origin.at("key").get_to(m_originKey);
    origin.at("context").get_to(m_originContext);
    origin.at("hashes").get_to(m_originHashes);

    std::ifstream earlier(folder / "trace-values", std::ios::binary);
    std::size_t size = 0;
    for (std::string name; std::getline(earlier, name) && earlier >> size && earlier.ignore();)
        earlier.read(m_kept[name].assign(size, '\0').data(), static_cast<std::streamsize>(size));
    m_keptFile.open(folder / "trace-values", std::ios::binary | std::ios::app);
}

void ActivationPatcher::beginStep(const std::vector<Row>& rows, int round) {
    m_round = round;
    m_stepHasOrigin = false;
    while (m_rows.size() < rows.size()) {
        const Row& row = rows[m_rows.size()];
        Watched& watched = m_rows.emplace_back(Watched{hexOf(row.context), row.parent, row.position});
        if (const auto found = m_hashes.find(watched.context); found != m_hashes.end())
            watched.hashes = &found->second;
        m_stepHasOrigin = m_stepHasOrigin || (watched.context == m_originContext && !(m_saved[0] && m_saved[1]));
    }
}

void ActivationPatcher::copyInputs(const std::function<Operator()>& take) {
    try {
        m_copy = take();
    } catch (const Refusal& refusal) {
        m_whyNoCopy = refusal.what();
    }
}

void ActivationPatcher::examine(const RowOutput& output) {
    Watched& row = m_rows.at(output.row);
    if (row.parent != NoRow && m_rows[row.parent].hashes == nullptr)
        row.hashes = nullptr;
    const auto column = m_columns.find(output.node.key);
    if (row.hashes == nullptr || column == m_columns.end() || row.hashes->at(column->second) == '-')
        return;

    const bool atOrigin = output.node.key == m_originKey && row.context == m_originContext;
    for (std::size_t side = 0; side < m_saved.size(); ++side)
        if (atOrigin && output.hash == m_originHashes[side] && !std::exchange(m_saved[side], true))
            saveOperator(output, side);

    const std::string name = row.context + " " + output.node.key;
    if (row.hashes->compare(column->second, DigitsOfHash, output.hash) == 0) {
        if (row.position >= m_keepFrom)
            keep(name, output.bytes);
    } else if (const auto kept = m_kept.find(name);
               kept != m_kept.end() && kept->second.size() == output.bytes.size()) {
        patch(output, kept->second, atOrigin && output.hash == m_originHashes[1]);
    } else {
        row.hashes = nullptr;
    }
}

void ActivationPatcher::keep(const std::string& name, std::string_view bytes) {
    if (m_kept.try_emplace(name, bytes).second)
        m_keptFile << name << '\n' << bytes.size() << '\n' << bytes << std::flush;
}

void ActivationPatcher::patch(const RowOutput& output, const std::string& kept, bool isOrigin) {
    const bool measuresOrigin = isOrigin && !std::exchange(m_measuredOrigin, true);
    if (m_reported.insert(std::to_string(m_round) + " " + output.node.key).second || measuresOrigin) {
        const bool inFloats = m_ggml.typeOf(*output.node.tensor) == "f32";
        m_trace.add({{"mended", output.node.key},
                     {"round", m_round},
                     {"position", m_rows[output.row].position},
                     {"rows", output.rowsInNode},
                     {"backend", output.backend},
                     {"origin", measuresOrigin},
                     {"sum", measuresOrigin && inFloats ? sumBehind(output, kept) : Json()},
                     {"size", inFloats ? sizeOfDifference(floatsIn(kept), floatsIn(output.bytes)) : Json()}});
    }
    for (std::size_t done = 0; const Run& run : output.runs)
        m_ggml.write(*output.node.tensor, run.offset,
                     std::string_view(kept).substr(std::exchange(done, done + run.size), run.size));
}

Json ActivationPatcher::sumBehind(const RowOutput& output, const std::string& kept) const try {
    if (!m_copy || !output.node.op.starts_with("MUL_MAT"))
        return {};
    const std::array sides{floatsIn(kept), floatsIn(output.bytes)};
    return describeSum(m_ggml, *m_copy, elementsOfRow(output), sides, farthestApart(sides[0], sides[1]));
} catch (const Refusal&) {
    return {};
}

void ActivationPatcher::saveOperator(const RowOutput& output, std::size_t side) {
    Json record{{"operator", side}};
    try {
        if (!m_copy || m_ggml.typeOf(*output.node.tensor) != "f32")
            throw Refusal(m_copy ? "its result is not in float32" : m_whyNoCopy);
        const std::vector<std::size_t> elements = elementsOfRow(output);
        const std::vector<float> values = floatsIn(output.bytes);
        const std::vector<Exact> exact = referenceOf(m_ggml, *m_copy, elements);
        double error = 0;
        for (std::size_t index = 0; index < exact.size(); ++index)
            error = std::max(error, std::abs(values[index] - exact[index].value));
        record["error"] = exact.empty() ? Json() : Json(error);
        const std::string file = operatorFileOf(m_ggml, *m_copy, output.backend, elements, values, exact);
        std::ofstream(m_folder / ("trace-operator-" + std::to_string(side)), std::ios::binary) << file;
    } catch (const Refusal& refusal) {
        record["unsaved"] = refusal.what();
    }
    m_trace.add(record);
}

} // namespace neartie::preload::tracer
