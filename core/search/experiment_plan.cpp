#include "search/experiment_plan.h"

#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

bool hasShapeOf(const Recording& recording, const Round& round, const Experiment& experiment) {
    return recording.starts[round.start].arm == experiment.arm && round.prompt == experiment.shape.prompt &&
           round.aim.width == experiment.shape.width;
}

Block planBaseline(const PlanContext& context, PromptId prompt, int repetition) {
    // Beyond this a second solo answer is expensive, and copies that agree with the first show as much.
    constexpr int LongAnswer = 128;
    // Arms and recordings are compared on the opening answers to the user's prompts.
    const char* solo = context.study.prompts[prompt].wasAdded() ? step::Between : step::Opening;
    Block block{fmt::format("baseline {}", int{prompt}), repetition, planPriming(context, prompt, repetition)};
    const bool once = context.study.prompts[prompt].wasAdded() && context.maxTokens(prompt) > LongAnswer;
    block.rounds.insert(block.rounds.end(), once ? 1 : 2, roundOfCopies(probe::Repeat, solo, prompt, repetition));
    return block;
}

void keepPart(Block& block, const BlockPart& part) {
    const auto last = std::find_if(block.rounds.rbegin(), block.rounds.rend(), [&](const PlannedRound& round) {
        return round.step == part.lastStep && round.requests.front().variant.empty();
    });
    if (last != block.rounds.rend())
        block.rounds.erase(last.base(), block.rounds.end());
    const auto first = std::ranges::find_if(block.rounds, [](const PlannedRound& round) {
        return round.requests.front().background || !round.requests.front().variant.empty();
    });
    if (part.beginsAtVariants && first != block.rounds.end())
        block.rounds.erase(block.rounds.begin(), first);
}

} // namespace

std::vector<Block> planExperiment(const PlanContext& context, const Experiment& experiment, int repetition,
                                  const Block* last) {
    std::vector<const Probe*> probes = probesOf(context.study);
    std::erase_if(probes,
                  [&](const Probe* probe) { return std::ranges::count(experiment.probes, probe->name()) == 0; });
    std::vector<Block> blocks{last != nullptr ? *last : planBaseline(context, experiment.shape.prompt, repetition)};
    std::set<std::string> nothingLeftOut;
    planRepetition(context, inOrderOfSending(context, probes), experiment.shape.prompt, repetition, nothingLeftOut,
                   blocks);

    const auto isFollowUp = [](const Block& block) { return block.onlyIf != nullptr; };
    if (std::all_of(blocks.begin() + 1, blocks.end(), isFollowUp))
        return {};
    if (last != nullptr)
        blocks.erase(blocks.begin());
    for (Block& block : blocks) {
        // The name need only be unique within a start.
        block.name += fmt::format(" at width {}, {}", experiment.shape.width, nameOf(experiment.purpose));
        for (PlannedRound& round : block.rounds)
            round.aim = {experiment.purpose, block.probe, experiment.shape.width};
        keepPart(block, experiment.part);
        std::erase_if(block.rounds, [&](const PlannedRound& round) { return round.step == experiment.skippedStep; });
    }
    return blocks;
}

int nextRepetitionOf(const Recording& recording, const Experiment& experiment) {
    int next = 0;
    for (const Round& round : recording.rounds)
        if (hasShapeOf(recording, round, experiment))
            next = std::max(next, round.repetition + 1);
    return next;
}

int repetitionsSentOf(const Recording& recording, const Experiment& experiment, std::string_view probe) {
    const std::set<BlockId> interrupted = interruptedBlocksOf(recording);
    std::set<int> repetitions;
    for (const Round& round : recording.rounds)
        if (hasShapeOf(recording, round, experiment) && round.aim.purpose == experiment.purpose &&
            round.aim.probe == probe && !interrupted.contains({round.start, round.block}))
            repetitions.insert(round.repetition);
    return static_cast<int>(repetitions.size());
}

bool wasRefusedBefore(const Recording& recording, const Experiment& experiment) {
    return std::ranges::any_of(recording.rounds, [&](const Round& round) {
        return round.step == step::Rejected && hasShapeOf(recording, round, experiment);
    });
}

} // namespace neartie
