#include "analysis/arm_findings.h"
#include "base/random.h"
#include "pinned/pinned.h"
#include "store/recording_file.h"

#include <gmock/gmock.h>

#include <set>

namespace neartie::test {
namespace {

std::set<std::string_view> factorsInTheTable() {
    std::set<std::string_view> factors;
    for (const Rule& rule : attributionTable())
        factors.insert(rule.factor);
    return factors;
}

void expectTheSameInAnyOrder(const ArmObservations& seen, Random& random) {
    std::vector<Rule> shuffled = attributionTable();
    random.shuffle(shuffled);
    for (const std::string_view factor : factorsInTheTable())
        ASSERT_EQ(Attributor(seen, shuffled).attribute(factor), Attributor(seen).attribute(factor)) << factor;
}

Clues randomClues(Random& random) {
    Clues clues;
    for (int clue = 0; clue < static_cast<int>(Clue::Count); ++clue)
        if (random.below(4) == 0)
            clues.insert(static_cast<Clue>(clue));
    return clues;
}

ArmObservations randomObservations(Random& random) {
    ArmObservations seen{.coldRead = random.below(2) == 0, .solosVary = random.below(4) == 0};
    for (const std::string_view factor : factorsInTheTable()) {
        Observation& own = seen.byProbe[std::string(factor)];
        own.verdict = random.below(2) == 0 ? Verdict::Differs : static_cast<Verdict>(random.below(4));
        own.condition.witness = static_cast<Witness>(random.below(3));
        own.clues = randomClues(random);
        own.tally.differing = random.below(3);
        for (std::size_t left = random.below(3); left > 0; --left)
            own.differences.push_back(randomClues(random));
        if (seen.solosVary)
            seen.p[std::string(factor)] = 0.1 * random.fraction();
    }
    return seen;
}

TEST(AttributionTable, GivesTheSameInAnyOrderOnRealRecordings) {
    Random random(1);
    for (const Path& file : storedRecordings()) {
        const Recording recording = RecordingFile(file).load();
        Comparer comparer(recording);
        const States states = numberStates(recording);
        const ArmObservations seen = observeArm(ArmEvidence(comparer, states, ControlArm));
        for (int order = 0; order < 20; ++order)
            expectTheSameInAnyOrder(seen, random);
    }
}

// This would also overflow the stack if two rows asked about each other's factor.
TEST(AttributionTable, GivesTheSameInAnyOrderWhicheverRowsApply) {
    Random random(2);
    std::set<const Rule*> applied;
    for (int trial = 0; trial < 1000; ++trial) {
        const ArmObservations seen = randomObservations(random);
        expectTheSameInAnyOrder(seen, random);
        for (const Rule& rule : attributionTable())
            if (seen.of(rule.factor).differs() && rule.applies(Attributor(seen), seen.of(rule.factor)))
                applied.insert(&rule);
    }
    EXPECT_EQ(applied.size(), attributionTable().size());
}

TEST(AttributionTable, MakesAFactorThatHasNoRowACause) {
    ArmObservations seen;
    seen.byProbe["new"].verdict = Verdict::Differs;
    EXPECT_EQ(Attributor(seen).attribute("new").status, FactorStatus::Cause);
}

} // namespace
} // namespace neartie::test
