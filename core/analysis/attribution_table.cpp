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
                               std::ranges::all_of(history.differences, [&](const Clues& clues) {
                                   return clues.contains(Clue::ReusedOtherPrefix) ||
                                          (clues.contains(Clue::MayHaveSharedBatch) && arm.of(probe::Width).differs());
                               });
    return arm.isCause(probe::History) ||
           (!arm.seen().coldRead && !arm.seen().solosVary && !history.differences.empty() && !evictionShown);
}

/// Whether every answer that differs reused another part of its prompt than the solo answer, and the cache was not
/// seen to be harmless.
bool allReusedOtherPrefix(const Attributor& arm, const Observation& own) {
    return own.every(Clue::ReusedOtherPrefix) && arm.of(probe::Cache).verdict != Verdict::NoDifferenceSeen;
}

/// Whether a first answer may differ because it was the prompt's only cold read.
bool firstAnswerWasTheColdRead(const Attributor& arm, const Observation& own) {
    const Observation& cache = arm.of(probe::Cache);
    return (own.some(Clue::OnlyColdRead) && cache.verdict != Verdict::NoDifferenceSeen) ||
           (own.some(Clue::ReusedOtherPrefix) && cache.condition.witness != Witness::Shown);
}

/// Whether the answers that follow other traffic differ, in a way that neither noise nor the cache explains.
bool firstAnswersFollowOtherTraffic(const Attributor& arm, const Observation& own) {
    const bool cacheExplains = arm.of(probe::Cache).differs() && firstAnswerWasTheColdRead(arm, own);
    return own.some(Clue::AfterOtherTraffic) && !arm.seen().p.contains(probe::WarmUp) && !cacheExplains;
}

/// The rivals of `history` explain it only together: each answer that differs needs one or the other.
struct RivalsOfHistory {
    bool cache = false, width = false;
};

RivalsOfHistory rivalsOfHistory(const Attributor& arm, const Observation& own) {
    RivalsOfHistory rivals;
    for (const Clues& clues : own.differences) {
        const bool cache = clues.contains(Clue::ReusedOtherPrefix) ||
                           (clues.contains(Clue::MayHaveReadCache) && arm.of(probe::Cache).differs());
        const bool width = clues.contains(Clue::MayHaveSharedBatch) && arm.of(probe::Width).differs();
        if (!cache && !width)
            return {};
        rivals = {rivals.cache || cache, rivals.width || width};
    }
    return rivals;
}

/// A date in the chat template can change the prompt's length, which must not be taken for another backend.
bool promptFollowsClock(const Attributor& arm, const Observation& own) {
    return own.has(Clue::OnlyPromptLengthDiffers) && arm.of(probe::Time).differs();
}

template <Clue Wanted>
bool hasClue(const Attributor&, const Observation& own) {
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
                return wasRefuted(own) && !own.has(Clue::OnlyAcrossStarts) && !own.has(Clue::OnlySampledRequestVaries);
            }},
        {Repeat,     NotTheFactor, Restart,    Reason::RestartedOnResume, hasClue<Clue::OnlyAcrossStarts>},
        {Repeat,     NotTheFactor, History,    Reason::OtherTrafficOnResume, hasClue<Clue::OnlyAcrossStarts>},
        {Repeat,     NotTheFactor, {},         Reason::OnlySampledRequestVaries, hasClue<Clue::OnlySampledRequestVaries>},

        {Sampler,    NotTheFactor, Form,       Reason::NeutralSamplersVaryToo, hasClue<Clue::NeutralSamplersVaryToo>},
        {Sampler,    Suspect,      Repeat,     Reason::SamplerNotConfirmed,
            [](auto&, auto& own) {
                return own.has(Clue::Unconfirmed) && !own.has(Clue::NeutralSamplersVaryToo) && own.tally.differing > 1;
            }},
        {Sampler,    NotTheFactor, Repeat,     Reason::SingleGlitch,
            [](auto&, auto& own) { return own.tally.differing == 1; }},
        {Form,       NotTheFactor, Repeat,     Reason::SingleGlitch, hasClue<Clue::Unconfirmed>},

        {Backend,    Proves,       {},         Reason::StatesFollowResponders,
            [](auto& arm, auto& own) { return own.has(Clue::StatesFollowResponders) && !promptFollowsClock(arm, own); }},
        {Backend,    NotTheFactor, {},         Reason::PromptLengthFollowsClock, promptFollowsClock},
        {Backend,    Suspect,      Repeat,     Reason::OnlySteadyStates, hasClue<Clue::OnlySteadyStates>},
        {Backend,    Suspect,      Width,      Reason::OnlyWideRoundsReachedOthers, hasClue<Clue::Unconfirmed>},
        {Backend,    Suspect,      Restart,    Reason::FewStartsOnEachNode, hasClue<Clue::FewStartsOnEachNode>},

        {Time,       Suspect,      Repeat,     Reason::ChangeNotLasting, hasClue<Clue::Unconfirmed>},
        // A reply that names another backend says more than the moment of the change does.
        {Time,       NotTheFactor, {},         Reason::StatesFollowResponders,
            [](auto& arm, auto&) { return arm.isCause(Backend); }},

        {Speculation, Suspect,     Repeat,     Reason::DraftsNotConfirmed, hasClue<Clue::Unconfirmed>},
        {Speculation, Proves,      {},         Reason::PartsOnlyAfterDrafts, [](auto&, auto& own) { return !own.has(Clue::Unconfirmed); }},
        // A drafter that learns gives answers that never return, or keeps to a few.
        {Time,       NotTheFactor, {},         Reason::PartsOnlyAfterDrafts, [](auto& arm, auto&) { return arm.of(Speculation).differs(); }},
        {Backend,    NotTheFactor, {},         Reason::PartsOnlyAfterDrafts,
         [](auto& arm, auto& own) { return own.has(Clue::OnlySteadyStates) && arm.of(Speculation).differs(); }},

        {WarmUp,     Suspect,      Cache,      Reason::OnlyColdRead, firstAnswerWasTheColdRead},
        {WarmUp,     Suspect,      History,    Reason::SolosDependOnRequestBefore,
            [](auto& arm, auto& own) { return earlierRequestsMayMatter(arm) || firstAnswersFollowOtherTraffic(arm, own); }},
        {WarmUp,     NotTheFactor, {},         Reason::FirstAnswerAgrees,
            [](auto&, auto& own) { return !own.some(Clue::FirstOfStart); }},

        {Width,      Suspect,      History,    Reason::ServedOneAtATime, [](auto&, auto& own) { return wasRefuted(own); }},
        {Width,      Suspect,      History,    Reason::CopiesFollowedAnotherRequest,
            [](auto& arm, auto& own) {
                return !wasRefuted(own) && earlierRequestsMayMatter(arm) && !own.some(Clue::FollowedOwnPrompt);
            }},
        // If every copy of a round changed, then being padded to a longer neighbour cannot be the reason.
        {Width,      Suspect,      Neighbours, Reason::OnlyShorterCopiesDiffer,
            [](auto& arm, auto& own) { return arm.isCause(Neighbours) && !own.some(Clue::WholeRoundDiffers); }},
        {Width,      Suspect,      Backend,    Reason::OneOtherState,
            [](auto& arm, auto& own) { return own.has(Clue::OneOtherState) && !own.has(Clue::MayBeChance) && !arm.isCause(Neighbours); }},
        {Width,      Suspect,      Cache,      Reason::ReusedOtherPrefix, allReusedOtherPrefix},

        {Neighbours, Suspect,      Width,      Reason::CopiesAreUnsteady, hasClue<Clue::CopiesAreUnsteady>},
        {Neighbours, Suspect,      History,    Reason::ServedOneAtATime, [](auto&, auto& own) { return wasRefuted(own); }},
        {Neighbours, Suspect,      History,    Reason::SlotHeldAnotherRequest,
            [](auto& arm, auto& own) { return !wasRefuted(own) && earlierRequestsMayMatter(arm); }},
        {Neighbours, Suspect,      Cache,      Reason::ReusedOtherPrefix, allReusedOtherPrefix},
        {Neighbours, Suspect,      Cache,      Reason::OnlyFirstReadsDiffer,
            [](auto& arm, auto& own) { return arm.of(Cache).differs() && own.every(Clue::FirstOfItsRequest); }},

        {Cache,      Suspect,      History,    Reason::NothingWasReused, hasClue<Clue::NothingWasReused>},
        {Cache,      Suspect,      History,    Reason::ColdReadFollowsAnotherRequest,
            [](auto& arm, auto& own) {
                return !own.has(Clue::NothingWasReused) && !arm.seen().coldRead && earlierRequestsMayMatter(arm);
            }},
        {Cache,      Suspect,      {},         Reason::AttachmentMayBeIgnored, hasClue<Clue::AttachmentMayBeIgnored>},
        {Cache,      Proves,       {},         Reason::AnswerOfOtherRequest, hasClue<Clue::AnswerOfOtherRequest>},

        {History,    Suspect,      Cache,      Reason::CacheMayHaveChanged,
            [](auto& arm, auto& own) { return rivalsOfHistory(arm, own).cache; }},
        {History,    Suspect,      Width,      Reason::AbortedRequestMayStillRun,
            [](auto& arm, auto& own) { return rivalsOfHistory(arm, own).width; }},
        // No rounding can put another request's marker into an answer.
        {History,    Proves,       {},         Reason::MarkerLeaked, hasClue<Clue::MarkerLeaked>},

        {Idle,       Suspect,      Cache,      Reason::ReusedOtherPrefix, allReusedOtherPrefix},

        {Restart,    Suspect,      {},         Reason::ServerChanged, hasClue<Clue::ServerChanged>},
        {Restart,    Suspect,      Time,       Reason::ChangedOnlyOnce,
            [](auto&, auto& own) { return own.has(Clue::ChangedOnlyOnce) && !own.has(Clue::ServerChanged); }},
    };
    // clang-format on
    return table;
}

} // namespace neartie
