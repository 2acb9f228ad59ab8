// Compares embeddings and rerank scores. Inputs do not depend on each other, so they are matched by their labels.
#include "evidence/vectors.h"

#include "base/text.h"
#include "evidence/answer_kinds.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace neartie {
namespace {

using Vector = std::span<const Entry>;

/// Finding every nearest neighbour takes time in the square of their number.
constexpr std::size_t MostInputsWithNeighbours = 256;

std::optional<double> cosineOf(Vector a, Vector b) {
    double product = 0;
    double squaresOfA = 0;
    double squaresOfB = 0;
    for (std::size_t index = 0; a.size() == b.size() && a.size() > 1 && index < a.size(); ++index) {
        product += a[index].logprob.value() * b[index].logprob.value();
        squaresOfA += a[index].logprob.value() * a[index].logprob.value();
        squaresOfB += b[index].logprob.value() * b[index].logprob.value();
    }
    const double cosine = product / std::sqrt(squaresOfA * squaresOfB);
    return std::isfinite(cosine) ? std::optional(std::clamp(cosine, -1.0, 1.0)) : std::nullopt;
}

std::map<std::string_view, std::size_t> positionsByLabel(const Payload& payload) {
    std::map<std::string_view, std::size_t> positions;
    for (std::size_t position = 0; position < payload.labels().size(); ++position)
        positions.emplace(payload.label(position), position);
    return positions;
}

/// Places in `vectors`. Ties go to the earlier input.
std::vector<std::size_t> ranksOrNeighbours(const std::vector<Vector>& vectors, bool scores) {
    std::vector<std::size_t> order(vectors.size());
    std::iota(order.begin(), order.end(), 0);
    if (scores) {
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t input) {
            const bool known = !vectors[input].empty() && vectors[input].front().logprob.measured();
            return known ? vectors[input].front().logprob.value() : -HUGE_VAL;
        });
        return order;
    }
    for (std::size_t input = 0; input < vectors.size(); ++input) {
        std::optional<double> best;
        for (std::size_t other = 0; other < vectors.size(); ++other)
            if (const auto cosine = cosineOf(vectors[input], vectors[other]); other != input && cosine > best)
                std::tie(best, order[input]) = std::pair(cosine, other);
    }
    return order;
}

} // namespace

bool standsInForFailure(Vector vector) {
    constexpr double ScoreOfFailure = -1e6;
    const auto isFailed = [&](const Entry& entry) {
        return entry.logprob.value() == (vector.size() == 1 ? ScoreOfFailure : 0);
    };
    return std::ranges::all_of(vector, isFailed) || !std::ranges::all_of(vector, &Logprob::measured, &Entry::logprob);
}

bool holdsScores(const Payload& payload) {
    return payload.size() > 0 && payload.top(0).size() == 1;
}

std::vector<VectorDifference> differencesOfVectors(const Payload& a, const Payload& b) {
    const std::map<std::string_view, std::size_t> ofB = positionsByLabel(b);
    std::vector<VectorDifference> found;
    for (std::size_t position = 0; position < a.labels().size(); ++position) {
        const auto twin = ofB.find(a.label(position));
        if (twin == ofB.end())
            continue;
        const Vector first = a.top(position);
        const Vector second = b.top(twin->second);
        VectorDifference each{.input = std::string(a.label(position)),
                              .inA = position,
                              .inB = twin->second,
                              .components = std::max(first.size(), second.size()),
                              .cosine = cosineOf(first, second)};
        for (std::size_t index = each.components; index-- > 0;) {
            const bool inBoth = index < std::min(first.size(), second.size());
            if (inBoth && first[index].logprob == second[index].logprob)
                continue;
            ++each.differing;
            each.firstComponent = index;
            if (inBoth)
                each.largest =
                    largerDrift(each.largest, differenceOf(first[index].logprob, second[index].logprob)).value_or(0);
        }
        if (each.differing > 0 || !standsInForFailure(first))
            found.push_back(each);
    }
    return found;
}

std::vector<std::size_t> differingComponents(Vector a, Vector b, std::size_t most) {
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < std::min(a.size(), b.size()); ++index)
        if (a[index].logprob != b[index].logprob)
            places.push_back(index);
    std::ranges::stable_sort(places, std::greater(), [&](std::size_t index) {
        return std::abs(differenceOf(a[index].logprob, b[index].logprob).value_or(HUGE_VAL));
    });
    places.resize(std::min(places.size(), most));
    return places;
}

OrderOfVectors orderOfVectors(const Payload& a, const Payload& b) {
    const Payload& list = b.labels().size() > a.labels().size() ? b : a;
    const bool scores = holdsScores(list);
    OrderOfVectors order;
    for (std::size_t position = 0; position < list.labels().size(); ++position)
        order.inputs.emplace_back(list.label(position));
    if (order.inputs.size() < (scores ? 2 : 3) || (!scores && order.inputs.size() > MostInputsWithNeighbours))
        return order;
    // The ending of tied scores holds the order in which the server listed them.
    if (scores && a.size() == b.size() && !a.ending().empty() && !b.ending().empty() &&
        std::ranges::count(a.ending(), ',') == std::ranges::count(b.ending(), ',')) {
        std::ranges::transform(split(a.ending(), ','), std::back_inserter(order.inA),
                               [](std::string_view each) { return std::string(each); });
        std::ranges::transform(split(b.ending(), ','), std::back_inserter(order.inB),
                               [](std::string_view each) { return std::string(each); });
        return order;
    }
    for (const auto& [own, names] : {std::pair(&a, &order.inA), {&b, &order.inB}}) {
        const std::map<std::string_view, std::size_t> positions = positionsByLabel(*own);
        std::vector<Vector> vectors;
        for (const std::string& input : order.inputs) {
            const auto found = positions.find(input);
            vectors.push_back(found != positions.end() ? own->top(found->second) : list.top(vectors.size()));
        }
        for (const std::size_t input : ranksOrNeighbours(vectors, scores))
            names->push_back(order.inputs[input]);
    }
    return order;
}

Comparison compareAs(const Vectors&, const Payload& a, const Payload& b, CompareOptions options) {
    Comparison result;
    for (const VectorDifference& each : differencesOfVectors(a, b)) {
        addDrift(result, each.largest);
        if (each.cosine)
            result.minCosine = std::min(result.minCosine.value_or(1), each.differing == 0 ? 1 : *each.cosine);
        if (each.differing > 0 && !result.firstBit)
            result.firstBit = each.inA;
    }
    if (const OrderOfVectors order =
            result.firstBit || a.ending() != b.ending() ? orderOfVectors(a, b) : OrderOfVectors();
        order.inA != order.inB) {
        const auto place =
            std::mismatch(order.inA.begin(), order.inA.end(), order.inB.begin()).first - order.inA.begin();
        const std::string& input = holdsScores(a) ? order.inA[place] : order.inputs[place];
        result.fork = std::max(result.firstBit.value_or(0), a.positionOf(input).value_or(0));
        result.firstBit = result.firstBit.value_or(*result.fork);
        // The order is to vectors what the text is to tokens: the part of the answer that a user feels.
        result.firstChar = 0;
    }
    // With `top_n`, another document can take a place among the best.
    if (holdsScores(a) && a.size() > 1 && a.size() == b.size() && result.positionsCompared < a.size()) {
        result.fork = result.firstBit = result.firstBit.value_or(0);
        result.firstChar = 0;
    }
    // An order that only one of them records is no difference.
    if (a.ending().empty() != b.ending().empty())
        options.scope = Scope::Shared;
    // Two answers with no input in common have not been shown to agree.
    options.cut = options.cut || result.positionsCompared == 0;
    return withRelation(result, a, b, options, false);
}

Drifts driftsAs(const Vectors&, const Payload& a, const Payload& b) {
    Drifts largest(a.size());
    for (const VectorDifference& each : differencesOfVectors(a, b))
        largest[each.inA] = each.largest;
    return largest;
}

/// Vectors have no margins to judge a changed order by.
ForkJudgement judgeForkAs(const Vectors&, const Payload&, const Payload&, std::size_t position, const ForkContext&) {
    return {.position = position};
}

} // namespace neartie
