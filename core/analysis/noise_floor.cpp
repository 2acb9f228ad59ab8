#include "analysis/noise_floor.h"

#include "analysis/chance.h"
#include "analysis/distance.h"
#include "stats/statistics.h"

#include <algorithm>

namespace neartie {
namespace {

// More would cost quadratic time and add little power.
constexpr std::size_t MostUnitsInStratum = 64;
constexpr std::size_t MostStrata = 64;

double factorP(const ArmEvidence& evidence, const std::vector<Groups>& all) {
    std::vector<Stratum> strata;
    std::vector<ComparedPair> pairs;
    for (const Groups& groups : all) {
        Stratum stratum;
        std::vector<const Payload*> units;
        for (std::size_t group = 0; group < groups.size(); ++group) {
            const std::size_t size = groups[group].size();
            const std::size_t taken = std::min(size, std::max<std::size_t>(MostUnitsInStratum / groups.size(), 2));
            for (std::size_t index = 0; index < taken; ++index) {
                units.push_back(&evidence.recording().payloadOf(groups[group][index * size / taken]));
                stratum.groups.push_back(static_cast<int>(group));
            }
        }
        // A prompt whose answers all agree says nothing either way.
        const auto likeFirst = [&](const Payload* unit) { return unit->fingerprint() == units[0]->fingerprint(); };
        if (std::ranges::all_of(units, likeFirst) || strata.size() == MostStrata)
            continue;
        for (const Payload* a : units)
            for (const Payload* b : units)
                pairs.push_back({a, b, &evidence.comparer()(*std::min(a, b), *std::max(a, b))});
        stratum.distances.resize(units.size() * units.size());
        strata.push_back(std::move(stratum));
    }
    const auto measuredIn = [&](Distance kind) {
        auto pair = pairs.begin();
        for (Stratum& stratum : strata)
            for (double& distance : stratum.distances)
                distance = distanceOf(*pair++, kind);
        return strata;
    };
    const Distance kind = finestDistance(pairs);
    return permutationP(measuredIn(kind), hidesText(pairs, kind) ? measuredIn(Distance::Text) : std::vector<Stratum>(),
                        evidence.comparer().stop());
}

} // namespace

void testAgainstNoiseFloor(const ArmEvidence& evidence, std::span<const std::string> factors, ArmObservations& seen) {

    std::vector<std::string> tested;
    std::vector<double> ps;
    for (const std::string& factor : factors) {
        const Observation& own = seen.of(factor);
        if (factor != probe::Repeat && own.differs() && !own.mayExplain) {
            tested.push_back(factor);
            ps.push_back(own.comparesOnlyText ? pOfTextChanges(evidence, own.underFactor)
                                              : factorP(evidence, own.strata));
        }
    }
    ps = holm(ps);
    for (std::size_t index = 0; index < tested.size(); ++index)
        seen.p[tested[index]] = ps[index];
}

} // namespace neartie
