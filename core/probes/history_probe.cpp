// The prompt, an unrelated request with a marker, and the prompt again.
#include "probes/background.h"
#include "probes/probe.h"

#include "base/random.h"
#include "base/text.h"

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

class HistoryProbe : public Probe {
public:
    std::string_view name() const override { return "history"; }
    std::string_view factor() const override { return "an earlier request"; }
    std::optional<std::string> obstacle(const PlanContext& context) const override { return needsText(context); }
    bool isImpliedBy(const Study& study) const override { return !study.decides(); }
    /// Its own first request is an unrelated one.
    bool needsPriming() const override { return false; }

    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        Random random(context.seed, fmt::format("markers {} {}", prompt, repetition));
        const int maxTokens = context.study.requestFor(context.arm).maxTokens;
        std::vector<PlannedRound> rounds;
        const auto add = [&](const char* step, PlannedRequest request) {
            request.prompt = prompt;
            rounds.push_back(roundOf("history", step, repetition, std::move(request)));
        };
        const auto addUnrelated = [&](bool warm, std::optional<double> abortAt) {
            // An unrelated request's variant is its marker.
            const std::string marker = fmt::format("QUARTZ-{}", 1000 + random.below(9000));
            PlannedRequest request =
                backgroundRequest(prompt, {.text = fmt::format("Remember the code word {} and list ten rivers.", marker)},
                               abortAt ? maxTokens : std::min(maxTokens, 16));
            request.variant = marker;
            request.warm = warm;
            request.abortAt = abortAt;
            add(Unrelated, std::move(request));
        };
        addUnrelated(false, {});
        for (const Prompt& between : context.study.history.between)
            add(Unrelated, backgroundRequest(prompt, between, maxTokens));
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

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        const auto baseline = [&](int id) { return baselineOf(evidence, id); };
        evidence.cells(name(), all, baseline);
        // A read that reused another part of the prompt is the cache's matter.
        const AnswerIds alike =
            filtered(all, [&](int id) { return !evidence.differs(id) || !missedCache(evidence, id); });
        const auto served = [&](int id) {
            return evidence.answer(id).whole() && evidence.recording().roundOf(id).step == Unrelated;
        };
        const auto isAfter = [&](int id) { return evidence.recording().roundOf(id).step != WarmBefore; };
        const bool shown =
            std::ranges::any_of(evidence.backgroundOf(name()), served) && std::ranges::any_of(alike, isAfter);
        Judgement judgement =
            judgeCells(evidence, name(), evidence.cells(name(), alike.empty() ? all : alike, baseline),
                       shown ? Witness::Shown : Witness::Unknown,
                       shown ? "" : "no like answers before and after another request", haveSolos(evidence, all));
        judgement.strata = againstSolos(evidence, filtered(alike, [&](int id) { return !isWarm(evidence, id); }));
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        const AnswerIds moved = filtered(evidence.answersOf(name()), [&](int id) { return evidence.differs(id); });
        if (!moved.empty() && !own.differs() && !all.of("cache").differs()) {
            own.findings.verdict = Verdict::Differs;
            own.findings.status = FactorStatus::Suspect;
            own.cells =
                evidence.cells(name(), evidence.answersOf(name()), [&](int id) { return baselineOf(evidence, id); });
            own.findings.summary = capitalised(describeDifference(evidence.study(), own.cells)) + ".";
        }
        const auto cacheMayExplain = [&](int id) {
            const bool cached = isWarm(evidence, id) || !evidence.readsCold(id);
            return missedCache(evidence, id) || (cached && all.of("cache").differs());
        };
        const auto mayHaveShared = [&](int id) {
            const Round& round = evidence.recording().roundOf(id);
            return round.step == AfterAbort && round.idleBefore != Witness::Shown && all.of("width").differs();
        };
        if (std::ranges::all_of(moved, [&](int id) { return cacheMayExplain(id) || mayHaveShared(id); })) {
            if (std::ranges::any_of(moved, cacheMayExplain))
                own.confoundWith("cache", "the other request may have changed what was cached");
            if (std::ranges::any_of(moved, mayHaveShared))
                own.confoundWith("width", "the aborted request may still have been running");
        }
        reportLeak(evidence, own);
        // An evicted prefix and a leak look alike, unless a count of reused tokens shows the eviction.
        const bool evictionShown =
            all.of("cache").findings.witness == Witness::Shown &&
            std::ranges::all_of(moved, [&](int id) { return missedCache(evidence, id) || mayHaveShared(id); });
        own.taints = own.isCause() ||
                     (!evidence.capabilities().coldRead && !evictionShown && !moved.empty() && !evidence.solosVary());
    }

private:
    static bool isWarm(const ArmEvidence& evidence, int id) {
        const std::string& step = evidence.recording().roundOf(id).step;
        return step == WarmBefore || step == WarmAfter;
    }

    static std::optional<int> baselineOf(const ArmEvidence& evidence, int id) {
        if (!isWarm(evidence, id))
            return evidence.soloBeside(id);
        const Round& round = evidence.recording().roundOf(id);
        for (const int other : evidence.roundsBeside(round)) {
            const Round& before = evidence.recording().rounds[other];
            if (before.step == WarmBefore && before.block == round.block && !before.answers.empty() &&
                evidence.answer(before.answers.front()).whole())
                return before.answers.front();
        }
        return id;
    }

    /// A marker in an answer needs no test: no rounding can put it there.
    static void reportLeak(const ArmEvidence& evidence, Judgement& own) {
        std::set<std::string> markers;
        for (const int id : evidence.backgroundOf("history"))
            markers.insert(evidence.answer(id).variant);
        for (const int id : evidence.answers()) {
            const std::string& text = evidence.answer(id).payload->text();
            const std::size_t at = text.find("QUARTZ-");
            const std::string marker = at == std::string::npos ? "" : text.substr(at, 11);
            if (evidence.answer(id).background || marker.empty() || !markers.contains(marker))
                continue;
            const std::string leak =
                fmt::format("A leak: an answer contains {}, the marker of another request.", marker);
            own.findings.verdict = Verdict::Differs;
            own.findings.status = FactorStatus::Cause;
            own.findings.summary = leak + " " + own.findings.summary;
            own.confounds.clear();
            own.alerts.push_back(leak);
            if (const std::optional<int> solo = evidence.soloBeside(id))
                own.findings.clearestPair = pairAt(*solo, id, evidence.compare(*solo, id));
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
