#include "analysis/attempts.h"

#include "probes/probe.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace neartie {
namespace {

/// The answers that were under the factor, each with the baseline that sets the factor apart from the others.
std::vector<Pair> pairsUnder(std::string_view probe, const Observation& own) {
    // `underFactor` serves the test against chance, and for these it omits some pairs. Their cells have all of them.
    if (probe != probe::Restart && probe != probe::Form && probe != probe::Speculation)
        return own.underFactor;
    std::vector<Pair> pairs;
    for (const Cell& cell : own.cells)
        pairs.insert(pairs.end(), cell.compared.begin(), cell.compared.end());
    return pairs;
}

void addPair(const ArmEvidence& evidence, std::string_view probe, const Pair& pair, Attempt& attempt) {
    const Comparison& against = evidence.compare(pair.a, pair.b);
    attempt.evidence = std::min(attempt.evidence, against.evidence);
    attempt.textChanged.add(against.firstChar.has_value());
    if (!against.differs())
        return;
    attempt.differing.push_back(pair);
    const auto isLonger = [&](std::string_view name) { return evidence.answer(pair.b).variant.starts_with(name); };
    attempt.promptItselfDiffers |= std::ranges::none_of(traitsOf(probe).longerVariants, isLonger);
    for (const std::optional<std::size_t>& position : {against.firstBit, against.fork})
        if (position && (!attempt.firstPosition || position < attempt.firstPosition))
            attempt.firstPosition = position;
}

} // namespace

std::set<BlockId> interruptedBlocksOf(const Recording& recording) {
    std::map<StartId, RoundId> lastRounds;
    for (const RoundId id : recording.rounds.ids())
        lastRounds[recording.rounds[id].start] = id;
    std::set<BlockId> blocks;
    for (const RoundId id : recording.rounds.ids()) {
        const Round& round = recording.rounds[id];
        const Status status = recording.starts[round.start].status;
        const bool last = lastRounds[round.start] == id;
        // A start that is running, although another has begun since, was killed.
        const bool cutShort =
            status == Status::Running ? round.start + 1 < std::ssize(recording.starts) : status != Status::Finished;
        const bool spoiled = status == Status::Failed && std::ranges::any_of(round.answers, [&](AnswerId each) {
                                 return recording.answers[each].failed();
                             });
        if (!round.finished || spoiled || (last && cutShort))
            blocks.emplace(round.start, round.block);
    }
    return blocks;
}

std::map<std::string, Attempts, std::less<>> attemptsOf(const ArmEvidence& evidence, const ArmObservations& seen) {
    std::set<BlockId> unsound = interruptedBlocksOf(evidence.recording());
    for (const AnswerId id : evidence.answers())
        if (evidence.answer(id).failed())
            unsound.emplace(evidence.roundOf(id).start, evidence.roundOf(id).block);
    std::map<std::string, Attempts, std::less<>> byProbe;
    for (const auto& [probe, own] : seen.byProbe) {
        std::vector<Pair> pairs = pairsUnder(probe, own);
        std::ranges::sort(pairs, {}, &Pair::b);
        Attempts& attempts = byProbe[probe];
        std::map<std::tuple<StartId, std::string_view, Shape, RoundId>, std::size_t> places;
        std::set<RoundId> witnessed;
        for (const Pair& pair : pairs) {
            const Round& round = evidence.roundOf(pair.b);
            const RoundId roundId = evidence.answer(pair.b).round;
            // A baseline cannot differ from itself, nor the first start from the first start.
            if (pair.a == pair.b || (probe == probe::Restart && evidence.roundOf(pair.a).start == round.start))
                continue;
            const Shape shape{evidence.answer(pair.b).prompt, round.width};
            const auto [place, added] =
                places.try_emplace({round.start, probe == probe::Speculation ? std::string_view() : round.block, shape,
                                    probe == probe::Repeat ? roundId : RoundId{}},
                                   attempts.size());
            if (added) {
                const std::optional<AnswerId> solo = evidence.soloFor(pair.b);
                attempts.push_back({.purpose = round.aim.purpose,
                                    .shape = shape,
                                    .start = round.start,
                                    .sound = !unsound.contains({round.start, round.block}),
                                    .promptTokens = solo ? evidence.answer(*solo).counts.promptTokens : std::nullopt});
            }
            Attempt& attempt = attempts[place->second];
            if (witnessed.insert(roundId).second)
                attempt.widthReached = std::max(attempt.widthReached, widthReached(evidence.recording(), round));
            addPair(evidence, probe, pair, attempt);
        }
    }
    return byProbe;
}

Attempts attemptsAt(const Attempts& all, Shape shape, Purpose purpose) {
    Attempts kept;
    std::ranges::copy_if(all, std::back_inserter(kept), [&](const Attempt& each) {
        return each.shape.prompt == shape.prompt && (each.shape.width == shape.width || each.shape.width == 1) &&
               (purpose == Purpose::None || each.purpose == purpose) && (each.sound || each.differs());
    });
    return kept;
}

Share shareThatDiffers(const Attempts& attempts) {
    Share share;
    for (const Attempt& attempt : attempts)
        share.add(attempt.differs());
    return share;
}

} // namespace neartie
