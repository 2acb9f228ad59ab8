// The same request alone. How much its answers vary is the noise floor for every other probe.
#include "observation/witnesses.h"
#include "probes/probe.h"

#include <algorithm>
#include <array>
#include <set>

namespace neartie {
namespace {

class RepeatProbe : public Probe {
public:
    RepeatProbe()
        : Probe({.name = probe::Repeat,
                 .words = {"Same request, alone", "Sends the same request again and again, one at a time.",
                           "noise between solo answers"},
                 .closesRepetition = true,
                 .sizes = {Size::GivenPromptsByText, Size::ManyRequests}}) {}

    /// Every start has solo answers, and a difference among them counts whether or not the study asked about it.
    bool isAlwaysIn(const Study&) const override { return true; }

    /// The opening has solo rounds too. These come after the other probes' rounds, so that those always have a solo
    /// answer on both sides. Their number varies, or a fault in every nth request could strike the same round in each
    /// repetition.
    std::vector<PlannedRound> plan(const PlanContext&, PromptId prompt, int repetition) const override {
        constexpr std::array counts{2, 1, 3};
        std::vector<PlannedRound> rounds(counts.at(repetition % counts.size()),
                                         roundOfCopies(name(), step::Between, prompt, repetition));
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const Condition alone = witnessAlone(evidence);
        Observation seen = observeCells(evidence, cellsOf(evidence, name(), evidence.solos()), alone,
                                        everyPromptWasRepeated(evidence));
        seen.clues =
            cluesWhere({{Clue::OnlySampledRequestVaries, evidence.hasSampledRequest() && !evidence.solosVary()}});
        seen.setAside = differenceAcrossStarts(evidence, seen);
        if (!seen.cells.empty() && !evidence.capabilities().coldRead && evidence.study().answers().isGenerated)
            seen.remarks.emplace_back(remark::Simple::RanWarm);
        if (seen.differs() && alone.witness == Witness::Unknown && !evidence.arm().launched())
            seen.details.emplace_back(remark::Simple::OtherTrafficNotExcluded);
        return seen;
    }

private:
    static Condition witnessAlone(const ArmEvidence& evidence) {
        const auto idle = [&](AnswerId id) { return evidence.roundOf(id).idleBefore; };
        if (std::ranges::count(evidence.solos(), Witness::Refuted, idle) > 0)
            return {Witness::Refuted, Caveat::ServerWasBusy};
        if (std::ranges::count(evidence.solos(), Witness::Unknown, idle) > 0)
            return {Witness::Unknown, Caveat::OtherTrafficPossible};
        return {Witness::Shown};
    }

    static bool everyPromptWasRepeated(const ArmEvidence& evidence) {
        std::set<PromptId> repeated;
        for (const AnswerId id : evidence.whole(evidence.solos()))
            if (evidence.soloFor(id) != id)
                repeated.insert(evidence.answer(id).prompt);
        // An investigation that has found a cause need not try every prompt. One that has not does so, or else it ends
        // as incomplete.
        return evidence.study().investigation ? !repeated.empty() : repeated.size() == evidence.study().prompts.size();
    }

    /// A solo answer's baseline is from its own start, so a difference between starts is normally left to the test of
    /// restarts. But a resumed run has two starts even on a server that Neartie cannot restart.
    static std::optional<SetAside> differenceAcrossStarts(const ArmEvidence& evidence, const Observation& seen) {
        // Starts on different nodes differ in more than the restart, and the test of nodes judges them.
        if (nodesMayMatter(evidence))
            return std::nullopt;
        for (const Cell& cell : seen.cells) {
            if (cell.states < 2)
                continue;
            const AnswerIds whole = evidence.whole(cell.answers);
            const AnswerId first = whole.front();
            const AnswerId other = *std::ranges::find_if(
                whole, [&](AnswerId id) { return evidence.stateOf(id) != evidence.stateOf(first); });
            SetAside across{probe::Restart, seen, seen.cells, {Clue::OnlyAcrossStarts}};
            across.measurement.verdict = Verdict::Differs;
            across.measurement.clearestPair = pairAt(first, other, evidence.compare(first, other));
            return across;
        }
        return std::nullopt;
    }
};

} // namespace

const Probe& repeatProbe() {
    static const RepeatProbe probe;
    return probe;
}

} // namespace neartie
