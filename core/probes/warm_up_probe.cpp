// The solo answers that `repeat` keeps apart: the first of a start, and the first after other traffic.
#include "probes/probe.h"

#include "base/text.h"

#include <algorithm>

namespace neartie {
namespace {

class WarmUpProbe : public Probe {
public:
    std::string_view name() const override { return "warm-up"; }
    std::string_view factor() const override { return "being the first request"; }
    bool listed() const override { return false; }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds firsts = evidence.answersOf("repeat", step::First);
        AnswerIds apart = evidence.answersOf("repeat", step::Priming);
        apart.insert(apart.end(), firsts.begin(), firsts.end());
        std::ranges::sort(apart);
        Judgement judgement = judgeCells(evidence, name(), evidence.cells(name(), apart), Witness::Unknown, {});
        judgement.strata = againstSolos(evidence, firsts);
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        const bool moved = own.isCause();
        const auto differs = [&](int id) { return evidence.differs(id); };
        const bool firstMoved = std::ranges::any_of(evidence.answersOf("repeat", step::First), differs);
        const bool leadInMoved =
            !own.findings.p && std::ranges::any_of(evidence.answersOf("repeat", step::Priming), differs);
        if (cacheMayExplain(evidence, own, all))
            own.confoundWith("cache", "the first answer to a prompt is also its only cold read");
        if (all.of("history").taints || (leadInMoved && !all.of("cache").differs()) ||
            (leadInMoved && own.confounds.empty()))
            own.confoundWith("history", "solo answers also depend on the request before them");
        if (moved && !firstMoved)
            own.findings.status = FactorStatus::Unknown;

        // What is seen here counts under `repeat`, unless another probe has shown it as its own.
        ProbeFindings& repeat = all.at("repeat").findings;
        const bool shownElsewhere =
            std::ranges::any_of(own.confounds, [&](const std::string& factor) { return all.of(factor).differs(); });
        const bool anyFailed = std::ranges::any_of(own.cells, [](const Cell& cell) { return cell.failed > 0; });
        const Verdict verdict = !shownElsewhere ? own.findings.verdict
                                : anyFailed     ? Verdict::Inconclusive
                                                : repeat.verdict;
        if (verdict < repeat.verdict && verdict != Verdict::NoDifferenceSeen) {
            repeat.summary =
                "First answers, of a start or after other traffic: " + uncapitalised(own.findings.summary) +
                (repeat.verdict == Verdict::NotMeasured ? "" : " Later ones: " + uncapitalised(repeat.summary));
            repeat.verdict = verdict;
            repeat.status = FactorStatus::Unknown;
            repeat.clearestPair = own.findings.clearestPair;
        }
    }

private:
    static bool cacheMayExplain(const ArmEvidence& evidence, const Judgement& own, const Judgements& all) {
        for (const Cell& cell : own.cells) {
            for (const Pair& pair : cell.differing) {
                const std::optional<std::int64_t> reused = evidence.answer(pair.a).counts.reusedTokens;
                const bool shown = reused && reused != evidence.answer(pair.b).counts.reusedTokens;
                const bool open = all.of("cache").findings.verdict != Verdict::NoDifferenceSeen;
                if (!evidence.readsCold(pair.b) && reused != 0 &&
                    (open || (shown && all.of("cache").findings.witness != Witness::Shown)))
                    return true;
            }
        }
        return false;
    }
};

} // namespace

const Probe& warmUpProbe() {
    static const WarmUpProbe probe;
    return probe;
}

} // namespace neartie
