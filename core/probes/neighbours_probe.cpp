// The prompt among other prompts, against identical copies at the same width.
#include "probes/background.h"
#include "probes/probe.h"

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

constexpr const char* AmongOthers = "among others";
constexpr const char* AmongCopies = "among copies";

class NeighboursProbe : public Probe {
public:
    std::string_view name() const override { return "neighbours"; }
    std::string_view factor() const override { return "other prompts in the batch"; }
    std::optional<std::string> obstacle(const PlanContext& context) const override {
        return widthProbe().obstacle(context);
    }
    const Probe* borrowsFrom() const override { return &widthProbe(); }

    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        const int width = widestRound(context);
        PlannedRound among{"neighbours", AmongOthers, prompt, repetition,
                           neighboursOf(context, prompt, repetition, width)};
        const int place = repetition % 2 == 0 ? repetition / 2 % width : width - 1 - repetition / 2 % width;
        among.requests.insert(among.requests.begin() + place, {.prompt = prompt});
        // `width` sends the same copies, so they are not sent twice.
        const std::vector<const Probe*> chosen = probesOf(context.study);
        if (std::ranges::find(chosen, &widthProbe()) != chosen.end())
            return {among};
        return {roundOfCopies("neighbours", AmongCopies, prompt, repetition, width), among};
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        std::vector<Cell> shown = evidence.cells(name(), all);
        const AnswerIds among = evidence.answersOf(name(), AmongOthers);
        auto [witness, caveat] = witnessOverlap(evidence.cells(name(), among));
        // Copies of its own can differ from the solo answer too, and no other probe would tell.
        const auto baseline = [&](int id) {
            return stepOf(evidence, id) == AmongOthers ? likestCopy(evidence, id) : evidence.soloBeside(id);
        };
        const bool haveCopies =
            std::ranges::all_of(among, [&](int id) { return likestCopy(evidence, id).has_value(); });
        Judgement judgement = judgeCells(evidence, name(), evidence.cells(name(), all, baseline), witness,
                                         std::move(caveat), haveCopies && !among.empty());
        if (!judgement.differs() && std::ranges::any_of(shown, &Cell::differing))
            judgement.findings.summary += " The baseline is identical copies at the same width, not the solo answer.";
        judgement.cells = std::move(shown);
        judgement.strata = againstCopies(evidence, among);
        if (!evidence.solosVary() && !isTheCompany(evidence, among))
            judgement.confoundWith("width", "identical copies at this width do not keep to one state either");
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        if (own.findings.witness == Witness::Refuted)
            own.confoundWith("history", "the requests were served one at a time");
        else if (all.of("history").taints)
            own.confoundWith("history", "the prompt may have taken a slot after another request");
        confoundWithCacheMisses(evidence, own, all, evidence.answersOf(name(), AmongOthers));
    }

private:
    static const std::string& stepOf(const ArmEvidence& evidence, int id) {
        return evidence.recording().roundOf(id).step;
    }

    /// Whole copies of this answer's prompt, at its width and in its start.
    static AnswerIds copiesBeside(const ArmEvidence& evidence, int id, bool staggeredToo) {
        const Round& round = evidence.recording().roundOf(id);
        AnswerIds copies;
        for (const int other : evidence.roundsBeside(round)) {
            const Round& each = evidence.recording().rounds[other];
            const bool atOnce = each.step == AmongCopies || (each.probe == "width" && each.step == step::AtOnce);
            if (each.width == round.width && (atOnce || (staggeredToo && each.probe == "width")))
                std::ranges::copy_if(each.answers, std::back_inserter(copies),
                                     [&](int copy) { return evidence.answer(copy).whole(); });
        }
        return copies;
    }

    /// A state that copies have shown is no work of the neighbours.
    static std::optional<int> likestCopy(const ArmEvidence& evidence, int id) {
        const AnswerIds copies = copiesBeside(evidence, id, false);
        const auto same =
            std::ranges::find(copies, evidence.marks(id).state, [&](int copy) { return evidence.marks(copy).state; });
        return copies.empty() ? std::nullopt : std::optional(same != copies.end() ? *same : copies.front());
    }

    /// Every neighbour began with this answer and outlasted it, so the width was that of a round of copies.
    static bool heldItsWidth(const ArmEvidence& evidence, int id) {
        const Answer& own = evidence.answer(id);
        return std::ranges::all_of(evidence.recording().roundOf(id).answers, [&](int other) {
            const Answer& each = evidence.answer(other);
            const bool timed = own.timing.innerBegin && each.timing.innerBegin;
            return each.whole() && each.counts.generatedTokens >= own.counts.generatedTokens &&
                   (!timed ||
                    (each.timing.firstToken < own.timing.innerBegin && own.timing.firstToken < each.timing.innerBegin));
        });
    }

    /// True if, for some prompt, company moved the answer where width alone is steady.
    static bool isTheCompany(const ArmEvidence& evidence, const AnswerIds& among) {
        std::map<int, AnswerIds> byPrompt;
        for (const int id : filtered(among, [&](int each) { return evidence.answer(each).whole(); }))
            byPrompt[evidence.answer(id).prompt].push_back(id);
        const auto moved = [&](int id) {
            const std::optional<int> copy = likestCopy(evidence, id);
            return copy && evidence.compare(*copy, id).differs();
        };
        return std::ranges::any_of(byPrompt, [&](const auto& prompt) {
            const AnswerIds& ids = prompt.second;
            if (std::ranges::none_of(copiesBeside(evidence, ids.front(), true),
                                     [&](int copy) { return evidence.differs(copy); }))
                return std::ranges::any_of(ids, moved);
            // Width moves answers too, and one late arrival is enough for that. So it takes every such round.
            const AnswerIds held = filtered(ids, [&](int id) { return heldItsWidth(evidence, id); });
            return held.size() >= 2 && std::ranges::all_of(held, moved) && copiesAreSteady(evidence, ids.front());
        });
    }

    static bool copiesAreSteady(const ArmEvidence& evidence, int id) {
        std::map<int, std::set<int>> rounds;
        for (const int copy : copiesBeside(evidence, id, false))
            rounds[evidence.answer(copy).round].insert(*evidence.marks(copy).state);
        std::map<int, std::size_t> wholeRounds;
        return std::ranges::any_of(rounds, [&](const auto& round) {
            return round.second.size() == 1 &&
                   ++wholeRounds[*round.second.begin()] * 2 > std::max<std::size_t>(rounds.size(), 2);
        });
    }

    static std::vector<Groups> againstCopies(const ArmEvidence& evidence, const AnswerIds& among) {
        std::vector<Groups> strata = againstSolos(evidence, among);
        for (Groups& groups : strata) {
            std::set<int> rounds;
            groups[0] = filtered(copiesBeside(evidence, groups[1].front(), false),
                                 [&](int copy) { return rounds.insert(evidence.answer(copy).round).second; });
        }
        return strata;
    }
};

} // namespace

const Probe& neighboursProbe() {
    static const NeighboursProbe probe;
    return probe;
}

} // namespace neartie
