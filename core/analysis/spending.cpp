#include "analysis/spending.h"

#include "analysis/arm_findings.h"

#include <algorithm>
#include <utility>

namespace neartie {
namespace {

/// The recording as it stood after its first `rounds` rounds, as far as the analysis of one arm reads it.
Recording beginningOf(const Recording& whole, std::size_t rounds) {
    Recording part{.study = whole.study, .seed = whole.seed, .versions = whole.versions, .starts = whole.starts};
    for (const RoundId id : IdRange<RoundId>(rounds)) {
        Round& round = part.rounds.emplace_back(whole.rounds[id]);
        for (AnswerId& answer : round.answers) {
            part.answers.push_back(whole.answers[answer]);
            answer = idAt<AnswerId>(part.answers.size() - 1);
        }
    }
    return part;
}

bool namesAnyOf(const Recording& recording, ArmId arm, const std::vector<std::string>& causes) {
    Comparer comparer(recording);
    const States states = numberStates(recording);
    const ArmObservations seen = observeArm(ArmEvidence(comparer, states, arm));
    return std::ranges::any_of(causes, [&](const std::string& cause) { return Attributor(seen).isCause(cause); });
}

} // namespace

Spending spendingOf(const Recording& recording, ArmId arm) {
    Spending spent;
    for (const AnswerId id : recording.answers.ids()) {
        const RecordedAnswer& answer = recording.answers[id];
        if (recording.startOf(id).arm != arm)
            continue;
        spent.requests += recording.roundOf(id).step != step::OneRequest || answer.copy == 0 ? 1 : 0;
        if (answer.payload->traits().isGenerated)
            spent.generatedTokens +=
                answer.counts.generatedTokens.value_or(static_cast<std::int64_t>(answer.payload->size()));
    }
    for (const Start& start : recording.starts)
        if (start.arm == arm && start.endedAtMs > start.beganAtMs)
            spent.seconds += (static_cast<double>(start.endedAtMs) - static_cast<double>(start.beganAtMs)) / 1000;
    return spent;
}

std::optional<std::int64_t> tokensToCause(const Recording& recording, ArmId arm, const ArmFindings& findings) {
    if (findings.causes.empty())
        return std::nullopt;
    // A cause is mostly named early, so the search doubles up from the beginning before it halves.
    const auto isEnough = [&](std::size_t rounds) {
        return namesAnyOf(beginningOf(recording, rounds), arm, findings.causes);
    };
    std::size_t tooFew = 0;
    std::size_t enough = 1;
    while (enough < recording.rounds.size() && !isEnough(enough))
        tooFew = std::exchange(enough, enough * 2);
    enough = std::min(enough, recording.rounds.size());
    while (enough - tooFew > 1) {
        const std::size_t middle = (tooFew + enough) / 2;
        (isEnough(middle) ? enough : tooFew) = middle;
    }
    return spendingOf(beginningOf(recording, enough), arm).generatedTokens;
}

} // namespace neartie
