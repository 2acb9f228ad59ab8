#include "stats/statistics.h"

#include "base/clock.h"
#include "base/random.h"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/binomial.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace neartie {
namespace {

constexpr double MostExactOrders = 20'000;
constexpr int DrawnOrders = 3999;

// A thousand starts per arm have more orders than a double can count. Infinity is the right answer then.
using Overflowing =
    boost::math::policies::policy<boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

double choose(std::size_t count, std::size_t taken) {
    return boost::math::binomial_coefficient<double>(count, taken, Overflowing());
}

/// The dispersion within groups. The total is fixed, so less of this means more energy between them.
double within(const Stratum& stratum, const std::vector<int>& groups) {
    double sum = 0;
    for (std::size_t a = 0; a < groups.size(); ++a) {
        double row = 0;
        double members = 0;
        for (std::size_t b = 0; b < groups.size(); ++b) {
            const double together = groups[a] == groups[b] ? 1 : 0;
            row += together * stratum.distance(a, b);
            members += together;
        }
        sum += row / members;
    }
    return sum;
}

bool isEnumerable(const Stratum& stratum) {
    const auto [least, most] = std::ranges::minmax(stratum.groups);
    const auto first = static_cast<std::size_t>(std::ranges::count(stratum.groups, least));
    const bool two = first + std::ranges::count(stratum.groups, most) == stratum.groups.size();
    return two && choose(stratum.groups.size(), first) <= MostExactOrders;
}

/// The dispersion within groups for each order tried. The first is the observed one. `strata` of one shape get the same
/// orders.
std::vector<double> dispersions(std::span<const Stratum> strata, const std::stop_token& stop) {
    std::vector<std::vector<int>> orders;
    for (const Stratum& stratum : strata)
        orders.push_back(stratum.groups);
    std::vector<double> sums;
    const auto add = [&] {
        throwIfStopped(stop);
        double& sum = sums.emplace_back();
        for (std::size_t index = 0; index < strata.size(); ++index)
            sum += within(strata[index], orders[index]);
    };
    if (strata.size() == 1 && !orders[0].empty() && isEnumerable(strata[0])) {
        do {
            add();
            std::ranges::next_permutation(orders[0]);
        } while (orders[0] != strata[0].groups);
        return sums;
    }
    add();
    Random random(1);
    for (int draw = 0; draw < DrawnOrders; ++draw) {
        for (std::vector<int>& order : orders)
            random.shuffle(order);
        add();
    }
    return sums;
}

/// How far each lies below their mean, in standard deviations. Empty if the order makes no difference.
std::vector<double> scoresOf(std::vector<double> sums) {
    const auto count = static_cast<double>(sums.size());
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
    double variance = 0;
    for (const double sum : sums)
        variance += (sum - mean) * (sum - mean) / count;
    if (std::sqrt(variance) <= 1e-9 * mean)
        return {};
    for (double& sum : sums)
        sum = (mean - sum) / std::sqrt(variance);
    return sums;
}

} // namespace

double permutationP(std::span<const Stratum> strata, std::span<const Stratum> byAnotherDistance,
                    const std::stop_token& stop) {
    std::vector<double> scores = scoresOf(dispersions(strata, stop));
    const std::vector<double> others =
        byAnotherDistance.empty() ? std::vector<double>() : scoresOf(dispersions(byAnotherDistance, stop));
    if (scores.empty())
        scores = others;
    for (std::size_t index = 0; index < others.size(); ++index)
        scores[index] = std::max(scores[index], others[index]);
    if (scores.empty())
        return 1;
    // The same split in another order sums to another last bit, and must still count as a tie.
    const auto asExtreme = std::ranges::count_if(scores, [&](double score) { return score >= scores.front() - 1e-6; });
    return static_cast<double>(asExtreme) / static_cast<double>(scores.size());
}

double smallestP(std::size_t first, std::size_t second) {
    // Groups of one size can swap, which gives the same split twice.
    return std::min(1.0, (first == second ? 2 : 1) / choose(first + second, first));
}

double fisherP(std::size_t events, std::size_t size, std::size_t otherEvents, std::size_t otherSize) {
    const boost::math::hypergeometric distribution(events + otherEvents, size, size + otherSize);
    return events <= support(distribution).first ? 1 : cdf(complement(distribution, events - 1));
}

std::vector<double> holm(std::span<const double> ps) {
    std::vector<std::size_t> order(ps.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return ps[index]; });
    std::vector<double> corrected(ps.size());
    double floor = 0;
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
        floor = std::max(floor, std::min(1.0, ps[order[rank]] * static_cast<double>(ps.size() - rank)));
        corrected[order[rank]] = floor;
    }
    return corrected;
}

double rateRuledOut(std::size_t trials) {
    return trials == 0 ? 1 : boost::math::binomial::find_upper_bound_on_p(static_cast<double>(trials), 0, Significance);
}

double studentQuantile(double probability, double freedom) {
    return quantile(boost::math::students_t(freedom), probability);
}

Interval wilson(std::size_t count, std::size_t of) {
    if (of == 0)
        return {};
    const double z = quantile(boost::math::normal(), 1 - Significance / 2);
    const auto n = static_cast<double>(of);
    const double share = static_cast<double>(count) / n;
    const double centre = share + z * z / (2 * n);
    const double spread = z * std::sqrt(share * (1 - share) / n + z * z / (4 * n * n));
    return {std::max(0.0, (centre - spread) / (1 + z * z / n)), std::min(1.0, (centre + spread) / (1 + z * z / n))};
}

} // namespace neartie
