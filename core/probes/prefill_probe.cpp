// A server's decoding against its own prefill: the solo answer's tokens are scored again as part of a prompt, which is
// how a trainer reads them.
#include "probes/forcing.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace neartie {
namespace {

constexpr const char* Rescored = "rescored";

/// An engine that forces by decoding needs a request, with a whole prefill, for each position.
constexpr int MostPositionsOneByOne = 128;

class PrefillProbe : public Probe {
public:
    PrefillProbe()
        : Probe({.name = probe::Prefill,
                 .words = {"Read again as a prompt",
                           "Has the server score its own answer as a prompt, as a trainer does."},
                 .role = Role::OnlyMeasures,
                 .kinds = {AnswerKind::Tokens},
                 .needsPriming = false}) {}

    /// A round's repetition is the position at which its tokens begin.
    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        const bool atOnce = context.capabilities.forcesByPrefill;
        const int requests = repetition > 0 ? 0
                             : atOnce       ? 1
                                            : std::min(context.maxTokens(prompt), MostPositionsOneByOne);
        std::vector<PlannedRound> rounds;
        for (int position = 0; position < requests; ++position) {
            const auto edit = [=](Request& request, const EarlierAnswers& earlier) {
                const std::vector<int> ids = idsToForce(earlier.solo(prompt));
                if (position >= std::ssize(ids))
                    return false;
                request.continuation.assign(ids.begin(), ids.begin() + position);
                request.forced.assign(ids.begin() + position, atOnce ? ids.end() : ids.begin() + position + 1);
                request.forcedAsPrompt = true;
                request.settings.maxTokens = static_cast<int>(request.forced.size());
                return true;
            };
            rounds.push_back(
                roundOfOne(name(), Rescored, prompt, position,
                           {.variant = fmt::format("rescored from {}", position), .editFromEarlier = edit}));
        }
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        if (all.empty())
            return notMeasured(Obstacle::NothingToForce);
        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), all, [](AnswerId id) { return id; }), {Witness::Shown});
        std::map<AnswerId, std::vector<LogprobMismatch::Token>> bySolo;
        for (const AnswerId id : evidence.whole(all))
            if (const AnswerIds& solos = evidence.solosFor(id); !solos.empty())
                setAgainstSolo(evidence, {solos.front(), id}, bySolo[solos.front()], seen);
        LogprobMismatch mismatch;
        for (const auto& each : bySolo)
            mismatch.addSequence(each.second);
        seen.tally.maxDrift = mismatch.all.largest;
        seen.tally.positionsCompared = mismatch.all.tokens;
        seen.verdict = mismatch.showsDifference()   ? Verdict::Differs
                       : !mismatch.showsAgreement() ? Verdict::Inconclusive
                                                    : seen.verdict;
        seen.details.emplace_back(remark::PrefillMismatch{std::move(mismatch)});
        return seen;
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override { return obstacleToForcing(context); }

    static void setAgainstSolo(const ArmEvidence& evidence, Pair pair, std::vector<LogprobMismatch::Token>& tokens,
                               Observation& seen) {
        const Payload& decoded = *evidence.answer(pair.a).payload;
        const Payload& rescored = *evidence.answer(pair.b).payload;
        const auto first = static_cast<std::size_t>(std::max(evidence.roundOf(pair.b).repetition, 0));
        bool differs = false;
        for (std::size_t position = first; position < std::min(decoded.size(), first + rescored.size()); ++position) {
            const Entry& before = decoded.chosen(position);
            const Entry& again = rescored.chosen(position - first);
            if (before.id != again.id)
                break;
            // Logprobs that take only one or two values are stand-ins.
            const Logprob sampled = decoded.grade() >= Grade::Decimals ? before.logprob : Logprob::absent();
            tokens.push_back({position, sampled.value(), again.logprob.value()});
            if (sampled.measured() && again.logprob.measured() && before.logprob.value() != again.logprob.value()) {
                differs = true;
                seen.tally.largestChange = AnswerChange::Numbers;
                seen.tally.firstBit = std::min(seen.tally.firstBit.value_or(position), position);
            }
        }
        seen.tally.differing += differs ? 1 : 0;
    }
};

} // namespace

const Probe& prefillProbe() {
    static const PrefillProbe probe;
    return probe;
}

} // namespace neartie
