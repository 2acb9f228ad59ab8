// Identical copies of a request, released at once and staggered.
#include "base/random.h"
#include "probes/background.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace neartie {
namespace {

class WidthProbe : public Probe {
public:
    WidthProbe()
        : Probe({.name = probe::Width,
                 .words = {"Copies in one batch", "Sends several copies of the request together.", "batch width"}}) {}

    /// A suite of decisions is long, and copies of each item would make it twenty times longer.
    bool isDefaultFor(const Study& study) const override { return !study.answers().hasOptions; }

    /// A flag may be harmless alone and break batches, and what batching does is the yardstick for what it changes.
    bool isAlwaysIn(const Study& study) const override {
        return study.arms.size() > 1 && std::ranges::count(study.probes, probe::Quality) > 0;
    }

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        std::vector<PlannedRound> rounds;
        for (const int width : context.widths) {
            if (width == 1)
                continue;
            rounds.push_back(roundOfCopies(name(), step::AtOnce, prompt, repetition, width));
            rounds.push_back(roundOfCopies(name(), step::Staggered, prompt, repetition, width));
            stagger(rounds.back(), context.seed);
        }
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds copies = evidence.answersOf(name());
        const Cells cells = cellsOf(evidence, name(), copies);
        Observation seen = observeCells(evidence, cells, witnessOverlap(evidence, cells), evidence.haveSolos(copies));

        noteDifferences(evidence, differingIn(cells), seen);

        // The cells of width 1 are only for show: they hold the solo rounds that lie between the wider ones.
        if (std::ranges::count(evidence.study().widthsFor(evidence.arm()), 1) > 0)
            std::ranges::move(cellsOf(evidence, name(), evidence.answersAt(step::Between)),
                              std::back_inserter(seen.cells));
        std::ranges::sort(seen.cells, {}, [](const Cell& cell) { return std::pair(cell.prompt, cell.width); });
        return seen;
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override { return needsWideRound(context); }

    /// Any one gap can miss a fault, so the last copy comes early in some rounds and late in others.
    static void stagger(PlannedRound& round, std::uint64_t seed) {
        constexpr std::array spans{0.45, 0.15, 0.65, 0.3};
        Random random(seed, fmt::format("gaps {} {} {}", int{round.prompt}, round.width(), round.repetition));
        const double gap = spans.at(round.repetition % spans.size()) / (round.width() - 1);
        for (int copy = 1; copy < round.width(); ++copy)
            round.requests[copy].lag = gap * (copy - 0.8 * random.fraction());
    }

    static void noteDifferences(const ArmEvidence& evidence, const std::vector<Pair>& differing, Observation& seen) {
        std::map<RoundId, int> byRound;
        for (const Pair& pair : differing)
            ++byRound[evidence.answer(pair.b).round];
        remark::Releases releases{{0, evidence.answersAt(step::AtOnce).size()},
                                  {0, evidence.answersAt(step::Staggered).size()}};
        for (const Pair& pair : differing) {
            const Round& round = evidence.roundOf(pair.b);
            ++(round.step == step::AtOnce ? releases.atOnce : releases.staggered).count;
            seen.differences.push_back(cluesWhere(
                {{Clue::ReusedOtherPrefix, reusedOtherPrefix(evidence, pair)},
                 {Clue::FollowedOwnPrompt, followedOwnPrompt(evidence.recording(), evidence.answer(pair.b).round)},
                 {Clue::WholeRoundDiffers, byRound[evidence.answer(pair.b).round] == round.width}}));
        }
        if (differing.empty())
            return;
        seen.details.emplace_back(releases);
        std::map<PromptId, std::set<std::optional<int>>> states;
        for (const Pair& pair : differing)
            states[evidence.answer(pair.b).prompt].insert(evidence.stateOf(pair.b));
        const bool alike = std::ranges::all_of(states, [](const auto& prompt) { return prompt.second.size() == 1; });
        seen.clues = cluesWhere({{Clue::OneOtherState, alike && !seen.some(Clue::WholeRoundDiffers)}});
    }

    /// A staggered round comes right after the same copies at once. If those filled as many slots, then no slot of this
    /// round can still hold another request.
    static bool followedOwnPrompt(const Recording& recording, RoundId id) {
        const Round& round = recording.rounds[id];
        // If this round's width is unknown, it may have taken as many slots as it had copies.
        for (int before = id; round.step == step::Staggered && before-- > 0;)
            if (const Round& earlier = recording.rounds[RoundId{before}]; earlier.start == round.start)
                return widthReached(recording, earlier) >= widthReached(recording, round).value_or(round.width);
        return false;
    }
};

} // namespace

const Probe& widthProbe() {
    static const WidthProbe probe;
    return probe;
}

} // namespace neartie
