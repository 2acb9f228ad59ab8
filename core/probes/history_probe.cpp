// The prompt after an unrelated request. That request holds a marker, which must never turn up in another answer.
#include "base/random.h"
#include "probes/background.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

constexpr const char* Unrelated = "unrelated request";
constexpr const char* AfterAnother = "after another request";
constexpr const char* AfterAbort = "after an aborted request";
constexpr const char* WarmBefore = "warm, before";
constexpr const char* WarmAfter = "warm, after another request";

constexpr std::string_view MarkerPrefix = "QUARTZ-";
constexpr std::size_t MarkerDigits = 4;

class HistoryProbe : public Probe {
public:
    /// It needs no priming, because its own first request is an unrelated one.
    HistoryProbe()
        : Probe({.name = probe::History,
                 .words = {"After another request", "Sends another request, or aborts one, and then asks again.",
                           "an earlier request"},
                 .kinds = {AnswerKind::Tokens, AnswerKind::Vectors},
                 .needsPriming = false,
                 .sizes = {Size::ManyRequests}}) {}

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        if (context.study.prompts[prompt].company)
            return afterItsCompany(context, roundOfCopies(name(), AfterAnother, prompt, repetition), Unrelated);
        Random random(context.seed, fmt::format("markers {} {}", int{prompt}, repetition));
        const int maxTokens = context.maxTokens(prompt);
        std::vector<PlannedRound> rounds;
        const auto add = [&](const char* step, PlannedRequest request) {
            rounds.push_back(roundOfOne(name(), step, prompt, repetition, std::move(request)));
        };
        const auto addUnrelated = [&](bool warm, std::optional<double> abortAt) {
            const std::string marker = fmt::format("{}{}", MarkerPrefix, 1000 + random.below(9000));
            PlannedRequest request =
                backgroundRequest({.text = fmt::format("Remember the code word {} and list ten rivers.", marker)},
                                  abortAt ? maxTokens : std::min(maxTokens, 16));
            // The variant is where the recording keeps the marker.
            request.variant = marker;
            request.warm = warm;
            request.abortAt = abortAt;
            add(Unrelated, std::move(request));
        };

        addUnrelated(false, {});
        for (const Prompt& between : context.study.history.between)
            add(Unrelated, backgroundRequest(between, maxTokens));
        add(AfterAnother, {});
        addUnrelated(false, 0.3);
        add(AfterAbort, {});
        if (context.capabilities.coldRead) {
            add("fills the cache", {.background = true, .warm = true});
            add(WarmBefore, {.variant = "warm", .warm = true});
            addUnrelated(true, {});
            add(WarmAfter, {.variant = "warm", .warm = true});
        }
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        const auto baseline = [&](AnswerId id) { return baselineOf(evidence, id); };
        const Cells allCells = cellsOf(evidence, name(), all, baseline);

        // The unrelated request may have pushed the prompt out of the cache. Such answers are set aside.
        std::vector<Clues> differences;
        std::set<AnswerId> evicted;
        for (const Pair& pair : differingIn(allCells))
            if (differences.emplace_back(cluesOf(evidence, pair)).contains(Clue::ReusedOtherPrefix))
                evicted.insert(pair.b);
        const AnswerIds kept = filtered(all, [&](AnswerId id) { return !evicted.contains(id); });

        const Condition condition = witnessAnotherRequest(evidence, kept);
        Observation seen = observeCells(evidence, kept.empty() ? allCells : cellsOf(evidence, name(), kept, baseline),
                                        condition, evidence.haveSolos(all));
        seen.differences = std::move(differences);
        std::erase_if(seen.underFactor, [&](const Pair& pair) { return evidence.roundOf(pair.b).step == WarmBefore; });
        seen.strata = againstSolos(evidence, filtered(kept, [&](AnswerId id) { return !isWarm(evidence, id); }));
        if (!evicted.empty())
            seen.setAside = SetAside{probe::Cache, observeCells(evidence, allCells, condition), allCells};
        lookForLeak(evidence, seen);
        return seen;
    }

private:
    static bool isWarm(const ArmEvidence& evidence, AnswerId id) {
        return evidence.roundOf(id).step == WarmBefore || evidence.roundOf(id).step == WarmAfter;
    }

    /// A cold read is compared with the solo answer, and a warm one with the warm read that began its block.
    static std::optional<AnswerId> baselineOf(const ArmEvidence& evidence, AnswerId id) {
        if (!isWarm(evidence, id))
            return evidence.soloFor(id);
        const Round& round = evidence.roundOf(id);
        for (const RoundId other : evidence.roundsOfSamePrompt(round)) {
            const Round& before = evidence.recording().rounds[other];
            if (before.step == WarmBefore && before.block == round.block && !before.answers.empty() &&
                evidence.answer(before.answers.front()).whole())
                return before.answers.front();
        }
        return id;
    }

    static Clues cluesOf(const ArmEvidence& evidence, const Pair& pair) {
        const Round& round = evidence.roundOf(pair.b);
        return cluesWhere({{Clue::ReusedOtherPrefix, reusedOtherPrefix(evidence, pair)},
                           {Clue::MayHaveReadCache, isWarm(evidence, pair.b) || !evidence.readsCold(pair.b)},
                           {Clue::MayHaveSharedBatch, round.step == AfterAbort && round.idleBefore != Witness::Shown}});
    }

    Condition witnessAnotherRequest(const ArmEvidence& evidence, const AnswerIds& compared) const {
        const auto isUnrelated = [&](AnswerId id) { return evidence.roundOf(id).step == Unrelated; };
        const auto cameAfter = [&](AnswerId id) { return evidence.roundOf(id).step != WarmBefore; };
        const bool shown = std::ranges::any_of(evidence.whole(evidence.backgroundOf(name())), isUnrelated) &&
                           std::ranges::any_of(compared, cameAfter);
        return shown ? Condition{.witness = Witness::Shown,
                                 .rounds = roundsWhere(evidence, filtered(compared, cameAfter),
                                                       [](AnswerId) { return true; })}
                     : Condition{Witness::Unknown, Caveat::NoAnswersAroundAnother};
    }

    /// Looks in every answer of the arm, since a marker can surface long after its request.
    void lookForLeak(const ArmEvidence& evidence, Observation& seen) const {
        std::set<std::string> markers;
        for (const AnswerId id : evidence.backgroundOf(name()))
            markers.insert(evidence.answer(id).variant);
        for (const AnswerId id : evidence.answers()) {
            const std::string& text = evidence.answer(id).payload->text();
            std::string marker;
            for (auto at = text.find(MarkerPrefix);
                 at != std::string::npos &&
                 !markers.contains(marker = text.substr(at, MarkerPrefix.size() + MarkerDigits));)
                at = text.find(MarkerPrefix, at + 1);
            if (evidence.answer(id).background || marker.empty() || !markers.contains(marker))
                continue;
            seen.verdict = Verdict::Differs;
            seen.clues.insert(Clue::MarkerLeaked);
            seen.details.emplace_back(remark::Leak{marker});
            seen.remarks.emplace_back(remark::Leak{marker});
            if (const std::optional<AnswerId> solo = evidence.soloFor(id))
                seen.clearestPair = pairAt(*solo, id, evidence.compare(*solo, id));
            return;
        }
    }
};

} // namespace

const Probe& historyProbe() {
    static const HistoryProbe probe;
    return probe;
}

} // namespace neartie
