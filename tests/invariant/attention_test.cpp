#include "operands.h"

#include "invariant/operators/attention.h"

#include <numeric>

namespace neartie::preload::invariant::test {
namespace {

constexpr std::size_t Heads = 4, KeyHeads = 2, Cells = 768;
constexpr float Scale = 0.3F;

struct Token {
    std::vector<float> query;
    std::vector<std::uint16_t> key, value;
};

/// One layer's attention, with the tokens of a few requests.
struct Requests {
    explicit Requests(Random& random)
        : headSize(8 * between(random, 1, 10)), window(random() % 2 == 0 ? Cells : between(random, 1, 200)) {
        for (const std::size_t most : {300, 150, 40}) {
            for (tokens.emplace_back(between(random, most / 2, most)); Token & token : tokens.back()) {
                token.query = randomFloats(random, Heads * headSize);
                for (auto* halves : {&token.key, &token.value})
                    std::generate_n(std::back_inserter(*halves), KeyHeads * headSize,
                                    [&] { return randomHalf(random); });
            }
        }
    }

    std::size_t firstSeenFrom(std::size_t position) const { return position + 1 - std::min(position + 1, window); }

    std::size_t headSize, window;
    std::vector<std::vector<Token>> tokens;
};

/// A unified KV cache, which hands out its cells in a given order.
class Cache {
public:
    Cache(const Workshop& workshop, const Requests& requests, std::vector<std::int64_t> free)
        : outputs(requests.tokens.size()), m_requests(requests), m_attention(workshop), m_free(std::move(free)),
          m_cellsOf(requests.tokens.size()), m_keys(Cells * cellSize()), m_values(m_keys) {}

    /// Each entry of `rows` is a request, whose next token that row is.
    void step(const std::vector<std::size_t>& rows, std::size_t threads) {
        constexpr std::uint16_t MinusInfinity = 0xFC00;
        std::vector<float> queries;
        std::vector<std::int64_t> written;
        std::vector<std::uint16_t> mask(rows.size() * Cells, MinusInfinity);
        for (const std::size_t request : rows) {
            const std::size_t position = m_cellsOf[request].size();
            const Token& token = m_requests.tokens[request][position];
            m_cellsOf[request].push_back(store(token));
            for (std::size_t seen = m_requests.firstSeenFrom(position); seen <= position; ++seen)
                mask[written.size() * Cells + m_cellsOf[request][seen]] = 0;
            written.push_back(m_cellsOf[request].back());
            queries.insert(queries.end(), token.query.begin(), token.query.end());
        }
        const std::size_t size = m_requests.headSize;
        std::vector<float> results(queries.size(), NAN);
        Tensor query = headsLast(tensorOf(queries, Format::F32, {size, Heads, rows.size()}));
        Tensor keys = headsLast(tensorOf(m_keys, Format::F16, {size, KeyHeads, Cells}));
        Tensor values = headsLast(tensorOf(m_values, Format::F16, {size, KeyHeads, Cells}));
        Tensor masks = tensorOf(mask, Format::F16, {Cells, rows.size(), 1});
        Tensor indices = tensorOf(written, Format::F32, {rows.size(), 1, 1});
        Tensor node = tensorOf(results, Format::F32, {size, Heads, rows.size()});
        node.src = {&query, &keys, &values, &masks};
        node.params[0] = std::bit_cast<std::int32_t>(Scale);
        m_attention.order().noteWrite({.src = {nullptr, &indices}, .viewOf = &keys});
        computeOnThreads(m_attention, node, threads);
        for (std::size_t index = 0; index < results.size(); ++index)
            outputs[rows[index / (Heads * size)]].push_back(results[index]);
    }

    /// As a server does when it saves a request's cells and restores them, outside any graph.
    void moveCellsOf(std::size_t request) {
        m_free.insert(m_free.begin(), m_cellsOf[request].begin(), m_cellsOf[request].end());
        for (std::size_t position = 0; position < m_cellsOf[request].size(); ++position)
            m_cellsOf[request][position] = store(m_requests.tokens[request][position]);
    }

    bool metUnknownCells() { return m_attention.order().metUnknownCells(); }

    std::vector<std::vector<float>> outputs; ///< Of each request.

private:
    std::size_t cellSize() const { return KeyHeads * m_requests.headSize; }

    static Tensor headsLast(Tensor tensor) {
        std::swap(tensor.ne[1], tensor.ne[2]);
        std::swap(tensor.nb[1], tensor.nb[2]);
        return tensor;
    }

    std::int64_t store(const Token& token) {
        const std::int64_t cell = m_free.back();
        m_free.pop_back();
        std::ranges::copy(token.key, &m_keys[cell * cellSize()]);
        std::ranges::copy(token.value, &m_values[cell * cellSize()]);
        return cell;
    }

    const Requests& m_requests;
    Attention m_attention;
    std::vector<std::int64_t> m_free;
    std::vector<std::vector<std::int64_t>> m_cellsOf;
    std::vector<std::uint16_t> m_keys, m_values;
};

std::vector<std::int64_t> cellsInOrder() {
    std::vector<std::int64_t> cells(Cells);
    std::iota(cells.rbegin(), cells.rend(), 0);
    return cells;
}

/// One token a step, on one thread, in a cache of its own.
std::vector<float> outputsAlone(const Workshop& workshop, const Requests& requests, std::size_t request) {
    Cache cache(workshop, requests, cellsInOrder());
    for (std::size_t position = 0; position < requests.tokens[request].size(); ++position)
        cache.step({request}, 1);
    return cache.outputs[request];
}

TEST(InvariantAttention, GivesATokenTheSameBitsInAnyStepAndWhereverItsCellsLie) {
    forEachSeed(12, [](const Workshop& workshop, Random& random) {
        const Requests requests(random);
        std::vector<std::size_t> order;
        std::vector<std::size_t> left(requests.tokens.size());
        std::ranges::transform(requests.tokens, left.begin(), [](const auto& tokens) { return tokens.size(); });
        while (std::ranges::max(left) > 0) {
            const std::size_t request = random() % left.size();
            const std::size_t run = std::min(left[request], between(random, 1, random() % 3 == 0 ? 50 : 2));
            order.insert(order.end(), run, request);
            left[request] -= run;
        }
        std::vector<std::int64_t> cells = cellsInOrder();
        std::ranges::shuffle(cells, random);
        Cache busy(workshop, requests, cells);
        for (std::span<std::size_t> rest = order; !rest.empty();) {
            const auto rows = rest.first(std::min(rest.size(), between(random, 1, 70)));
            busy.step({rows.begin(), rows.end()}, between(random, 1, 4));
            rest = rest.subspan(rows.size());
            if (random() % 3 == 0)
                busy.moveCellsOf(random() % left.size());
        }
        EXPECT_FALSE(busy.metUnknownCells());
        for (std::size_t request = 0; request < left.size(); ++request)
            ASSERT_TRUE(haveSameBits(busy.outputs[request], outputsAlone(workshop, requests, request))) << request;
    });
}

TEST(InvariantAttention, IsWithinRoundingOfFloat64) {
    forEachSeed(8, [](const Workshop& workshop, Random& random) {
        const Requests requests(random);
        const std::vector<Token>& tokens = requests.tokens.front();
        const std::vector<float> outputs = outputsAlone(workshop, requests, 0);
        const std::size_t size = requests.headSize;
        for (std::size_t head = 0; head < Heads; ++head) {
            const std::size_t shared = head / (Heads / KeyHeads) * size;
            std::vector<double> sums(size);
            double total = 0;
            for (const Token& seen : std::span(tokens).subspan(requests.firstSeenFrom(tokens.size() - 1))) {
                double score = 0;
                for (std::size_t at = 0; at < size; ++at)
                    score +=
                        static_cast<double>(tokens.back().query[head * size + at]) * fromHalf(seen.key[shared + at]);
                total += std::exp(score * Scale);
                for (std::size_t at = 0; at < size; ++at)
                    sums[at] += std::exp(score * Scale) * fromHalf(seen.value[shared + at]);
            }
            for (std::size_t at = 0; at < size; ++at)
                ASSERT_NEAR(outputs[((tokens.size() - 1) * Heads + head) * size + at], sums[at] / total, 2e-6);
        }
    });
}

} // namespace
} // namespace neartie::preload::invariant::test
