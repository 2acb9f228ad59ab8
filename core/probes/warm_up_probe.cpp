// The answers that came alone but are no baseline: the first of a start, and the first after other traffic.
#include "probes/probe.h"

#include <algorithm>

namespace neartie {
namespace {

class WarmUpProbe : public Probe {
public:
    WarmUpProbe()
        : Probe({.name = probe::WarmUp,
                 .words = {"First answers", "Looks at the first answer of a start, and the first after other traffic.",
                           "being the first request"},
                 .listed = false,
                 .acts = Acts::OncePerStart}) {}

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds firsts = evidence.answersAt(step::First);
        AnswerIds all = evidence.answersAt(step::Priming);
        all.insert(all.end(), firsts.begin(), firsts.end());
        std::ranges::sort(all);

        Observation seen = observeCells(evidence, cellsOf(evidence, name(), all), {});
        seen.strata = againstSolos(evidence, firsts);
        std::erase_if(seen.underFactor, [&](const Pair& pair) { return evidence.roundOf(pair.b).step != step::First; });
        for (const Pair& pair : differingIn(seen.cells)) {
            const bool first = evidence.roundOf(pair.b).step == step::First;
            const std::optional<std::int64_t> reusedBySolo = evidence.answer(pair.a).counts.reusedTokens;
            const bool onlyColdRead = !evidence.readsCold(pair.b) && reusedBySolo != 0;
            seen.differences.push_back(cluesWhere(
                {{Clue::FirstOfStart, first},
                 {Clue::AfterOtherTraffic, !first},
                 {Clue::OnlyColdRead, onlyColdRead},
                 {Clue::ReusedOtherPrefix,
                  onlyColdRead && reusedBySolo && reusedBySolo != evidence.answer(pair.b).counts.reusedTokens}}));
        }
        return seen;
    }
};

} // namespace

const Probe& warmUpProbe() {
    static const WarmUpProbe probe;
    return probe;
}

} // namespace neartie
