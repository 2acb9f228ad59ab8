#include "analysis/arm_remarks.h"

#include "model/request_body.h"
#include "replies/reply.h"

#include <algorithm>

namespace neartie {
namespace {

void remarkOnPastedRequest(const ArmEvidence& evidence, ArmFindings& arm) {
    int widestOwn = 0;
    int widestDiffering = 1;
    bool ownDiffers = false;
    bool pastedDiffers = false;
    for (const Cell& cell : arm.cells) {
        const bool pasted = evidence.study().prompts[cell.prompt].isSentAsItIs();
        int& widest = pasted ? widestDiffering : widestOwn;
        widest = !pasted || !cell.differing.empty() ? std::max(widest, std::min(cell.width, 2)) : widest;
        (pasted ? pastedDiffers : ownDiffers) |= !cell.differing.empty();
    }
    const auto unseeded = [&](const Cell& cell) {
        return !cell.differing.empty() && evidence.study().samplesWithoutSeed(evidence.arm(), cell.prompt);
    };
    const auto misplaced = std::ranges::find_if(
        evidence.study().prompts, [](const Prompt& each) { return !fieldsThatOllamaIgnores(each).empty(); });
    if (misplaced != evidence.study().prompts.end())
        arm.remarks.emplace_back(remark::MisplacedFields{fieldsThatOllamaIgnores(*misplaced)});
    else if (evidence.ignoresSeed())
        arm.remarks.emplace_back(remark::Simple::SeedHasNoEffect);
    else if (widestOwn >= widestDiffering && pastedDiffers && !ownDiffers && arm.causes.empty() &&
             evidence.study().workload.calls.empty())
        arm.remarks.emplace_back(remark::Simple::OnlyPastedRequestDiffers);
    else if (evidence.hasSampledRequest() && std::ranges::any_of(arm.cells, unseeded))
        arm.remarks.emplace_back(remark::Simple::PastedRequestIsUnseeded);
}

void remarkOnSeedsAndChoices(const ArmEvidence& evidence, ArmFindings& arm) {
    const Study& study = evidence.study();
    Share repeats;
    for (const Cell& cell : arm.cells)
        if (cell.probe == probe::Repeat && study.isSeededRequest(evidence.arm(), cell.prompt) &&
            cell.answers.size() > cell.failed + 1)
            repeats.add(cell.differing.empty());
    if (repeats.of > 0 && repeats.count == repeats.of)
        arm.remarks.emplace_back(remark::Simple::SeedRepeatsAlone);

    std::map<PromptId, std::set<bool>> lackChoices;
    for (const AnswerId id : evidence.answers())
        if (const RecordedAnswer& answer = evidence.answer(id);
            !answer.background && answer.variant.empty() && (answer.whole() || answer.error.starts_with(FewerChoices)))
            lackChoices[answer.prompt].insert(!answer.whole());
    if (std::ranges::any_of(lackChoices, [](const auto& prompt) { return prompt.second.size() > 1; }))
        arm.remarks.emplace_back(remark::Simple::FewerChoicesThanAsked);
}

/// Copies within one request always arrive together. So they tell the batch's arithmetic from the order of arrival.
void remarkOnArrival(const ArmEvidence& evidence, ArmFindings& arm) {
    const auto pinned = std::ranges::find(arm.everyProbe, probe::Pinned, &ProbeFindings::name);
    if (pinned == arm.everyProbe.end() || evidence.solosVary() || pinned->condition.witness != Witness::Shown)
        return;
    if (pinned->differs())
        pinned->details.emplace_back(remark::Simple::BatchArithmetic);
    else if (pinned->verdict == Verdict::NoDifferenceSeen && arm.differsUnder(probe::Width))
        pinned->details.emplace_back(remark::Simple::ArrivalOrderMatters);
}

} // namespace

void addRemarksAcrossProbes(const ArmEvidence& evidence, ArmFindings& arm) {
    if (evidence.replayed() > 0)
        arm.remarks.emplace_back(
            remark::Replayed{{evidence.replayed(), evidence.replayed() + evidence.answers().size()}});
    remarkOnPastedRequest(evidence, arm);
    remarkOnSeedsAndChoices(evidence, arm);
    remarkOnArrival(evidence, arm);
    if (const std::string fact = serverVersionsOf(evidence).firstChange; !fact.empty())
        arm.remarks.emplace_back(remark::ServerChanged{fact});
}

} // namespace neartie
