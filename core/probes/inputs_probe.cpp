// `neighbours` on a server of vectors: an input alone, in a list, at another place in the list, and beside longer
// inputs.
#include "base/text.h"
#include "model/filler.h"
#include "model/request_body.h"
#include "probes/probe.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

/// Of a longer list, each repetition sends the next few alone.
constexpr std::size_t MostInputsAlone = 8;
/// Enough to need padding, and few enough to fit beside most inputs in an encoder's context.
constexpr int ExtraWords = 48;

/// An input of the same form as `longest`, and longer.
Json longerThan(const Json& longest, int seed) {
    if (longest.is_string())
        return textOf(longest) + " " + fillerText(ExtraWords / seed, seed);
    Json ids = longest;
    for (std::size_t index = 0; longest.is_array() && !longest.empty() && index < ExtraWords; ++index)
        ids.push_back(longest[index % longest.size()]);
    return ids;
}

class InputsProbe : public Probe {
public:
    InputsProbe()
        : Probe({.name = probe::Neighbours,
                 .words = {"Beside other inputs", "Sends an input alone, and at several places in a list.",
                           "a request's other inputs", true},
                 .kinds = {AnswerKind::Vectors},
                 .needsPriming = false,
                 .sizes = {Size::GivenPromptsByText, Size::ManyRequests}}) {}

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        const Prompt& own = context.study.prompts[prompt];
        const Json inputs = inputsOf(parseJson(own.body));
        std::vector<PlannedRound> rounds;
        const auto add = [&](const char* step, std::string variant, const Json& list, std::size_t first) {
            const auto edit = [changed = withInputs(own, list), first](Request& request) {
                request.prompt = changed;
                request.firstInput = static_cast<int>(first);
            };
            rounds.push_back(
                roundOfOne(name(), step, prompt, repetition, {.variant = std::move(variant), .edit = edit}));
        };
        if (!takesSeveralInputs(own))
            return rounds;
        for (std::size_t count = 0; inputs.size() > 1 && count < std::min(inputs.size(), MostInputsAlone); ++count) {
            const std::size_t input = (repetition * MostInputsAlone + count) % inputs.size();
            add(step::InputAlone, fmt::format("input {} alone", input), Json::array({inputs[input]}), input);
        }
        Json list = inputs;
        if (inputs.size() == 1) {
            for (const int seed : {1, 2})
                list.push_back(inputs.front().is_string() ? Json(fillerText(3 * seed, seed)) : inputs.front());
            add(step::BesideShortInputs, step::BesideShortInputs, list, 0);
        }
        const std::size_t first = 1 + repetition % (list.size() - 1);
        std::rotate(list.begin(), list.begin() + static_cast<std::ptrdiff_t>(first), list.end());
        add(step::InputsMoved, fmt::format("input {} first", first), list, first);

        list = inputs;
        const Json longest =
            *std::ranges::max_element(inputs, {}, [](const Json& input) { return dumpJson(input).size(); });
        for (const int seed : {1, 2})
            list.push_back(longerThan(longest, seed));
        add(step::BesideLongInputs, step::BesideLongInputs, list, 0);
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), all), {Witness::Shown}, evidence.haveSolos(all));
        remark::Arrangements arrangements;
        for (const AnswerId id : evidence.whole(all))
            if (const std::optional<AnswerId> solo = evidence.soloFor(id))
                arrangements.differing[evidence.roundOf(id).step].add(evidence.compare(*solo, id).differs());
        if (seen.differs())
            seen.details.emplace_back(std::move(arrangements));
        return seen;
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override {
        return std::ranges::any_of(context.study.prompts, takesSeveralInputs) ? std::nullopt
                                                                              : std::optional(Obstacle::OneInput);
    }
};

} // namespace

const Probe& inputsProbe() {
    static const InputsProbe probe;
    return probe;
}

} // namespace neartie
