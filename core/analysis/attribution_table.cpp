// The attribution table: for each factor, what else could explain its differences, and when.
#include "analysis/attribution.h"

#include <algorithm>

namespace neartie {
namespace {

bool wasRefuted(const Observation& observation) {
    return observation.condition.witness == Witness::Refuted;
}

/// Whether the request before an answer may change it. That holds if `history` is a cause. It also holds if answers
/// differ after another request and there is no cold read: a leak then looks like an evicted prefix, unless the
/// server's counts show the eviction.
bool earlierRequestsMayMatter(const Attributor& arm) {
    const Observation& history = arm.of(probe::History);
    const bool evictionShown = arm.of(probe::Cache).condition.witness == Witness::Shown &&
                               std::ranges::all_of(history.differences, [&](const Signs& signs) {
                                   return signs.contains(Sign::ReusedOtherPrefix) ||
                                          (signs.contains(Sign::MayHaveSharedBatch) && arm.of(probe::Width).differs());
                               });
    return arm.isCause(probe::History) ||
           (!arm.seen().coldRead && !arm.seen().solosVary && !history.differences.empty() && !evictionShown);
}

/// Whether every answer that differs reused another part of its prompt than the solo answer, and the cache was not
/// seen to be harmless.
bool allReusedOtherPrefix(const Attributor& arm, const Observation& own) {
    return own.every(Sign::ReusedOtherPrefix) && arm.of(probe::Cache).verdict != Verdict::NoDifferenceSeen;
}

/// Whether a first answer may differ because it was the prompt's only cold read.
bool firstAnswerWasTheColdRead(const Attributor& arm, const Observation& own) {
    const Observation& cache = arm.of(probe::Cache);
    return (own.some(Sign::OnlyColdRead) && cache.verdict != Verdict::NoDifferenceSeen) ||
           (own.some(Sign::ReusedOtherPrefix) && cache.condition.witness != Witness::Shown);
}

/// Whether the answers that follow other traffic differ, in a way that neither noise nor the cache explains.
bool firstAnswersFollowOtherTraffic(const Attributor& arm, const Observation& own) {
    const bool cacheExplains = arm.of(probe::Cache).differs() && firstAnswerWasTheColdRead(arm, own);
    return own.some(Sign::AfterOtherTraffic) && !arm.seen().p.contains(probe::WarmUp) && !cacheExplains;
}

/// The rivals of `history` explain it only together: each answer that differs needs one or the other.
struct RivalsOfHistory {
    bool cache = false, width = false;
};

RivalsOfHistory rivalsOfHistory(const Attributor& arm, const Observation& own) {
    RivalsOfHistory rivals;
    for (const Signs& signs : own.differences) {
        const bool cache = signs.contains(Sign::ReusedOtherPrefix) ||
                           (signs.contains(Sign::MayHaveReadCache) && arm.of(probe::Cache).differs());
        const bool width = signs.contains(Sign::MayHaveSharedBatch) && arm.of(probe::Width).differs();
        if (!cache && !width)
            return {};
        rivals = {rivals.cache || cache, rivals.width || width};
    }
    return rivals;
}

template <Sign Wanted>
bool hasSign(const Attributor&, const Observation& own) {
    return own.has(Wanted);
}

} // namespace

const std::vector<Rule>& attributionTable() {
    using enum Rule::Effect;
    using namespace probe;
    // clang-format off
    static const std::vector<Rule> table{
        // factor    effect        rival       reason, and when the row applies
        {Repeat,     Suspect,      Neighbours, Reason::ServerWasBusy,
            [](auto&, auto& own) {
                return wasRefuted(own) && !own.has(Sign::OnlyAcrossStarts) && !own.has(Sign::OnlyUnseededRequestVaries);
            }},
        {Repeat,     NotTheFactor, Restart,    Reason::RestartedOnResume, hasSign<Sign::OnlyAcrossStarts>},
        {Repeat,     NotTheFactor, History,    Reason::OtherTrafficOnResume, hasSign<Sign::OnlyAcrossStarts>},
        {Repeat,     NotTheFactor, {},         Reason::OnlyUnseededRequestVaries, hasSign<Sign::OnlyUnseededRequestVaries>},

        {WarmUp,     Suspect,      Cache,      Reason::OnlyColdRead, firstAnswerWasTheColdRead},
        {WarmUp,     Suspect,      History,    Reason::SolosDependOnRequestBefore,
            [](auto& arm, auto& own) { return earlierRequestsMayMatter(arm) || firstAnswersFollowOtherTraffic(arm, own); }},
        {WarmUp,     NotTheFactor, {},         Reason::FirstAnswerAgrees,
            [](auto&, auto& own) { return !own.some(Sign::FirstOfStart); }},

        {Width,      Suspect,      History,    Reason::ServedOneAtATime, [](auto&, auto& own) { return wasRefuted(own); }},
        {Width,      Suspect,      History,    Reason::CopiesFollowedAnotherRequest,
            [](auto& arm, auto& own) {
                return !wasRefuted(own) && earlierRequestsMayMatter(arm) && !own.some(Sign::FollowedOwnPrompt);
            }},
        // If every copy of a round changed, then being padded to a longer neighbour cannot be the reason.
        {Width,      Suspect,      Neighbours, Reason::OnlyShorterCopiesDiffer,
            [](auto& arm, auto& own) { return arm.isCause(Neighbours) && !own.some(Sign::WholeRoundDiffers); }},
        {Width,      Suspect,      Cache,      Reason::ReusedOtherPrefix, allReusedOtherPrefix},

        {Neighbours, Suspect,      Width,      Reason::CopiesAreUnsteady, hasSign<Sign::CopiesAreUnsteady>},
        {Neighbours, Suspect,      History,    Reason::ServedOneAtATime, [](auto&, auto& own) { return wasRefuted(own); }},
        {Neighbours, Suspect,      History,    Reason::SlotHeldAnotherRequest,
            [](auto& arm, auto& own) { return !wasRefuted(own) && earlierRequestsMayMatter(arm); }},
        {Neighbours, Suspect,      Cache,      Reason::ReusedOtherPrefix, allReusedOtherPrefix},
        {Neighbours, Suspect,      Cache,      Reason::OnlyFirstReadsDiffer,
            [](auto& arm, auto& own) { return arm.of(Cache).differs() && own.every(Sign::FirstOfItsRequest); }},

        {Cache,      Suspect,      History,    Reason::NothingWasReused, hasSign<Sign::NothingWasReused>},
        {Cache,      Suspect,      History,    Reason::ColdReadFollowsAnotherRequest,
            [](auto& arm, auto& own) {
                return !own.has(Sign::NothingWasReused) && !arm.seen().coldRead && earlierRequestsMayMatter(arm);
            }},

        {History,    Suspect,      Cache,      Reason::CacheMayHaveChanged,
            [](auto& arm, auto& own) { return rivalsOfHistory(arm, own).cache; }},
        {History,    Suspect,      Width,      Reason::AbortedRequestMayStillRun,
            [](auto& arm, auto& own) { return rivalsOfHistory(arm, own).width; }},
        // No rounding can put another request's marker into an answer.
        {History,    Proves,       {},         Reason::MarkerLeaked, hasSign<Sign::MarkerLeaked>},

        {Restart,    Suspect,      {},         Reason::ServerChanged, hasSign<Sign::ServerChanged>},
    };
    // clang-format on
    return table;
}

} // namespace neartie
