#include "probes/plan.h"

#include "base/random.h"
#include "base/text.h"
#include "model/workload.h"
#include "probes/background.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

namespace neartie {
namespace {

/// Whether the server needs the prompt sent once more between these two rounds. A solo baseline must follow a solo
/// answer to its own prompt. A wide round needs priming only after a different request, and only on an engine that
/// cannot bypass its cache.
bool needsPrimingBetween(const PlanContext& context, const Block& before, const PlannedRound& next) {
    const PlannedRound& last = before.rounds.back();
    const auto isUnchanged = [](const PlannedRequest& each) {
        return !each.edit && !each.editFromEarlier && !each.warm && !each.prompt;
    };
    const bool followsOwnPrompt = !before.onlyIf &&
                                  (last.probe == probe::Repeat || !context.study.prompts[next.prompt].company) &&
                                  last.prompt == next.prompt && std::ranges::all_of(last.requests, isUnchanged);
    return next.width() > 1 ? !followsOwnPrompt && !context.readsCold(next.prompt)
                            : !followsOwnPrompt || last.width() > 1;
}

/// Drops a round of copies that is only a baseline, if an earlier block sends the same copies anyway. That block must
/// then run in the same start, so it is taken out of `done`.
void shareRoundsOfCopies(Block& block, const std::vector<Block>& earlier, std::set<std::string>& done) {
    std::erase_if(block.rounds, [&](const PlannedRound& round) {
        const auto sendsTheSame = [&](const Block& other) {
            return std::ranges::any_of(other.rounds, [&](const PlannedRound& each) {
                return each.step == step::AtOnce && each.width() == round.width();
            });
        };
        const auto sender = std::ranges::find_if(earlier, sendsTheSame);
        const bool shared = round.step == step::AmongCopies && sender != earlier.end();
        if (shared && !done.contains(block.name))
            done.erase(sender->name);
        return shared;
    });
}

} // namespace

int PlannedRound::answers() const {
    return std::accumulate(requests.begin(), requests.end(), 0,
                           [](int sum, const PlannedRequest& each) { return sum + each.copies; });
}

std::string describeRound(const PlannedRound& round) {
    return describeRound(
        Round{.probe = round.probe, .step = round.step, .width = round.width(), .repetition = round.repetition});
}

double costOf(const PlannedRound& round, double gainOfBatching) {
    return round.answers() / std::min<double>(gainOfBatching, round.width());
}

PlannedRound roundOfCopies(std::string_view probe, std::string step, PromptId prompt, int repetition, int copies) {
    return {std::string(probe), std::move(step), prompt, repetition, std::vector<PlannedRequest>(copies)};
}

PlannedRound roundOfOne(std::string_view probe, std::string step, PromptId prompt, int repetition,
                        PlannedRequest request) {
    return {std::string(probe), std::move(step), prompt, repetition, {std::move(request)}};
}

std::vector<PlannedRound> planPriming(const PlanContext& context, PromptId prompt, int repetition) {
    const Study& study = context.study;
    std::vector<PlannedRound> rounds;
    if (!context.capabilities.coldRead && study.answers().isGenerated &&
        (hasVerbatimRequests(study) || (study.investigation && study.givenPrompts().size() > 1)))
        rounds.push_back(roundOfOne(probe::Repeat, step::WarmUp, prompt, repetition, unrelatedRequest()));
    rounds.push_back(roundOfOne(probe::Repeat, step::Priming, prompt, repetition, {.cold = true}));
    return rounds;
}

std::vector<const Probe*> inOrderOfSending(const PlanContext& context, std::vector<const Probe*> probes) {
    std::erase_if(probes, [&](const Probe* probe) { return probe->obstacleIn(context).has_value(); });
    std::ranges::stable_sort(probes, {}, &Probe::closesRepetition);
    return probes;
}

Block planOpening(const PlanContext& context, const std::vector<const Probe*>& active, PromptId prompt, int solos) {
    const bool first = prompt == context.prompts.front();
    Block opening{.name = OpeningBlock};
    for (const Prompt& warmup : first ? std::span(context.study.warmup) : std::span<const Prompt>())
        opening.rounds.push_back(
            roundOfOne(probe::Repeat, step::WarmUp, {}, 0,
                       {.background = true, .edit = [warmup](Request& request) { request.prompt = warmup; }}));
    if (first)
        opening.rounds.push_back(roundOfCopies(probe::Repeat, step::First, prompt, 0));
    else
        std::ranges::move(planPriming(context, prompt, 0), std::back_inserter(opening.rounds));
    for (int repetition = 0; repetition < solos; ++repetition)
        opening.rounds.push_back(roundOfCopies(probe::Repeat, step::Opening, prompt, repetition));
    for (const Probe* probe : active)
        std::ranges::move(probe->opening(context, prompt), std::back_inserter(opening.rounds));
    return opening;
}

void planRepetition(const PlanContext& context, const std::vector<const Probe*>& active, PromptId prompt,
                    int repetition, std::set<std::string>& done, std::vector<Block>& blocks) {
    std::vector<Block> planned;
    for (const Probe* probe : active) {
        Block block{fmt::format("{} {} {}", probe->name(), int{prompt}, repetition),
                    repetition,
                    probe->plan(context, prompt, repetition),
                    {},
                    std::string(probe->name())};
        shareRoundsOfCopies(block, planned, done);
        planned.push_back(std::move(block));
    }
    for (std::size_t index = 0; index < planned.size(); ++index) {
        Block& block = planned[index];
        if (done.contains(block.name))
            continue;
        const std::string name = block.name;
        if (!block.rounds.empty() && active[index]->needsPriming() &&
            needsPrimingBetween(context, blocks.back(), block.rounds.front()))
            std::ranges::move(planPriming(context, prompt, repetition),
                              std::inserter(block.rounds, block.rounds.begin()));
        if (!block.rounds.empty())
            blocks.push_back(std::move(block));
        if (FollowUp more = active[index]->followUp(context, prompt, repetition); more.onlyIf)
            blocks.push_back({name + ", follow-up", repetition, std::move(more.rounds), std::move(more.onlyIf)});
    }
}

void walkPlan(const PlanContext& context, int pass, std::set<std::string> done,
              const std::function<bool(const Block&)>& visit) {
    const std::vector<const Probe*> probes = probesOf(context.study);
    std::vector<const Probe*> active = inOrderOfSending(context, probes);
    std::vector<Block> blocks;
    for (const PromptId prompt : context.prompts) {
        blocks = {planOpening(context, active, prompt, std::max(context.study.rounds, 2))};
        if (!visit(blocks.front()))
            return;
    }
    // The opening may have shown that the server rejects a field that it seemed to offer.
    active = inOrderOfSending(context, probes);
    for (int repetition = 0; pass == 0 && repetition < context.study.rounds; ++repetition) {
        for (const PromptId prompt : context.prompts) {
            blocks.erase(blocks.begin(), blocks.end() - 1);
            planRepetition(context, active, prompt, repetition, done, blocks);
            if (!std::all_of(blocks.begin() + 1, blocks.end(), visit))
                return;
        }
    }
}

std::map<std::string, PlanSize> sizeByProbe(PlanContext context, int pass, const std::set<std::string>& done) {
    // Probes give extra rounds only to the first prompt of each repetition, to pasted requests and to images. All other
    // prompts get the same rounds, so one of them is planned for all.
    const auto isOrdinary = [&](PromptId id) {
        const Prompt& prompt = context.study.prompts[id];
        return done.empty() && id > context.study.rounds && !prompt.isSentAsItIs() &&
               !contains(prompt.messages, "image");
    };
    const auto sample = std::ranges::find_if(context.prompts, isOrdinary);
    const std::optional<PromptId> stands = sample == context.prompts.end() ? std::nullopt : std::optional(*sample);
    const std::size_t others =
        std::erase_if(context.prompts, [&](PromptId id) { return isOrdinary(id) && id != stands; });
    std::map<std::string, PlanSize> sizes;
    walkPlan(context, pass, done, [&](const Block& block) {
        for (const PlannedRound& round : block.onlyIf ? std::span<const PlannedRound>() : block.rounds) {
            const std::size_t times = round.prompt == stands ? others + 1 : 1;
            PlanSize& size = sizes[round.probe];
            size = {size.rounds + times, size.requests + times * round.requests.size(),
                    size.cost + static_cast<double>(times) * costOf(round)};
        }
        return true;
    });
    return sizes;
}

std::vector<PlannedStart> planStarts(const Study& study, std::uint64_t seed) {
    Random random(seed, "order of arms");
    std::vector<PlannedStart> starts;
    for (int pass = 0; pass < study.starts; ++pass) {
        std::vector<PlannedStart> ofPass;
        for (const ArmId arm : study.armIds())
            if (pass < study.startsFor(study.arms[arm]))
                ofPass.push_back({arm, pass});
        random.shuffle(ofPass);
        if (pass == 0 && std::ranges::any_of(probesOf(study), &Probe::needsControlFirst))
            std::stable_partition(ofPass.begin(), ofPass.end(),
                                  [](const PlannedStart& start) { return start.arm == ControlArm; });
        starts.insert(starts.end(), ofPass.begin(), ofPass.end());
    }
    return starts;
}

} // namespace neartie
