#include "stats/statistics.h"

#include "base/random.h"

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>

namespace neartie {

double meanOverClusters(std::span<const Cluster> clusters) {
    Cluster all;
    for (const Cluster& each : clusters)
        all = {all.sum + each.sum, all.size + each.size};
    return all.size == 0 ? 0 : all.sum / static_cast<double>(all.size);
}

std::optional<Interval> bootstrapInterval(std::span<const Cluster> clusters) {
    constexpr std::size_t Resamples = 2000;
    constexpr std::size_t InEachTail = Resamples / 40;
    if (clusters.size() < 2)
        return std::nullopt;
    Random random(1, "bootstrap");
    std::vector<Cluster> drawn(clusters.size());
    std::vector<double> means(Resamples);
    for (double& mean : means) {
        std::ranges::generate(drawn, [&] { return clusters[random.below(clusters.size())]; });
        mean = meanOverClusters(drawn);
    }
    std::ranges::sort(means);
    return Interval{means[InEachTail], means[Resamples - 1 - InEachTail]};
}

double signTestP(std::size_t ups, std::size_t downs) {
    if (ups == downs)
        return 1;
    const boost::math::binomial tosses(static_cast<double>(ups + downs), 0.5);
    return std::min(2 * boost::math::cdf(tosses, static_cast<double>(std::min(ups, downs))), 1.0);
}

} // namespace neartie
