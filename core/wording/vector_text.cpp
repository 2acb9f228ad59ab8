#include "wording/vector_text.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

std::string describeOrder(const OrderOfVectors& order, bool scores) {
    constexpr std::size_t LongestOrderShown = 12;
    const auto [inA, inB] = std::ranges::mismatch(order.inA, order.inB);
    if (inA == order.inA.end())
        return order.inA.empty() ? "" : scores ? " No rank changed." : " No nearest neighbour changed.";
    const std::size_t place = inA - order.inA.begin();
    if (!scores)
        return fmt::format(" The nearest neighbour of input {} changes from input {} to {}.", order.inputs[place], *inA,
                           *inB);
    return order.inA.size() > LongestOrderShown
               ? fmt::format(" Rank {} goes from input {} to {}.", place + 1, *inA, *inB)
               : fmt::format(" The order goes from {} to {}.", join(order.inA, ","), join(order.inB, ","));
}

} // namespace

std::string cosineText(double cosine) {
    constexpr double NearestShown = 1e-15;
    if (1 - cosine < NearestShown)
        return "1";
    return fmt::format("{:.{}f}", cosine, std::max(static_cast<int>(std::ceil(-std::log10(1 - cosine))) + 1, 2));
}

std::string describeVectors(const PairFindings& pair) {
    const std::vector<VectorDifference>& all = pair.vectors;
    if (all.empty())
        return "No vector could be compared.";
    const bool scores = all.front().components == 1;
    const std::string compared = counted(all.size(), scores ? "score" : "vector");
    const auto differs = [](const VectorDifference& each) { return each.differing > 0; };
    const auto first = std::ranges::find_if(all, differs);
    if (first == all.end() && pair.order.inA != pair.order.inB)
        return "The scores are the same, but those that tie come in another order." + describeOrder(pair.order, scores);
    if (first == all.end() && pair.comparison.relation != Relation::Identical)
        return fmt::format("The answers do not cover the same inputs, and agree only in the {} that both have.",
                           compared);
    if (first == all.end())
        return fmt::format("No difference in {}, {}.", compared,
                           pair.comparison.evidence == Grade::Bits ? "to the bit"
                                                                   : "to the decimals that were printed");
    const auto count = static_cast<std::size_t>(std::ranges::count_if(all, differs));
    return fmt::format(
        "{} of {} {}, first input {}{}. The largest difference is {:.6g}{}.{}", grouped(count), compared,
        count == 1 ? "differs" : "differ", first->input,
        scores ? "" : fmt::format(" at component {}", first->firstComponent), pair.comparison.maxDrift.value_or(0),
        pair.comparison.minCosine ? ", and the lowest cosine is " + cosineText(*pair.comparison.minCosine) : "",
        describeOrder(pair.order, scores));
}

} // namespace neartie
