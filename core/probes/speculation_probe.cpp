// Whether answers that came alone differ only where tokens were drafted. A draft is checked in one step with the token
// before it, so its length is a batch width. And a drafter that learns from earlier answers drafts anew each time,
// until it has settled, so another try takes another start.
#include "model/parts.h"
#include "probes/probe.h"

#include <algorithm>

namespace neartie {
namespace {

bool wasDrafted(const Answer& answer) {
    return answer.counts.draftedTokens > 0 ||
           std::ranges::count(answer.payload->positions().entries, Logprob::placeholder(), &Entry::logprob) > 0;
}

/// llama.cpp gives no logprobs for the tokens of a step that had a draft. Elsewhere it is known only that the first
/// token had none.
std::size_t firstDraftedPosition(const Answer& answer) {
    if (!wasDrafted(answer))
        return SIZE_MAX;
    for (std::size_t position = 0; position < answer.payload->size(); ++position)
        if (answer.payload->chosen(position).logprob.missing())
            return position;
    return 1;
}

/// Whether the two had a draft before they parted. Empty if they have no logprobs to tell where that was.
std::optional<bool> partedAfterADraft(const ArmEvidence& evidence, const Pair& pair) {
    const Answer& a = evidence.answer(pair.a);
    const Answer& b = evidence.answer(pair.b);
    if (!wasDrafted(a) && !wasDrafted(b))
        return false;
    const std::optional<std::size_t> firstBit = evidence.compare(pair.a, pair.b).firstBit;
    if (!firstBit || !a.payload->chosen(0).logprob.measured() || !b.payload->chosen(0).logprob.measured())
        return std::nullopt;
    return std::min(firstDraftedPosition(a), firstDraftedPosition(b)) <= *firstBit;
}

class SpeculationProbe : public Probe {
public:
    SpeculationProbe()
        : Probe({.name = probe::Speculation,
                 .words = {"With drafted tokens",
                           "Looks for answers that differ alone, and only once tokens have been drafted.",
                           "speculative decoding"},
                 .kinds = {AnswerKind::Tokens},
                 .listed = false,
                 .shownIfTried = true,
                 .acts = Acts::OncePerStart}) {}

    /// A fixed plan has enough answers alone without these.
    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        std::vector<PlannedRound> rounds(context.study.investigation ? 2 : 0,
                                         roundOfCopies(name(), "again", prompt, repetition));
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const std::map<AnswerId, AnswerId> baselines = baselinesOf(evidence);
        AnswerIds ids;
        std::ranges::transform(baselines, std::back_inserter(ids), [](const auto& each) { return each.first; });
        const auto drafted = [&](AnswerId id) { return wasDrafted(evidence.answer(id)); };
        const Share rounds = roundsWhere(evidence, ids, drafted);
        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), ids, [&](AnswerId id) { return baselines.at(id); }),
                         {.witness = Witness::Shown, .rounds = rounds});
        seen.underFactor.clear();
        const std::vector<Pair> differing = differingIn(seen.cells);
        const auto partedBefore = [&](const Pair& pair) { return partedAfterADraft(evidence, pair) == false; };
        // If some answers part before any draft, something else is at work, and `repeat` has them all.
        if (rounds.count == 0 || std::ranges::any_of(differing, partedBefore)) {
            const bool untested =
                std::ranges::none_of(evidence.answers(), drafted) && !speculationFlagsOf(evidence.arm()).empty();
            static_cast<Measurement&>(seen) = {.obstacle =
                                                   untested ? std::optional(Obstacle::NothingDrafted) : std::nullopt};
            if (untested)
                seen.remarks.emplace_back(remark::Simple::NothingWasDrafted);
        }
        if (seen.differs())
            explain(evidence, differing, seen);
        return seen;
    }

private:
    /// Answers that came alone, each with the first that had the same request, start and cache state. Only requests
    /// count that had a draft, or that were sent for this probe, as they are in a trial with speculation off.
    std::map<AnswerId, AnswerId> baselinesOf(const ArmEvidence& evidence) const {
        std::map<std::tuple<StartId, PromptId, std::string_view, std::optional<std::int64_t>>, AnswerIds> alike;
        for (const AnswerId id : evidence.whole(evidence.answersOf({})))
            if (const Round& round = evidence.roundOf(id);
                round.width == 1 &&
                (round.isRepeat() || round.probe == name() || round.probe == probe::AsSent ||
                 round.step == step::Plain) &&
                !evidence.study().samplesWithoutSeed(evidence.arm(), evidence.answer(id).prompt))
                alike[{round.start, evidence.answer(id).prompt, evidence.answer(id).variant,
                       evidence.answer(id).counts.reusedTokens}]
                    .push_back(id);
        const auto counts = [&](AnswerId id) {
            return wasDrafted(evidence.answer(id)) || evidence.roundOf(id).probe == name();
        };
        std::map<AnswerId, AnswerId> baselines;
        for (const auto& [request, ids] : alike)
            for (const AnswerId id : std::ranges::any_of(ids, counts) ? ids : AnswerIds())
                baselines[id] = ids.front();
        return baselines;
    }

    static void explain(const ArmEvidence& evidence, const std::vector<Pair>& differing, Observation& seen) {
        // Texts alone cannot tell drafts from other noise, unless answers with logprobs show that there is none.
        const auto hasLogprobs = [&](AnswerId id) {
            return evidence.answer(id).payload->size() > 0 && evidence.answer(id).payload->chosen(0).logprob.measured();
        };
        bool noiseExcluded = std::ranges::any_of(evidence.whole(evidence.solos()), hasLogprobs);
        for (const AnswerId id : evidence.whole(evidence.solos()))
            if (const AnswerId solo = evidence.soloFor(id).value();
                evidence.compare(solo, id).differs() && partedAfterADraft(evidence, {solo, id}) == false)
                noiseExcluded = false;
        seen.clues = cluesWhere({{Clue::Unconfirmed, differing.size() < 2 || !noiseExcluded}});
        std::set<PromptId> varyAlone;
        for (const Pair& pair : differing)
            varyAlone.insert(evidence.answer(pair.b).prompt);
        seen.mayExplain = [&evidence, varyAlone = std::move(varyAlone)](const Pair& pair) {
            return partedAfterADraft(evidence, pair).value_or(varyAlone.contains(evidence.answer(pair.b).prompt));
        };
    }
};

} // namespace

const Probe& speculationProbe() {
    static const SpeculationProbe probe;
    return probe;
}

} // namespace neartie
