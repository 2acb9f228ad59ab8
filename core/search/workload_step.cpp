#include "search/workload_step.h"

#include "model/workload.h"
#include "probes/probe.h"

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// A small workload is sent under load until it has about so many answers, which makes a rate worth stating.
constexpr std::size_t AnswersUnderLoad = 16;
constexpr std::size_t MostPromptsToExplain = 2;

std::vector<Pair> changesAsSent(Experimenter& experimenter) {
    std::vector<Pair> pairs;
    for (const Cell& cell : experimenter.control().cells)
        if (cell.probe == probe::AsSent)
            pairs.insert(pairs.end(), cell.differing.begin(), cell.differing.end());
    return pairs;
}

bool overlapsInTime(const Answer& one, const Answer& other) {
    return one.timing.released <= other.timing.ended && other.timing.released <= one.timing.ended;
}

/// The requests and calls that had ended when this turn began. After the first pass, those of the pass before count
/// too.
std::vector<Companion> earlierThan(const Study& study, const Turn& own, bool afterAPass) {
    std::vector<std::pair<std::pair<int, double>, Companion>> all;
    for (const auto& [prompt, turn] : requestsOf(study))
        all.push_back({{turn.group, turn.at}, {turn.number, prompt}});
    for (std::size_t call = 0; call < study.workload.calls.size(); ++call)
        all.push_back({{study.workload.calls[call].group, -1}, {.number = -1 - static_cast<int>(call), .call = call}});
    const auto isEarlier = [&](const auto& each) { return each.first < std::pair(own.group, own.at); };
    std::ranges::stable_sort(all, {}, [&](const auto& each) { return std::pair(isEarlier(each), each.first); });
    std::vector<Companion> earlier;
    for (const auto& each : all)
        if (afterAPass || isEarlier(each))
            earlier.push_back(each.second);
    return earlier;
}

} // namespace

bool sendWorkloadAsItIs(Experimenter& experimenter, Purpose purpose, ArmId arm, double share) {
    StepMeter& meter = experimenter.meter();
    const double whole = meter.share();
    const double used = meter.shareOfStepUsed() * whole;
    const double left = whole - used;
    meter.allow(used + left * share);
    const std::size_t requests = experimenter.sendWorkload(purpose, arm, step::InOrder, 0);
    meter.allow(whole);

    const std::vector<WorkloadRequest> all = requestsOf(experimenter.study());
    const auto send = [&](const char* step, int repetition) {
        return requests > 0 && experimenter.sendWorkload(purpose, arm, step, repetition, requests) >= requests;
    };
    const bool overlaps =
        std::ranges::adjacent_find(all, {}, [](const WorkloadRequest& each) { return each.turn.group; }) != all.end();
    if (!send(step::InOrder, 1) || (overlaps && !send(step::OneAtATime, 0)))
        return false;
    const bool batches = std::ranges::count(probesOf(experimenter.study()), probe::Width, &Probe::name) > 0;
    const auto width = static_cast<std::size_t>(std::min(BaseWidth, experimenter.limits().width));
    if (!batches || width == 1)
        return true;
    if (!send(step::UnderLoad, 0))
        return false;
    // Further passes only sharpen the rate, so they end when the workload has had its share.
    const auto hasTime = [&] { return meter.shareOfStepUsed() * whole < used + left * share; };
    for (std::size_t pass = 1; (pass + 1) * std::max(requests, width) <= AnswersUnderLoad && hasTime(); ++pass)
        send(step::UnderLoad, static_cast<int>(pass));
    return true;
}

std::vector<PromptId> promptsThatChanged(Experimenter& experimenter) {
    // A change of the text is what the user meets, so it comes first.
    std::map<PromptId, bool> onlyBits;
    const Recording& recording = experimenter.recording();
    for (const Pair& pair : changesAsSent(experimenter))
        onlyBits.try_emplace(recording.answers[pair.b].prompt, true).first->second &=
            recording.payloadOf(pair.a).text() == recording.payloadOf(pair.b).text();
    std::vector<PromptId> prompts;
    std::ranges::transform(onlyBits, std::back_inserter(prompts), [](const auto& each) { return each.first; });
    const Study& study = experimenter.study();
    std::ranges::stable_sort(prompts, {}, [&](PromptId each) {
        return std::pair(study.samplesWithoutSeed(study.arms.front(), each), onlyBits[each]);
    });
    prompts.resize(std::min(prompts.size(), MostPromptsToExplain));
    return prompts;
}

std::optional<PromptId> withCompanyOfChange(Experimenter& experimenter, PromptId prompt) {
    const Recording& recording = experimenter.recording();
    std::vector<Pair> pairs = changesAsSent(experimenter);
    std::erase_if(pairs, [&](const Pair& pair) { return recording.answers[pair.b].prompt != prompt; });
    if (pairs.empty())
        return std::nullopt;
    // The user's own order says more than a load that Neartie arranged.
    const AnswerId changed = std::ranges::min(pairs, {}, [&](const Pair& pair) {
                                 return std::tuple(recording.roundOf(pair.b).step == step::UnderLoad,
                                                   recording.roundOf(pair.b).width, pair.b);
                             }).b;
    const Round& round = recording.roundOf(changed);
    const std::vector<WorkloadRequest> all = requestsOf(experimenter.study());
    const auto turnOf = [&](PromptId each) { return std::ranges::find(all, each, &WorkloadRequest::prompt)->turn; };

    std::vector<Companion> together;
    for (const AnswerId id : round.answers)
        if (const RecordedAnswer& other = recording.answers[id];
            other.prompt != prompt && overlapsInTime(other, recording.answers[changed]) &&
            std::ranges::count(together, other.prompt, &Companion::prompt) == 0)
            together.push_back(
                {turnOf(other.prompt).number, other.prompt,
                 // Shorter gaps are only the jitter of a release.
                 std::round(static_cast<double>(other.timing.released - recording.answers[changed].timing.released) /
                            1e4) /
                     100});
    // A request that stands several times may have changed only at its last place, after all that lies between.
    const Turn last = std::find_if(all.rbegin(), all.rend(), [&](const WorkloadRequest& each) {
                          return each.prompt == prompt;
                      })->turn;
    std::vector<Companion> company =
        round.step == step::UnderLoad
            ? std::vector<Companion>()
            : earlierThan(experimenter.study(), last, round.step != step::InOrder || round.repetition > 0);
    std::erase_if(company, [&](const Companion& each) {
        return each.prompt == prompt || std::ranges::count(together, each.prompt, &Companion::prompt) > 0;
    });
    std::ranges::sort(together, {}, &Companion::number);
    company.insert(company.end(), together.begin(), together.end());
    if (company.empty())
        return std::nullopt;
    Prompt accompanied = experimenter.study().prompts[prompt];
    accompanied.company = std::move(company);
    return experimenter.madeFrom(prompt, accompanied);
}

} // namespace neartie
