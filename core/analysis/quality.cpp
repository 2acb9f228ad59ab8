#include "analysis/quality.h"

#include "evidence/divergence.h"
#include "model/scoring.h"

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

using AnswersByPrompt = std::map<PromptId, AnswerIds>;
using PairsByPrompt = std::map<PromptId, std::vector<Pair>>;

/// The answers to the user's prompts.
AnswersByPrompt everyAnswerByPrompt(const ArmEvidence& arm, const AnswerIds& ids) {
    AnswersByPrompt answers;
    for (const AnswerId id : ids)
        if (const PromptId prompt = arm.answer(id).prompt; !arm.study().prompts[prompt].wasAdded())
            answers[prompt].push_back(id);
    return answers;
}

/// The whole ones among them.
AnswersByPrompt groupedByPrompt(const ArmEvidence& arm, const AnswerIds& ids) {
    return everyAnswerByPrompt(arm, arm.whole(ids));
}

/// The solo answers or, where a start was given up before it came to those, the failures that came in their place.
AnswersByPrompt answersToScore(const ArmEvidence& arm) {
    AnswersByPrompt answers = everyAnswerByPrompt(arm, arm.solos());
    answers.merge(everyAnswerByPrompt(
        arm, filtered(arm.answersOf(probe::Repeat), [&](AnswerId id) { return arm.answer(id).failed(); })));
    return answers;
}

AnswersByPrompt forcedAloneIn(const ArmEvidence& arm) {
    AnswersByPrompt answers = groupedByPrompt(arm, arm.answersOf(probe::Quality));
    answers.merge(groupedByPrompt(arm, arm.answersOf(probe::Forced, step::ForcedAlone)));
    return answers;
}

AnswerIds copiesUnderLoadIn(const ArmEvidence& arm) {
    AnswerIds ids = filtered(arm.answersOf(probe::Width), [&](AnswerId id) { return arm.roundOf(id).width > 1; });
    for (const AnswerId id : arm.answersOf(probe::Load))
        ids.push_back(id);
    return ids;
}

bool beginsWithTokensOf(const Payload& whole, const Payload& part) {
    for (std::size_t position = 0; position < part.size(); ++position)
        if (position == whole.size() || !sameToken(whole, whole.chosen(position), part, part.chosen(position)))
            return false;
    return true;
}

Estimate estimateOf(const std::vector<Cluster>& prompts) {
    return {meanOverClusters(prompts), bootstrapInterval(prompts)};
}

class ShiftBuilder {
public:
    explicit ShiftBuilder(const Recording& recording) : m_recording(recording) {}

    void addPrompt(const std::vector<Pair>& pairs) {
        Cluster top1;
        Cluster kl;
        Cluster nll;
        std::pair<double, Pair> worst{-1, {}};
        for (const Pair& pair : pairs) {
            const Payload& reference = m_recording.payloadOf(pair.a);
            const Payload& other = m_recording.payloadOf(pair.b);
            m_shift.sameTokensThroughout = m_shift.sameTokensThroughout && beginsWithTokensOf(reference, other);
            for (const Divergence& each : divergencesOf(reference, other)) {
                top1 = {top1.sum + (each.sameLikeliest ? 1 : 0), top1.size + 1};
                kl = {kl.sum + each.kl, kl.size + 1};
                nll = {nll.sum + each.nllChange.value_or(0), nll.size + (each.nllChange ? 1 : 0)};
                m_shift.top1.add(each.sameLikeliest);
                m_shift.changedAtTies += each.tied && !each.sameLikeliest ? 1 : 0;
                m_shift.identical = m_shift.identical && each.identical;
                m_shift.klAtMost += each.klAtMost;
                m_shift.massCovered += each.massCovered;
                m_kls.push_back(each.kl);
                if (each.kl > worst.first)
                    worst = {each.kl, {pair.a, pair.b, each.position}};
            }
        }
        if (kl.size == 0)
            return;
        m_top1.push_back(top1);
        m_kl.push_back(kl);
        if (nll.size > 0)
            m_nll.push_back(nll);
        if (m_shift.prompts.empty() || worst.first > m_shift.largestKl)
            std::tie(m_shift.largestKl, m_shift.worst) = worst;
        m_shift.prompts.push_back({worst.second, meanOverClusters({&kl, 1})});
    }

    std::optional<Shift> build() {
        if (m_kls.empty())
            return std::nullopt;
        std::ranges::sort(m_kls);
        m_shift.klAt99 = m_kls[m_kls.size() * 99 / 100];
        m_shift.massCovered /= static_cast<double>(m_kls.size());
        m_shift.klAtMost /= static_cast<double>(m_kls.size());
        m_shift.top1Agreement = estimateOf(m_top1);
        m_shift.kl = estimateOf(m_kl);
        if (!m_nll.empty())
            m_shift.nllChange = estimateOf(m_nll);
        return m_shift;
    }

private:
    const Recording& m_recording;
    Shift m_shift;
    std::vector<Cluster> m_top1, m_kl, m_nll;
    std::vector<double> m_kls;
};

std::optional<Shift> shiftOf(const Recording& recording, const PairsByPrompt& pairs) {
    ShiftBuilder builder(recording);
    for (const auto& each : pairs)
        builder.addPrompt(each.second);
    return builder.build();
}

/// For each prompt, the first forced answer of each if they scored the same tokens, and else their first solo answers.
/// A control that was measured before the arm was added has only its solo answer, which has the same tokens.
PairsByPrompt pairsBetween(const ArmEvidence& control, const ArmEvidence& arm, bool& allForced) {
    AnswersByPrompt forcedOfControl = forcedAloneIn(control);
    AnswersByPrompt forcedOfArm = forcedAloneIn(arm);
    AnswersByPrompt solosOfArm = groupedByPrompt(arm, arm.solos());
    PairsByPrompt pairs;
    for (const auto& [prompt, solos] : groupedByPrompt(control, control.solos())) {
        const AnswerId reference = forcedOfControl[prompt].empty() ? solos.front() : forcedOfControl[prompt].front();
        const AnswerIds& forced = forcedOfArm[prompt];
        const bool isForced = !forced.empty() && beginsWithTokensOf(*control.answer(reference).payload,
                                                                    *arm.answer(forced.front()).payload);
        if (isForced)
            pairs[prompt] = {{reference, forced.front()}};
        else if (!solosOfArm[prompt].empty())
            pairs[prompt] = {{solos.front(), solosOfArm[prompt].front()}};
        allForced = allForced && isForced;
    }
    return pairs;
}

/// The first answer of each later start, against that of the first.
PairsByPrompt pairsAcrossStarts(const ArmEvidence& control, const AnswersByPrompt& answers) {
    PairsByPrompt pairs;
    for (const auto& [prompt, ids] : answers) {
        std::set<StartId> starts{control.roundOf(ids.front()).start};
        for (const AnswerId id : ids)
            if (starts.insert(control.roundOf(id).start).second)
                pairs[prompt].push_back({ids.front(), id});
    }
    return pairs;
}

PairsByPrompt pairsUnderLoad(const ArmEvidence& control) {
    const Baseline forcedAlone = firstAmong(control, control.answersOf(probe::Forced, step::ForcedAlone));
    const AnswerIds forced =
        filtered(control.answersOf(probe::Forced), [&](AnswerId id) { return control.roundOf(id).width > 1; });
    PairsByPrompt pairs;
    for (const auto& [prompt, ids] : groupedByPrompt(control, forced.empty() ? copiesUnderLoadIn(control) : forced))
        for (const AnswerId id : ids)
            if (const std::optional<AnswerId> alone = forced.empty() ? control.soloFor(id) : forcedAlone(id))
                pairs[prompt].push_back({*alone, id});
    return pairs;
}

std::optional<Accuracy> accuracyOf(const ArmEvidence& control, const ArmEvidence& arm) {
    const Study& study = control.study();
    const auto isRight = [&](AnswerId id) {
        const RecordedAnswer& answer = control.answer(id);
        const std::optional<bool> right =
            isRightAnswer(answer.payload->text(), study.prompts[answer.prompt].expected, study.quality.score);
        return right && !answer.whole() ? false : right;
    };
    AnswersByPrompt solosOfArm = answersToScore(arm);
    AnswersByPrompt loaded = everyAnswerByPrompt(control, copiesUnderLoadIn(control));
    Accuracy found;
    std::vector<Cluster> changes;
    std::vector<Cluster> changesOfControl;
    for (const auto& [prompt, solos] : answersToScore(control)) {
        const std::optional<bool> before = isRight(solos.front());
        if (!before || solosOfArm[prompt].empty())
            continue;
        const auto changeTo = [&](AnswerId id) { return isRight(id) == before ? 0.0 : *before ? -1.0 : 1.0; };
        const auto flips = [&](AnswerId id) { return changeTo(id) != 0; };
        const double change = changeTo(solosOfArm[prompt].front());
        found.ofControl.add(*before);
        found.ofArm.add(isRight(solosOfArm[prompt].front()) == true);
        found.rightToWrong += change < 0 ? 1 : 0;
        found.wrongToRight += change > 0 ? 1 : 0;
        changes.push_back({change, 1});
        if (control.roundOf(solos.back()).start != control.roundOf(solos.front()).start) {
            found.flipsAcrossStarts.add(std::ranges::any_of(solos, flips));
            changesOfControl.push_back({changeTo(solos.back()), 1});
        }
        if (!loaded[prompt].empty())
            found.flipsUnderLoad.add(std::ranges::any_of(loaded[prompt], flips));
    }
    if (changes.empty())
        return std::nullopt;
    found.p = signTestP(found.wrongToRight, found.rightToWrong);
    found.change = estimateOf(changes);
    if (!changesOfControl.empty())
        found.changeOfControl = meanOverClusters(changesOfControl);
    return found;
}

} // namespace

std::optional<Quality> qualityOf(const ArmEvidence& control, const ArmEvidence& arm) {
    const Recording& recording = control.recording();
    if (!recording.study.answers().isGenerated)
        return std::nullopt;
    bool allForced = true;
    Quality quality{.shift = shiftOf(recording, pairsBetween(control, arm, allForced)),
                    .accuracy = accuracyOf(control, arm)};
    if (!quality.shift)
        return quality.accuracy ? std::optional(quality) : std::nullopt;
    if (allForced)
        quality.tokens = recording.study.forcedText.empty() ? Quality::Tokens::OfControl : Quality::Tokens::OfText;
    AnswersByPrompt ofControl = allForced ? forcedAloneIn(control) : AnswersByPrompt();
    ofControl.merge(groupedByPrompt(control, control.solos()));
    quality.controlAcrossStarts = shiftOf(recording, pairsAcrossStarts(control, ofControl));
    quality.controlUnderLoad = shiftOf(recording, pairsUnderLoad(control));
    return quality;
}

} // namespace neartie
