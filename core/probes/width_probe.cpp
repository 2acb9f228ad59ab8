// Identical copies, released at once and staggered.
#include "probes/probe.h"

#include "observation/overlap.h"
#include "base/random.h"
#include "probes/background.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace neartie {
namespace {

class WidthProbe : public Probe {
public:
    std::string_view name() const override { return "width"; }
    std::string_view factor() const override { return "batch width"; }

    /// A suite of decisions is long, and copies of each item would make it twenty times longer.
    bool isImpliedBy(const Study& study) const override { return !study.decides(); }

    std::optional<std::string> obstacle(const PlanContext& context) const override {
        if (widestRound(context) > 1)
            return std::nullopt;
        return "No width above 1 was asked for. Add one to `widths`.";
    }

    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        std::vector<PlannedRound> rounds;
        for (const int width : context.study.widthsFor(context.arm)) {
            if (width == 1)
                continue;
            rounds.push_back(roundOfCopies("width", step::AtOnce, prompt, repetition, width));
            rounds.push_back(roundOfCopies("width", step::Staggered, prompt, repetition, width));
            stagger(rounds.back(), context.seed);
        }
        return rounds;
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds copies = evidence.answersOf(name());
        std::vector<Cell> cells = evidence.cells(name(), copies);
        auto [witness, caveat] = witnessOverlap(cells);
        Judgement judgement =
            judgeCells(evidence, name(), std::move(cells), witness, std::move(caveat), haveSolos(evidence, copies));
        judgement.strata = againstSolos(evidence, copies);
        if (judgement.differs())
            judgement.findings.summary += describeReleases(evidence);
        // Width 1 is the solo rounds that lie between the wider ones. Their differences are the noise floor's.
        const std::vector<int>& widths = evidence.study().widthsFor(evidence.arm());
        if (std::ranges::find(widths, 1) != widths.end())
            std::ranges::move(evidence.cells(name(), evidence.answersOf("repeat", step::Between)),
                              std::back_inserter(judgement.cells));
        std::ranges::sort(judgement.cells, {}, [](const Cell& cell) { return std::pair(cell.prompt, cell.width); });
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        const AnswerIds moved = filtered(evidence.answersOf(name()), [&](int id) { return evidence.differs(id); });
        if (own.findings.witness == Witness::Refuted)
            own.confoundWith("history", "the requests were served one at a time, so no batch was wider than 1");
        else if (all.of("history").taints &&
                 !std::ranges::any_of(moved, [&](int id) { return isSettled(evidence, id); }))
            own.confoundWith("history", "only copies that may have followed another request differ");
        if (all.of("neighbours").isCause() && !someRoundMovedWhole(evidence, moved))
            own.confoundWith("neighbours", "only copies that shared a step with a longer one may have moved");
        confoundWithCacheMisses(evidence, own, all, moved);
    }

private:
    /// One fixed gap can miss, so the last copy comes early in some rounds and late in others.
    static void stagger(PlannedRound& round, std::uint64_t seed) {
        constexpr std::array spans{0.45, 0.15, 0.65, 0.3};
        Random random(seed, fmt::format("gaps {} {} {}", round.prompt, round.width(), round.repetition));
        const double gap = spans.at(round.repetition % spans.size()) / (round.width() - 1);
        for (int copy = 1; copy < round.width(); ++copy)
            round.requests[copy].lag = gap * (copy - 0.8 * random.fraction());
    }

    static std::string describeReleases(const ArmEvidence& evidence) {
        std::string text;
        for (const char* release : {step::AtOnce, step::Staggered}) {
            const AnswerIds ids = evidence.answersOf("width", release);
            text += fmt::format("{} {} of {} {}", text.empty() ? " Differing:" : ",",
                                std::ranges::count_if(ids, [&](int id) { return evidence.differs(id); }), ids.size(),
                                release);
        }
        return text + ".";
    }

    /// The round before filled as many slots with this same prompt.
    static bool isSettled(const ArmEvidence& evidence, int id) {
        const Recording& recording = evidence.recording();
        const Round& round = recording.roundOf(id);
        if (round.step != step::Staggered || evidence.answer(id).round == 0)
            return false;
        const Round& before = recording.rounds[evidence.answer(id).round - 1];
        return widthReached(recording, before) >= widthReached(recording, round);
    }

    /// Then even the copy that was never shorter than its company moved.
    static bool someRoundMovedWhole(const ArmEvidence& evidence, const AnswerIds& moved) {
        std::map<int, int> counts;
        return std::ranges::any_of(moved, [&](int id) {
            return ++counts[evidence.answer(id).round] == evidence.recording().roundOf(id).width;
        });
    }
};

} // namespace

const Probe& widthProbe() {
    static const WidthProbe probe;
    return probe;
}

} // namespace neartie
