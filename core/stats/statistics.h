#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

namespace neartie {

inline constexpr double Significance = 0.05;

/// Units that are exchangeable if the factor does nothing, and the group that each is in.
struct Stratum {
    std::vector<int> groups;
    std::vector<double> distances; ///< Between every two units, row by row.

    double distance(std::size_t a, std::size_t b) const { return distances[a * groups.size() + b]; }
};

/// The permutation test of the energy statistic (Rizzo and Székely's DISCO), summed over strata. It is exact for two
/// groups of one small stratum, and otherwise draws from a fixed seed.
///
/// With the same strata under another distance, each order counts by the one that parts its groups better. That is
/// still one test, so it needs no correction.
double permutationP(std::span<const Stratum> strata, std::span<const Stratum> byAnotherDistance = {},
                    const std::stop_token& stop = {});

/// The smallest p that two groups of these sizes can give.
double smallestP(std::size_t first, std::size_t second);

/// Fisher's exact test, one-sided: the chance that a group of `size` holds `events` or more of all the events, if the
/// other group has `otherEvents` in `otherSize` and both have the same rate.
double fisherP(std::size_t events, std::size_t size, std::size_t otherEvents, std::size_t otherSize);

/// Holm's correction, in the order given.
std::vector<double> holm(std::span<const double> ps);

/// The rate that `trials` trials without an event rule out, at 95% confidence.
double rateRuledOut(std::size_t trials);

/// The value that Student's t, with so many degrees of freedom, stays below with this probability.
double studentQuantile(double probability, double freedom);

struct Interval {
    double low = 0;
    double high = 1;
};

/// Wilson's 95% interval for a share.
Interval wilson(std::size_t count, std::size_t of);

/// A sum over some items, such as the positions of one prompt, and how many they are.
struct Cluster {
    double sum = 0;
    std::size_t size = 0;
};

/// The mean over all items of all clusters. It is 0 if there are none.
double meanOverClusters(std::span<const Cluster> clusters);

/// The 95% percentile interval of that mean, from resampling whole clusters with a fixed seed. Empty for fewer than
/// two.
std::optional<Interval> bootstrapInterval(std::span<const Cluster> clusters);

/// The exact two-sided sign test, which for paired right and wrong answers is McNemar's.
double signTestP(std::size_t ups, std::size_t downs);

} // namespace neartie
