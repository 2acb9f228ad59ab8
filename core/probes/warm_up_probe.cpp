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
        AnswerIds apart = evidence.answersOf("repeat", step::LeadIn);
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
            !own.findings.p && std::ranges::any_of(evidence.answersOf("repeat", step::LeadIn), differs);
        if (cacheMayExplain(evidence, all))
            own.confoundWith("cache", "the first answer to a prompt is also its only cold read");
        if (all.of("history").isCause() || (leadInMoved && !all.of("cache").differs()) ||
            (leadInMoved && own.confounds.empty()))
            own.confoundWith("history", "solo answers also depend on the request before them");
        if (moved && !firstMoved)
            own.findings.standing = Standing::Unknown;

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
            repeat.standing = Standing::Unknown;
            repeat.telling = own.findings.telling;
        }
    }

private:
    static bool cacheMayExplain(const ArmEvidence& evidence, const Judgements& all) {
        const auto mayHaveHit = [&](int id) { return evidence.answer(id).counts.reusedTokens != 0; };
        return !evidence.capabilities().coldRead && all.of("cache").findings.verdict != Verdict::NoDifferenceSeen &&
               std::ranges::any_of(evidence.solos(), mayHaveHit);
    }
};

} // namespace

const Probe& warmUpProbe() {
    static const WarmUpProbe probe;
    return probe;
}

} // namespace neartie
