// A tenth of the simulation that `./run bench` runs in full, with other seeds.
#include "support/simulation.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

constexpr int SimulatedRuns = 100;

TEST(SimulatedCauses, ACleanServerNeverDiffers) {
    EXPECT_EQ(simulateRuns(SimulatedServer::Clean, SimulatedRuns, 1).differs, 0);
}

class SimulatedFault : public testing::TestWithParam<SimulatedServer> {};

INSTANTIATE_TEST_SUITE_P(Kinds, SimulatedFault,
                         testing::Values(SimulatedServer::Noisy, SimulatedServer::RareFault,
                                         SimulatedServer::LastingChange, SimulatedServer::Clock,
                                         SimulatedServer::UnnamedReplicas, SimulatedServer::NamedReplicas,
                                         SimulatedServer::WidthFault));

TEST_P(SimulatedFault, IsRarelyGivenAWrongCauseAndUsuallyItsOwn) {
    const SimulationResult result = simulateRuns(GetParam(), SimulatedRuns, 1);
    EXPECT_LE(result.wrongCause, SimulatedRuns / 20);
    EXPECT_GE(result.rightCauseOrSuspect, result.differs * 4 / 5);
    EXPECT_GE(result.differs, SimulatedRuns * 4 / 5);
}

} // namespace
} // namespace neartie::test
