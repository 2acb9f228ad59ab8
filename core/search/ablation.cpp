// Takes requests, fields and flags away from a difference, until it needs all that are left.
#include "analysis/remedies.h"
#include "analysis/trials.h"
#include "base/json.h"
#include "engines/pasted_request.h"
#include "model/variations.h"
#include "model/workload.h"
#include "probes/probe.h"
#include "search/delta_debugging.h"
#include "search/shrinker.h"
#include "search/steps.h"
#include "search/workload_step.h"
#include "stats/statistics.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// Three differences against none in three are just beyond chance.
constexpr double DifferencesForNeeds = 3;
constexpr double MostAttemptsForNeeds = 24;

class Ablator {
public:
    Ablator(Experimenter& experimenter, std::string factor)
        : m_experimenter(experimenter), m_factor(std::move(factor)) {}

    /// Requests go first, because each takes all of its fields along.
    void ablateRequestsAndFields() {
        if (!chooseRequest())
            return;
        for (const Part::Kind kind : {Part::Kind::Request, Part::Kind::Field})
            minimiseParts(partsOf(m_experimenter.study(), m_shape.prompt), kind);
        confirm(partsOf(m_experimenter.study(), m_shape.prompt));
    }

    void ablateFlags() {
        const std::optional<CureTarget> target =
            cureTargetOf(m_factor, m_experimenter.control(), m_experimenter.found());
        if (!target)
            return;
        m_shape = target->shape;
        m_rate = target->control.value().value_or(1);
        Parts flags = partsOf(m_experimenter.study().arms.front());
        // Each try costs a start, so flags that are known to turn the factor on go straight to the fresh attempts.
        Parts known;
        for (const auto& remedy : remediesAgainst(m_factor, m_experimenter.recording(), m_shape.width))
            std::ranges::copy_if(flags, std::inserter(known, known.end()), [&](const Part& each) {
                return std::ranges::count(remedy, switchThatRemoves(each.name)) > 0;
            });
        if (!known.empty())
            return confirm(known);
        minimiseParts(flags, Part::Kind::Flag);
        std::erase_if(flags, [&](const Part& each) { return m_flagsRemoved.contains(each); });
        confirm(flags);
    }

private:
    /// The user's request if one shows the factor, or else one of Neartie's that needs company to.
    bool chooseRequest() {
        std::vector<Shape> shapes;
        for (const Attempt& attempt : m_experimenter.control().attemptsUnder(m_factor))
            if (const Prompt prompt = m_experimenter.promptOf(attempt.shape); attempt.promptItselfDiffers &&
                                                                              attempt.purpose == Purpose::Find &&
                                                                              (prompt.company || !prompt.turns.empty()))
                shapes.push_back(attempt.shape);
        std::optional<Shape> shape;
        if (!shapes.empty()) {
            shape = std::ranges::min(shapes, {}, [&](Shape each) {
                return std::pair(partsOf(m_experimenter.study(), each.prompt).size(), each.width);
            });
            m_rate = shareThatDiffers(attemptsAt(m_experimenter.control().attemptsUnder(m_factor), *shape))
                         .value()
                         .value_or(1);
        }
        const std::vector<PromptId> changed = promptsThatChanged(m_experimenter);
        if (!shape && (changed.empty() || m_experimenter.study().prompts[changed.front()].turns.empty() ||
                       actsOncePerStart(m_factor)))
            return false;
        if (const std::optional<Shape> cheapest = cheapestDifferingShape(m_experimenter, m_factor); shape || cheapest)
            m_shape = shape ? *shape : Shape{changed.front(), cheapest->width};
        else
            return false;
        m_part = shape ? partNeeded(m_experimenter, m_factor, m_shape) : BlockPart();
        if (!switchToLogprobs() && !shape)
            return false;
        if (const Shape pair{m_shape.prompt, 2};
            m_shape.width > 2 && !m_experimenter.promptOf(m_shape).company && differs(pair, ControlArm))
            m_shape = pair;
        return true;
    }

    /// Whether a text changes is the luck of its near-ties, which any change to the prompt undoes. So without logprobs,
    /// a field would seem to be needed that has nothing to do with the cause.
    bool switchToLogprobs() {
        Prompt prompt = m_experimenter.promptOf(m_shape);
        if (!prompt.isSentAsItIs() || !prompt.answers().isGenerated || !m_experimenter.hasLogprobs() ||
            actsOncePerStart(m_factor))
            return false;
        Json body = parseJson(prompt.body);
        // llama-server gives none in a stream that has tools.
        applyOverrides(body, prompt.route,
                       {.topLogprobs = m_experimenter.study().request.topLogprobs,
                        .stream = body.contains("tools") ? std::optional(false) : std::nullopt});
        prompt.body = dumpJson(body);
        const Shape shape{m_experimenter.madeFrom(m_shape.prompt, prompt), m_shape.width};
        if (!differs(shape, ControlArm))
            return false;
        m_shape = shape;
        m_rate = std::max(
            m_rate,
            shareThatDiffers(attemptsAt(m_experimenter.control().attemptsUnder(m_factor), shape)).value().value_or(0));
        return true;
    }

    PromptId withoutFields(PromptId original, std::optional<int> request, const Parts& removed) {
        Prompt prompt = m_experimenter.study().prompts[original];
        for (const Part& part : removed)
            if (part.kind == Part::Kind::Field && part.request == request)
                prompt = withoutField(std::move(prompt), part.name);
        return prompt == m_experimenter.study().prompts[original] ? original
                                                                  : m_experimenter.madeFrom(original, prompt);
    }

    Shape shapeWithout(const Parts& removed) {
        const PromptId own = withoutFields(m_shape.prompt, std::nullopt, removed);
        Prompt prompt = m_experimenter.study().prompts[own];
        if (!prompt.company)
            return {own, m_shape.width};
        std::erase_if(*prompt.company, [&](const Companion& each) {
            return removed.contains({Part::Kind::Request, each.number});
        });
        for (Companion& each : *prompt.company)
            if (each.prompt)
                each.prompt = withoutFields(*each.prompt, each.number, removed);
        return {m_experimenter.madeFrom(own, prompt), m_shape.width > 1 ? widthWithCompany(prompt) : 1};
    }

    ArmId armWithout(Parts removed) {
        removed.insert(m_flagsRemoved.begin(), m_flagsRemoved.end());
        std::vector<std::string> switches;
        for (const Part& part : removed)
            if (part.kind == Part::Kind::Flag)
                switches.push_back(switchThatRemoves(part.name));
        return switches.empty() ? ControlArm : m_experimenter.addTrial(switches);
    }

    Share gather(Purpose purpose, Shape shape, ArmId arm, std::size_t wanted, Experimenter::Until until) {
        Share share;
        const auto send = [&] {
            share = shareThatDiffers(m_experimenter.gather(
                {purpose, shape, {std::string(probeThatShows(m_factor))}, arm, m_part, true}, wanted, until));
        };
        arm == ControlArm ? send() : m_experimenter.onItsOwnStarts(send);
        return share;
    }

    /// A request that the server refuses, and a server that does not start, show no difference. So what they lack
    /// stays.
    bool differs(Shape shape, ArmId arm) {
        constexpr double ChanceOfMissing = 0.1;
        return gather(Purpose::Ablate, shape, arm, attemptsToCatch(m_rate, ChanceOfMissing),
                      Experimenter::Until::Difference)
                   .count > 0;
    }

    bool hasTime() {
        return m_experimenter.affords(
            {Purpose::Ablate, m_shape, {std::string(probeThatShows(m_factor))}, ControlArm, m_part}, ShareForSearching);
    }

    void minimiseParts(Parts parts, Part::Kind kind) {
        std::erase_if(parts, [&](const Part& each) { return each.kind != kind; });
        const auto othersThan = [&](const std::vector<Part>& kept) {
            Parts others;
            std::ranges::set_difference(parts, kept, std::inserter(others, others.end()));
            return others;
        };
        const Parts removed =
            othersThan(minimise<Part>({parts.begin(), parts.end()}, [&](const std::vector<Part>& kept) {
                return hasTime() && differs(shapeWithout(othersThan(kept)), armWithout(othersThan(kept)));
            }));
        m_shape = shapeWithout(removed);
        if (kind == Part::Kind::Flag)
            m_flagsRemoved = removed;
    }

    /// The search chose by its own results, so only fresh attempts can show what is needed.
    void confirm(const Parts& left) {
        const auto wanted =
            static_cast<std::size_t>(std::min(std::ceil(DifferencesForNeeds / m_rate), MostAttemptsForNeeds));
        const Share seen =
            gather(Purpose::Needs, m_shape, armWithout({}), left.empty() ? 1 : wanted, Experimenter::Until::Enough);
        if (left.empty() && seen.count == 0)
            gather(Purpose::Needs, m_shape, armWithout({}), wanted, Experimenter::Until::Difference);
        std::size_t without = wanted;
        while (seen.count > 0 && without < MostAttemptsForNeeds &&
               fisherP(seen.count, seen.of, 0, without) > Significance + 1e-9)
            ++without;
        for (const Part& part : seen.count > 0 ? left : Parts())
            if (hasTime())
                gather(Purpose::Needs, shapeWithout({part}), armWithout({part}), without,
                       Experimenter::Until::Difference);
    }

    /// An attempt of the search may take at most so much of what is left, since the fresh ones must fit too.
    static constexpr double ShareForSearching = 0.3;

    Experimenter& m_experimenter;
    std::string m_factor;
    Shape m_shape;
    Parts m_flagsRemoved;
    double m_rate = 1; ///< How often an attempt differs.
    BlockPart m_part;
};

} // namespace

void ablateRequests(Experimenter& experimenter, const std::string& cause) {
    Ablator(experimenter, cause).ablateRequestsAndFields();
}

void ablateFlags(Experimenter& experimenter, const std::string& cause) {
    Ablator(experimenter, cause).ablateFlags();
}

} // namespace neartie
