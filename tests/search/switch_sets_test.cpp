#include "search/switch_sets.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace neartie::test {
namespace {

using testing::ElementsAre;

/// Tries sets as the cure step does, on a server that only `needed` cures, and gives the smallest that does.
Switches searchAmong(int switches, const Switches& needed) {
    SwitchSets sets;
    for (int each = 0; each < switches; ++each)
        sets.addGiven("-" + std::string(1, static_cast<char>('a' + each)));
    std::vector<TriedSet> tried;
    Switches best;
    while (true) {
        std::optional<Switches> next = sets.nextLikely(tried, {"width"});
        next = next ? next : sets.nextUnlikely(tried);
        if (!next)
            return best;
        const bool cures = std::ranges::includes(*next, needed);
        Trial trial{.byFactor = {{"width", {cures ? TrialResult::Outcome::Gone : TrialResult::Outcome::Remains}}},
                    .verdict = cures ? Verdict::NoDifferenceSeen : Verdict::Differs};
        (cures ? trial.cures : trial.remaining).emplace_back("width");
        tried.push_back({*next, trial});
        if (cures && (best.empty() || next->size() < best.size()))
            best = *next;
    }
}

TEST(SwitchSets, FindSwitchesThatHelpOnlyTogether) {
    EXPECT_THAT(searchAmong(5, {"-c", "-e"}), ElementsAre("-c", "-e"));
    EXPECT_THAT(searchAmong(9, {"-a", "-d", "-f", "-i"}), ElementsAre("-a", "-d", "-f", "-i"));
    EXPECT_THAT(searchAmong(3, {"-z"}), testing::IsEmpty());
}

TEST(SwitchSets, NeverGiveOneFlagTwoValues) {
    SwitchSets sets;
    sets.addGiven("-np 1");
    sets.addGiven("-np 4");
    const auto curing = [](const char* gone, const char* left) {
        return Trial{.byFactor = {{gone, {TrialResult::Outcome::Gone}}},
                     .cures = {gone},
                     .remaining = {left},
                     .verdict = Verdict::Differs};
    };
    const std::vector<TriedSet> tried{{{"-np 1"}, curing("width", "cache")}, {{"-np 4"}, curing("cache", "width")}};
    EXPECT_EQ(sets.nextLikely(tried, {"width", "cache"}), std::nullopt);
    EXPECT_EQ(sets.nextUnlikely(tried), std::nullopt);
}

} // namespace
} // namespace neartie::test
