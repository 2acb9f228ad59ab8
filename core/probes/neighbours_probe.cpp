// The prompt among other prompts, against identical copies at the same width.
#include "model/workload.h"
#include "probes/background.h"
#include "probes/probe.h"

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

constexpr const char* AmongOthers = "among others";

class NeighboursProbe : public Probe {
public:
    NeighboursProbe()
        : Probe({.name = probe::Neighbours,
                 .words = {"Beside other requests", "Sends the request together with other people's.",
                           "other prompts in the batch", true},
                 .kinds = {AnswerKind::Tokens},
                 .sizes = {Size::GivenPromptsByText, Size::WideRounds, Size::ManyRequests}}) {}

    /// The plan drops the round of copies if the start sends such a round anyway.
    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        if (const auto& company = context.study.prompts[prompt].company)
            return amongItsCompany(context, prompt, *company, repetition);
        const int width = context.widestRound();
        PlannedRound among{probe::Neighbours, AmongOthers, prompt, repetition,
                           inOtherPeoplesStyles(neighboursOf(context, prompt, repetition, width), repetition)};
        const int place = repetition % 2 == 0 ? repetition / 2 % width : width - 1 - repetition / 2 % width;
        among.requests.emplace(among.requests.begin() + place);
        return {roundOfCopies(name(), step::AmongCopies, prompt, repetition, width), among};
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        const AnswerIds among = evidence.answersOf(name(), AmongOthers);
        // Its own copies are compared with the solo answer, because no other probe would report them.
        const auto baseline = [&](AnswerId id) {
            return evidence.roundOf(id).step == AmongOthers ? closestCopy(evidence, id) : evidence.soloFor(id);
        };
        const bool haveCopies =
            std::ranges::all_of(among, [&](AnswerId id) { return closestCopy(evidence, id).has_value(); });
        const Cells amongAgainstSolo = cellsOf(evidence, name(), among);
        Observation seen = observeCells(evidence, cellsOf(evidence, name(), all, baseline),
                                        witnessOverlap(evidence, amongAgainstSolo), haveCopies && !among.empty());

        // The cells that are shown are against the solo answer, as those of other probes are.
        seen.cells = cellsOf(evidence, name(), all);
        if (!seen.differs() && !differingIn(seen.cells).empty())
            seen.details.emplace_back(remark::Simple::BaselineIsCopies);
        seen.strata = againstCopies(evidence, among);
        std::erase_if(seen.underFactor, [&](const Pair& pair) { return evidence.roundOf(pair.b).step != AmongOthers; });
        seen.clues = cluesWhere(
            {{Clue::CopiesAreUnsteady, !evidence.solosVary() && !differsWhereCopiesAreSteady(evidence, among)}});
        for (const Pair& pair : differingIn(amongAgainstSolo))
            seen.differences.push_back(cluesWhere({{Clue::ReusedOtherPrefix, reusedOtherPrefix(evidence, pair)}}));
        return seen;
    }

private:
    /// An ablation may leave a prompt no company at all.
    std::optional<Obstacle> obstacle(const PlanContext& context) const override {
        return context.prompts.size() == 1 && context.study.prompts[context.prompts.front()].company
                   ? std::nullopt
                   : needsWideRound(context);
    }

    std::vector<PlannedRound> amongItsCompany(const PlanContext& context, PromptId prompt,
                                              const std::vector<Companion>& company, int repetition) const {
        PlannedRound among = roundOfCopies(name(), AmongOthers, prompt, repetition);
        for (const Companion& each : company)
            if (each.at)
                among.requests.push_back({.background = true, .prompt = each.prompt, .delaySeconds = *each.at});
        std::ranges::stable_sort(among.requests, {}, &PlannedRequest::delaySeconds);
        for (const double earliest = among.requests.front().delaySeconds; PlannedRequest & each : among.requests)
            each.delaySeconds -= earliest;
        std::vector<PlannedRound> rounds = afterItsCompany(context, among, "earlier request");
        if (among.width() > 1)
            rounds.insert(rounds.begin(), roundOfCopies(name(), step::AmongCopies, prompt, repetition, among.width()));
        return rounds;
    }

    enum class Release { AtOnce, Any };

    /// The whole copies of this answer's prompt, at its width and in its start.
    static AnswerIds copiesFor(const ArmEvidence& evidence, AnswerId id, Release release = Release::AtOnce) {
        const Round& round = evidence.roundOf(id);
        AnswerIds copies;
        for (const RoundId other : evidence.roundsOfSamePrompt(round)) {
            const Round& each = evidence.recording().rounds[other];
            const bool wanted = each.step == step::AmongCopies || each.step == step::AtOnce ||
                                (release == Release::Any && each.step == step::Staggered);
            if (each.width == round.width && wanted)
                std::ranges::copy(evidence.whole(each.answers), std::back_inserter(copies));
        }
        return copies;
    }

    /// A copy in the same state if there is one: a state that copies reach too says nothing about other prompts.
    static std::optional<AnswerId> closestCopy(const ArmEvidence& evidence, AnswerId id) {
        if (evidence.roundOf(id).width == 1)
            return evidence.soloFor(id);
        const AnswerIds copies = copiesFor(evidence, id);
        const auto same =
            std::ranges::find(copies, evidence.stateOf(id), [&](AnswerId copy) { return evidence.stateOf(copy); });
        return copies.empty() ? std::nullopt : std::optional(same != copies.end() ? *same : copies.front());
    }

    /// Whether every neighbour began with this answer and outlasted it. Only then was its batch as wide as that of a
    /// round of copies at every step.
    static bool batchStayedFull(const ArmEvidence& evidence, AnswerId id) {
        const Answer& own = evidence.answer(id);
        return std::ranges::all_of(evidence.roundOf(id).answers, [&](AnswerId other) {
            const Answer& each = evidence.answer(other);
            const bool timed = own.timing.innerBegin && each.timing.innerBegin;
            return each.whole() && each.counts.generatedTokens >= own.counts.generatedTokens &&
                   (!timed ||
                    (each.timing.firstToken < own.timing.innerBegin && own.timing.firstToken < each.timing.innerBegin));
        });
    }

    /// Whether most rounds of copies, and at least two, are wholly in one and the same state.
    static bool copiesAreSteady(const ArmEvidence& evidence, AnswerId id) {
        std::map<RoundId, std::set<int>> rounds;
        for (const AnswerId copy : copiesFor(evidence, id))
            rounds[evidence.answer(copy).round].insert(*evidence.stateOf(copy));
        std::map<int, std::size_t> roundsInState;
        return std::ranges::any_of(rounds, [&](const auto& round) {
            return round.second.size() == 1 &&
                   ++roundsInState[*round.second.begin()] * 2 > std::max<std::size_t>(rounds.size(), 2);
        });
    }

    /// Whether, for some prompt, other prompts changed the answer in a way that the width of the batch does not
    /// explain.
    static bool differsWhereCopiesAreSteady(const ArmEvidence& evidence, const AnswerIds& among) {
        std::map<PromptId, AnswerIds> byPrompt;
        for (const AnswerId id : evidence.whole(among))
            byPrompt[evidence.answer(id).prompt].push_back(id);
        const auto differsFrom = [&](std::optional<AnswerId> baseline, AnswerId id) {
            return baseline && evidence.compare(*baseline, id).differs();
        };
        const auto differsFromCopies = [&](AnswerId id) { return differsFrom(closestCopy(evidence, id), id); };
        const auto differsFromSolo = [&](AnswerId id) { return differsFrom(evidence.soloFor(id), id); };
        return std::ranges::any_of(byPrompt, [&](const auto& prompt) {
            const AnswerIds& ids = prompt.second;
            if (std::ranges::none_of(copiesFor(evidence, ids.front(), Release::Any), differsFromSolo))
                return std::ranges::any_of(ids, differsFromCopies);
            // Copies differ from the solo answer too, and one neighbour that arrives late changes the width. So only
            // rounds with a full batch count, and all of them must differ.
            const AnswerIds full = filtered(ids, [&](AnswerId id) { return batchStayedFull(evidence, id); });
            return full.size() >= 2 && std::ranges::all_of(full, differsFromCopies) &&
                   copiesAreSteady(evidence, ids.front());
        });
    }

    static std::vector<Groups> againstCopies(const ArmEvidence& evidence, const AnswerIds& among) {
        std::vector<Groups> strata = againstSolos(evidence, among);
        for (Groups& groups : strata) {
            std::set<RoundId> rounds;
            groups[0] = filtered(copiesFor(evidence, groups[1].front()),
                                 [&](AnswerId copy) { return rounds.insert(evidence.answer(copy).round).second; });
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
