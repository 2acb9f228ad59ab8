#include "reference.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

namespace neartie::preload::tracer {
namespace {

/// The largest relative errors of rounding to bfloat16 and to float16.
constexpr double CoarseRounding = 0x1p-8, HalfRounding = 0x1p-11;

using Values = std::vector<double>;
/// A place along the last three dimensions.
using RowIndex = std::array<std::int64_t, 3>;

class Reference {
public:
    Reference(const Ggml& ggml, const Operator& given) : m_ggml(ggml), m_given(given), m_node(given.node) {}

    /// Throws Refusal if there is no reference.
    Exact at(std::size_t number) {
        const auto [column, row] = placeOf(number);
        const std::string_view op = m_ggml.describeOp(m_node);
        const bool isNewRow = std::exchange(m_rowIndex, row) != row;
        if (op == "MUL_MAT" || op == "MUL_MAT_ID")
            return product(column, row, isNewRow);
        if (isNewRow)
            m_row = op == "FLASH_ATTN_EXT" ? attention(row) : withCoarseRounding(rowOfSimpleOperator(op, row));
        return m_row.at(column);
    }

    std::array<Values, 2> factorsAt(std::size_t number) const {
        const auto [column, row] = placeOf(number);
        return {weightsFor(column, row), rowOf(1, row)};
    }

private:
    std::pair<std::int64_t, RowIndex> placeOf(std::size_t number) const {
        const auto next = [&](std::size_t dimension) {
            return static_cast<std::int64_t>(std::exchange(number, number / m_node.ne[dimension]) %
                                             m_node.ne[dimension]);
        };
        return {next(0), {next(1), next(2), next(3)}};
    }

    Values weightsFor(std::int64_t column, const RowIndex& row) const {
        return has(2) ? rowOf(0, {column, integerOf(2, row[0], row[1]), 0})
                      : sharedRowOf(0, 1, {column, row[1], row[2]});
    }

    float parameter(std::size_t index) const { return std::bit_cast<float>(m_node.params.at(index)); }
    const Operand& input(std::size_t slot) const {
        if (const std::optional<Operand>& operand = m_given.inputs.at(slot))
            return *operand;
        throw Refusal("an input is missing");
    }
    bool has(std::size_t slot) const { return m_given.inputs.at(slot).has_value(); }
    static void require(bool holds) {
        if (!holds)
            throw Refusal("there is no reference for these parameters");
    }

    /// An input that is smaller than the result is repeated.
    Values rowOf(std::size_t slot, const RowIndex& row) const {
        const Tensor& tensor = input(slot).tensor;
        std::size_t offset = 0;
        for (std::size_t dimension = 1; dimension < tensor.ne.size(); ++dimension)
            offset += row[dimension - 1] % tensor.ne[dimension] * tensor.nb[dimension];
        std::vector<float> floats(tensor.ne[0]);
        require(m_ggml.toFloats(tensor, input(slot).read(offset, m_ggml.sizeOf(tensor, tensor.ne[0])).data(),
                                floats.data()));
        return {floats.begin(), floats.end()};
    }

    /// An input with fewer heads or streams than input `widest` shares each among several.
    Values sharedRowOf(std::size_t slot, std::size_t widest, const RowIndex& row) const {
        const auto share = [&](std::size_t at) { return input(widest).tensor.ne[at] / input(slot).tensor.ne[at]; };
        return rowOf(slot, {row[0], row[1] / share(2), row[2] / share(3)});
    }

    std::int32_t integerOf(std::size_t slot, std::int64_t column, std::int64_t row) const {
        std::int32_t number = 0;
        const std::size_t offset = column * sizeof number + row * input(slot).tensor.nb[1];
        std::memcpy(&number, input(slot).read(offset, sizeof number).data(), sizeof number);
        return number;
    }

    /// How far each value may move when a kernel converts it for a product with input `other`.
    Values roundingFor(std::size_t other, const Values& values) const {
        constexpr std::size_t LargestBlock = 256;
        const std::string_view type = m_ggml.typeOf(input(other).tensor);
        Values steps;
        for (std::size_t first = 0; first < values.size(); first += LargestBlock) {
            const auto block = std::span(values).subspan(first, std::min(LargestBlock, values.size() - first));
            const double largest = std::abs(std::ranges::max(block, {}, [](double value) { return std::abs(value); }));
            for (const double value : block)
                steps.push_back(isOneOf(type, {"f32", "f16", "bf16"}) ? std::abs(value) * CoarseRounding
                                : type.ends_with("fp4")               ? largest / 6
                                                                      : largest / 254);
        }
        return steps;
    }

    /// Errors of rounding have random signs, so their squares add up.
    static Exact dot(const Values& weights, const Values& values, const Values& rounding) {
        double sum = 0;
        double squaredTerms = 0;
        double squaredErrors = 0;
        for (std::size_t index = 0; index < weights.size(); ++index) {
            // A cell of the cache that no row sees may hold anything.
            const double term = values[index] == 0 ? 0 : weights[index] * values[index];
            sum += term;
            squaredTerms += term * term;
            squaredErrors += rounding[index] == 0 ? 0 : std::pow(weights[index] * rounding[index], 2);
        }
        const double ofSums =
            static_cast<double>(weights.size()) * (squaredTerms + sum * sum) * std::pow(HalfRounding, 2);
        return {sum, std::sqrt(squaredErrors + ofSums)};
    }

    Exact product(std::int64_t column, const RowIndex& row, bool isNewRow) {
        if (isNewRow) {
            m_factors = rowOf(1, row);
            m_rounding = roundingFor(0, m_factors);
        }
        return dot(weightsFor(column, row), m_factors, m_rounding);
    }

    /// `sink` takes a share of the whole, and has no value of its own.
    static Values softmax(Values scores, double sink) {
        const double highest = std::max(std::ranges::max(scores), sink);
        double total = std::exp(sink - highest);
        for (double& score : scores)
            total += score = std::exp(score - highest);
        for (double& score : scores)
            score /= total;
        return scores;
    }

    double sinkOf(std::size_t slot, std::int64_t head) const {
        return has(slot) ? rowOf(slot, {}).at(head) : -HUGE_VAL;
    }

    /// One head of one row. The inputs are the queries, keys, values, mask, sinks, and the cell of each column.
    std::vector<Exact> attention(const RowIndex& index) const {
        const auto [head, row, stream] = index;
        const double scale = parameter(0);
        const double cap = parameter(2);
        require(parameter(1) == 0);
        const auto inCache = [&, head = head, stream = stream](std::size_t slot, std::int64_t column) {
            return sharedRowOf(slot, 0, {has(5) ? integerOf(5, column, stream) : column, head, stream});
        };
        const Values query = rowOf(0, {row, head, stream});
        const Values rounding = roundingFor(1, query);
        Values scores = rowOf(3, {row, head, stream});
        std::map<std::int64_t, double> errorOfScore;
        for (std::int64_t cell = 0; cell < std::ssize(scores); ++cell) {
            if (std::isinf(scores[cell]))
                continue;
            const Exact score = dot(inCache(1, cell), query, rounding);
            scores[cell] += cap != 0 ? cap * std::tanh(scale * score.value / cap) : scale * score.value;
            errorOfScore[cell] = scale * score.allowance;
        }
        const Values shares = softmax(scores, sinkOf(4, head));
        // A sum in float16 can lose every small term, so here the errors themselves add up.
        const double ofSums = static_cast<double>(errorOfScore.size()) * HalfRounding / 2;
        std::vector<Exact> result(m_node.ne[0]);
        for (const auto& [cell, error] : errorOfScore) {
            const Values value = inCache(2, cell);
            for (std::size_t at = 0; at < result.size(); ++at) {
                result[at].value += shares[cell] * value.at(at);
                result[at].allowance +=
                    shares[cell] * std::abs(value[at]) * (ofSums + error * (1 - shares[cell]) + HalfRounding);
            }
        }
        return result;
    }

    Values rotated(Values values, const RowIndex& row) const {
        constexpr int InHalves = 2;
        const std::int32_t pairs = m_node.params[1] / 2;
        const std::int32_t mode = m_node.params[2];
        // YaRN, rotations by several positions at once, and parameters that newer versions add are left out.
        require((mode == 0 || mode == InHalves) && parameter(7) == 0 && m_node.params.back() == 0);
        const Values slowdowns = has(2) ? rowOf(2, {}) : Values(pairs, 1);
        for (std::int32_t pair = 0; pair < pairs; ++pair) {
            const double angle = integerOf(1, row[1], 0) * static_cast<double>(parameter(6)) *
                                 std::pow(parameter(5), -static_cast<double>(pair) / pairs) / slowdowns.at(pair);
            double& x = values.at(mode == InHalves ? pair : 2 * pair);
            double& y = values.at(mode == InHalves ? pair + pairs : 2 * pair + 1);
            std::tie(x, y) = std::pair(parameter(8) * (x * std::cos(angle) - y * std::sin(angle)),
                                       parameter(8) * (x * std::sin(angle) + y * std::cos(angle)));
        }
        return values;
    }

    Values rowOfSimpleOperator(std::string_view op, const RowIndex& row) const {
        Values values = rowOf(0, row);
        if (op == "ROPE")
            return rotated(values, row);
        if (op == "RMS_NORM" || op == "NORM") {
            const auto count = static_cast<double>(values.size());
            const double mean = op == "NORM" ? std::reduce(values.begin(), values.end()) / count : 0;
            const double variance =
                std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count - mean * mean;
            for (double& value : values)
                value = (value - mean) / std::sqrt(variance + parameter(0));
            return values;
        }
        const auto withSecond = [&](auto combine) {
            const Values second = rowOf(1, row);
            for (std::size_t at = 0; at < values.size(); ++at)
                values[at] = combine(values[at], second[at % second.size()]);
            return values;
        };
        if (op == "SOFT_MAX" && parameter(1) == 0) {
            for (double& value : values)
                value *= parameter(0);
            const auto masked = [](double score, double mask) { return std::isinf(mask) ? mask : score + mask; };
            return softmax(has(1) ? withSecond(masked) : values, sinkOf(2, row[1]));
        }
        if (isOneOf(op, {"SILU", "SIGMOID"})) {
            for (double& value : values)
                value = (op == "SILU" ? value : 1) / (1 + std::exp(-value));
            return values;
        }
        if (op == "SWIGLU")
            return withSecond([](double gate, double up) { return up * gate / (1 + std::exp(-gate)); });
        if (op == "GEGLU")
            return withSecond(
                [](double gate, double up) { return up * gate * std::erfc(-gate / std::numbers::sqrt2) / 2; });
        require(op == "ADD" || op == "MUL" || op == "DIV");
        return op == "ADD"   ? withSecond(std::plus())
               : op == "MUL" ? withSecond(std::multiplies())
                             : withSecond(std::divides());
    }

    static std::vector<Exact> withCoarseRounding(const Values& values) {
        std::vector<Exact> result;
        for (const double value : values)
            result.push_back({value, std::abs(value) * CoarseRounding});
        return result;
    }

    const Ggml& m_ggml;
    const Operator& m_given;
    const Tensor& m_node;

    // Of the row that was last asked for.
    RowIndex m_rowIndex{-1};
    std::vector<Exact> m_row;
    Values m_factors, m_rounding;
};

} // namespace

std::array<std::vector<double>, 2> factorsOf(const Ggml& ggml, const Operator& given, std::size_t element) {
    return Reference(ggml, given).factorsAt(element);
}

std::vector<Exact> referenceOf(const Ggml& ggml, const Operator& given, std::span<const std::size_t> elements) try {
    Reference reference(ggml, given);
    std::vector<Exact> exact;
    for (const std::size_t element : elements)
        exact.push_back(reference.at(element));
    return exact;
} catch (const Refusal&) {
    return {};
}

} // namespace neartie::preload::tracer
