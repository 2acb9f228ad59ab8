#include "probes/plan.h"

#include "base/random.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace neartie {
namespace {

Block planOpening(const PlanContext& context, const std::vector<const Probe*>& active) {
    const Study& study = context.study;
    Block opening{.name = "opening"};
    for (const Prompt& prompt : study.warmup) {
        PlannedRound& round = opening.rounds.emplace_back(roundOfCopies("repeat", step::WarmUp, 0, 0));
        round.requests[0].background = true;
        round.requests[0].shape = [prompt](Request& request) { request.prompt = prompt; };
    }
    for (int prompt = 0; prompt < std::ssize(study.prompts); ++prompt) {
        opening.rounds.push_back(roundOfCopies("repeat", prompt == 0 ? step::First : step::Priming, prompt, 0));
        for (int repetition = 0; repetition < std::max(study.rounds, 2); ++repetition)
            opening.rounds.push_back(roundOfCopies("repeat", step::Opening, prompt, repetition));
        for (const Probe* probe : active)
            std::ranges::move(probe->opening(context, prompt), std::back_inserter(opening.rounds));
    }
    return opening;
}

/// Whether `last` leaves the server as `next` needs it. A solo baseline must follow a solo answer to its own prompt;
/// a wider round only needs that no other request came between.
bool leadsInto(const PlannedRound& last, const PlannedRound& next) {
    const auto isPlain = [&](const PlannedRequest& each) {
        return each.prompt == next.prompt && !each.shape && !each.derive && !each.warm;
    };
    return std::ranges::all_of(last.requests, isPlain) && (last.width() == 1 || next.width() > 1);
}

} // namespace

int PlannedRound::answers() const {
    return std::accumulate(requests.begin(), requests.end(), 0,
                           [](int sum, const PlannedRequest& each) { return sum + each.copies; });
}

double costOf(const PlannedRound& round) {
    return 0.4 + 0.6 * static_cast<double>(round.answers());
}

PlannedRound roundOfCopies(std::string probe, std::string step, int prompt, int repetition, int copies) {
    return {std::move(probe), std::move(step), prompt, repetition,
            std::vector(copies, PlannedRequest{.prompt = prompt})};
}

std::vector<Block> planStart(const PlanContext& context, int pass, const std::set<std::string>& done) {
    std::vector<const Probe*> active = probesOf(context.study);
    std::erase_if(active, [&](const Probe* probe) { return probe->obstacle(context).has_value(); });
    std::vector<Block> blocks{planOpening(context, active)};
    for (int repetition = 0; pass == 0 && repetition < context.study.rounds; ++repetition) {
        for (int prompt = 0; prompt < std::ssize(context.study.prompts); ++prompt) {
            const auto blockOf = [&](const Probe* probe) {
                return fmt::format("{} {} {}", probe->name(), prompt, repetition);
            };
            for (const Probe* probe : active) {
                Block block{blockOf(probe), repetition, probe->plan(context, prompt, repetition)};
                const bool stillNeeded = std::ranges::any_of(active, [&](const Probe* other) {
                    return other->borrowsFrom() == probe && !done.contains(blockOf(other));
                });
                if (block.rounds.empty() || (done.contains(block.name) && !stillNeeded))
                    continue;
                // A cold read does not care what is cached, and what a wide round follows is judged afterwards.
                const bool wideAndCold = context.capabilities.coldRead && block.rounds.front().width() > 1;
                if (probe->needsPriming() && !wideAndCold &&
                    !leadsInto(blocks.back().rounds.back(), block.rounds.front()))
                    block.rounds.insert(block.rounds.begin(),
                                        roundOfCopies("repeat", step::Priming, prompt, repetition));
                blocks.push_back(std::move(block));
            }
        }
    }
    return blocks;
}

std::vector<PlannedStart> planStarts(const Study& study, std::uint64_t seed) {
    Random random(seed, "order of arms");
    std::vector<PlannedStart> starts;
    for (int pass = 0; pass < study.starts; ++pass) {
        std::vector<PlannedStart> ofPass;
        for (int arm = 0; arm < std::ssize(study.arms); ++arm)
            if (pass < study.startsFor(study.arms[arm]))
                ofPass.push_back({arm, pass});
        random.shuffle(ofPass);
        starts.insert(starts.end(), ofPass.begin(), ofPass.end());
    }
    return starts;
}

} // namespace neartie
