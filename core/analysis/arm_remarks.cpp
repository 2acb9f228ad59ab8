#include "analysis/arm_remarks.h"

#include "model/request_body.h"

#include <algorithm>

namespace neartie {
namespace {

void remarkOnPastedRequest(const ArmEvidence& evidence, ArmFindings& arm) {
    bool sentOwn = false;
    bool ownDiffers = false;
    bool pastedDiffers = false;
    for (const Cell& cell : arm.cells) {
        const bool pasted = evidence.study().prompts[cell.prompt].isSentAsItIs();
        sentOwn = sentOwn || !pasted;
        (pasted ? pastedDiffers : ownDiffers) |= !cell.differing.empty();
    }
    const auto unseeded = [&](const Cell& cell) {
        return !cell.differing.empty() && evidence.study().samplesWithoutSeed(evidence.arm(), cell.prompt);
    };
    const auto misplaced = std::ranges::find_if(
        evidence.study().prompts, [](const Prompt& each) { return !fieldsThatOllamaIgnores(each).empty(); });
    if (misplaced != evidence.study().prompts.end())
        arm.remarks.emplace_back(remark::MisplacedFields{fieldsThatOllamaIgnores(*misplaced)});
    else if (sentOwn && pastedDiffers && !ownDiffers)
        arm.remarks.emplace_back(remark::Simple::OnlyPastedRequestDiffers);
    else if (evidence.hasSampledRequest() && std::ranges::any_of(arm.cells, unseeded))
        arm.remarks.emplace_back(remark::Simple::PastedRequestIsUnseeded);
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
    remarkOnArrival(evidence, arm);
    if (const std::string fact = serverVersionsOf(evidence).firstChange; !fact.empty())
        arm.remarks.emplace_back(remark::ServerChanged{fact});
}

} // namespace neartie
