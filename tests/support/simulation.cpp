#include "support/simulation.h"

#include "base/random.h"
#include "search/investigate.h"
#include "support/simulated_testbed.h"

#include <algorithm>
#include <array>

namespace neartie::test {
namespace {

Behaviour behaviourOf(SimulatedServer kind, Random& random, std::size_t requests) {
    const bool regular = random.below(2) == 0;
    const bool fewStates = random.below(2) == 0;
    const std::size_t period = kind == SimulatedServer::Clock ? 3 + random.below(58) : 5 + random.below(96);
    const std::size_t phase = random.below(period);
    const std::size_t moment = 1 + random.below(requests - 1);
    const double share = 0.1 + 0.4 * random.fraction();
    return [=, &random](std::size_t serial, int width) -> SimulatedReply {
        switch (kind) {
        case SimulatedServer::Clean:
            break;
        case SimulatedServer::Noisy:
            return {fewStates ? random.below(31) : random.next()};
        case SimulatedServer::RareFault:
            return {(regular ? serial % period : random.below(period)) != phase ? 0 : fewStates ? 1 : random.next()};
        case SimulatedServer::LastingChange:
            return {serial < moment ? 0U : 1U};
        case SimulatedServer::Clock:
            return {(serial + phase) / period};
        case SimulatedServer::UnnamedReplicas:
        case SimulatedServer::NamedReplicas: {
            const std::uint64_t replica = regular ? (serial + phase) % 2 : random.fraction() < share ? 1 : 0;
            return {replica, kind == SimulatedServer::NamedReplicas ? std::to_string(replica) : ""};
        }
        case SimulatedServer::WidthFault:
            return {width > 1 && random.fraction() < 0.5 + 1.25 * (share - 0.1) ? 1 + random.below(4) : 0};
        }
        return {};
    };
}

std::string rightCauseOf(SimulatedServer kind) {
    constexpr std::array causes{"", "repeat", "repeat", "time", "time", "backend", "backend", "width"};
    return causes.at(static_cast<std::size_t>(kind));
}

Recording followPlan(const Study& study, std::uint64_t seed, Behaviour behaviour) {
    SimulatedTestbed testbed(study, seed, std::move(behaviour));
    const PlanContext context{study, study.arms.front(), SimulatedTestbed::Abilities, seed};
    for (int pass = 0; pass < study.starts; ++pass) {
        testbed.open({ControlArm, pass});
        walkPlan(context, pass, {}, [&](const Block& block) {
            if (!block.onlyIf || block.onlyIf(testbed.earlier()))
                for (const PlannedRound& round : block.rounds)
                    testbed.send(round, block.name);
            return true;
        });
        testbed.close();
    }
    return testbed.snapshot();
}

/// A launched arm is also given a switch to try, which can only be a false cure.
Recording investigateSimulated(const Study& given, std::uint64_t seed, Behaviour behaviour) {
    Study study = given;
    InvestigationOptions options{defaultLimitsFor(study.arms.front())};
    if (study.arms.front().launched())
        options.switches = {"--useless"};
    study.investigation = options.limits;
    SimulatedTestbed testbed(study, seed, std::move(behaviour));
    RunObserver nobody;
    investigate(testbed, options, DefaultBudgetSeconds, nobody);
    return testbed.snapshot();
}

void tally(const Findings& findings, const std::string& rightCause, SimulationResult& result) {
    const ArmFindings& arm = findings.arms.front();
    const auto named = std::ranges::count(arm.causes, rightCause);
    result.differs += arm.verdict == Verdict::Differs ? 1 : 0;
    result.wrongCause += std::ssize(arm.causes) > named ? 1 : 0;
    result.rightCause += named > 0 ? 1 : 0;
    result.rightCauseOrSuspect += named + std::ranges::count(arm.suspects, rightCause) > 0 ? 1 : 0;
    const Investigation found = findings.investigation.value_or(Investigation());
    const auto hasThreshold = [](const MinimalCase& each) { return each.width || each.prompt || each.fromPosition; };
    const bool falseThreshold = std::ranges::any_of(found.cases, hasThreshold);
    const bool falseCure = std::ranges::any_of(found.trials, &Trial::confirmed);
    result.falseThreshold += falseThreshold ? 1 : 0;
    result.falseCure += falseCure ? 1 : 0;
    result.anyFalseClaim += std::ssize(arm.causes) > named || falseThreshold || falseCure ? 1 : 0;
}

} // namespace

SimulationResult simulateRuns(SimulatedServer kind, int runs, std::uint64_t seed, SimulatedMethod method) {
    const std::array studies{
        Study{.starts = 1, .widths = {1, 2, 4}, .prompts = {{.text = "a"}}, .arms = {{.url = "localhost:1"}}},
        Study{.starts = 3,
              .widths = {1, 2, 4, 8},
              .prompts = {{.text = "a"}, {.text = "b"}},
              .arms = {{.command = {"serve"}}}}};
    const auto measure = method == SimulatedMethod::FixedPlan ? followPlan : investigateSimulated;
    std::array<std::size_t, 2> requests{};
    for (std::size_t index = 0; index < studies.size(); ++index)
        requests.at(index) =
            measure(studies.at(index), 1, [](std::size_t, int) { return SimulatedReply(); }).answers.size();

    Random random(seed);
    SimulationResult result{runs};
    for (int run = 0; run < runs; ++run) {
        const Behaviour behaviour = behaviourOf(kind, random, requests.at(run % 2));
        tally(analyse(measure(studies.at(run % 2), random.next(), behaviour)), rightCauseOf(kind), result);
    }
    return result;
}

} // namespace neartie::test
