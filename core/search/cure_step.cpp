#include "analysis/remedies.h"
#include "analysis/trials.h"
#include "engines/engine.h"
#include "model/variations.h"
#include "model/workload.h"
#include "runner/run_context.h"
#include "search/map_run.h"
#include "search/reachable_limits.h"
#include "search/shrinker.h"
#include "search/steps.h"
#include "search/switch_sets.h"
#include "search/workload_step.h"

#include <algorithm>

namespace neartie {
namespace {

constexpr std::size_t MostTrials = 64;
/// A first look may miss a difference this often. The confirmation then finds it.
constexpr double ChanceOfMissingAtFirst = 0.2;
/// Once so much of the step's time is gone, the best set so far is confirmed before any other is tried.
constexpr double ShareBeforeConfirming = 0.5;
/// Of the time that is left.
constexpr double ShareForLargerSizes = 0.2;
/// A rare fault could take any number. The trial then stays unconfirmed, and says so.
constexpr std::size_t MostAttemptsToConfirm = 1000;
constexpr std::size_t MostStartsToConfirm = 20;
/// The fewest rounds of each arm that can tell a difference in speed from noise.
constexpr int RoundsForSpeed = 4;
/// The map of kernels tells which switch to try first, which saves more than this.
constexpr double ShareForMap = 0.3;
/// A cure without its speed is of more use than none.
constexpr double ShareForSpeed = 0.3;

class Curer {
public:
    Curer(Experimenter& experimenter, const std::vector<std::string>& given, EngineRemedies remedies)
        : m_experimenter(experimenter), m_remedies(remedies), m_base(experimenter.baseShape()) {
        for (const std::string& each : given)
            m_sets.addGiven(each);
    }

    void run() {
        if (mapWouldHelp())
            m_experimenter.mapKernels(ShareForMap);
        // A trial's speed is set against the control's for the same requests.
        if (const Experiment timed{Purpose::Find, m_base, {probe::Width}};
            m_experimenter.affords(timed, ShareForSpeed / RoundsForSpeed))
            m_experimenter.repeat(timed, RoundsForSpeed);
        while (m_tried.size() < MostTrials &&
               m_experimenter.affords({Purpose::Screen, m_base, {probe::Width, probe::Repeat}}) && takeNextStep())
            m_experimenter.meter().advance(m_tried.size() + m_confirmationsTried.size(),
                                           std::max(m_sets.candidates(), m_tried.size()) + 4);
        m_experimenter.endStart();
    }

private:
    const ArmFindings& control() const { return m_experimenter.control(); }

    /// Whether the engine has a remedy that takes its value from the map, against a factor that is to be cured.
    bool mapWouldHelp() const {
        const Engine* engine = findEngine(control().engine);
        const auto needsMap = [&](const Remedy& remedy) {
            return remedy.switchesFor({}).empty() &&
                   std::ranges::count(m_experimenter.found().toCure, remedy.factor) > 0;
        };
        return m_remedies == EngineRemedies::Try && !m_experimenter.recording().map &&
               obstacleToMapping(m_experimenter.recording()).empty() && std::ranges::any_of(engine->remedies, needsMap);
    }

    bool takeNextStep() {
        const std::vector<TriedSet> tried = triedSets();
        learnRemedies(tried);
        const std::optional<ArmId> best = bestUnconfirmed(false);
        const bool hurry = best && m_experimenter.meter().shareOfStepUsed() > ShareBeforeConfirming;
        if (const auto likely = m_sets.nextLikely(tried, m_experimenter.found().toCure); likely && !hurry)
            screen(*likely);
        else if (best)
            confirm(*best);
        else if (const std::optional<ArmId> withBatch = bestUnconfirmed(true))
            confirm(*withBatch);
        else if (const std::optional<Switches> unlikely = m_sets.nextUnlikely(tried))
            screen(*unlikely);
        else
            return false;
        return true;
    }

    const Trial& trialOf(ArmId arm) const {
        return *std::ranges::find(m_experimenter.found().trials, arm, &Trial::arm);
    }

    std::vector<TriedSet> triedSets() const {
        std::vector<TriedSet> sets;
        sets.reserve(m_tried.size());
        for (const auto& [arm, switches] : m_tried)
            sets.push_back({switches, trialOf(arm)});
        return sets;
    }

    void learnRemedies(const std::vector<TriedSet>& tried) {
        std::vector<std::string> factors = m_experimenter.found().toCure;
        for (const TriedSet& each : tried)
            factors.insert(factors.end(), each.trial.remaining.begin(), each.trial.remaining.end());
        for (const MinimalCase& each :
             m_remedies == EngineRemedies::Try ? m_experimenter.found().cases : std::vector<MinimalCase>())
            for (const Part& part : each.needs.value_or(Needs()).parts)
                if (part.kind == Part::Kind::Flag)
                    m_sets.addRemedy(each.cause, {switchThatRemoves(part.name)});
        int width = m_base.width;
        for (const Attempt& attempt : control().attemptsUnder(probe::Width))
            width = std::max(width, attempt.differs() ? attempt.shape.width : 0);
        for (const std::string& factor : m_remedies == EngineRemedies::Try ? factors : std::vector<std::string>())
            for (const Switches& switches : remediesAgainst(factor, m_experimenter.recording(), width))
                m_sets.addRemedy(factor, switches);
    }

    /// The best trial, if it has yet to be confirmed.
    std::optional<ArmId> bestUnconfirmed(bool mustKeepBatch) const {
        const auto rank = [&](const Trial& trial) {
            return std::pair(rankOf(m_experimenter.study(), trial), !trial.confirmed);
        };
        const Trial* best = nullptr;
        for (const auto& tried : m_tried) {
            const Trial& trial = trialOf(tried.first);
            const bool givenUp = !trial.confirmed && m_confirmationsTried.contains(trial.arm);
            if (!trial.cures.empty() && !givenUp && !(mustKeepBatch && trial.serialises) &&
                (best == nullptr || rank(trial) < rank(*best)))
                best = &trial;
        }
        return best != nullptr && !best->confirmed ? std::optional(best->arm) : std::nullopt;
    }

    /// Sends the factor's target to a trial, until it differs or has had the attempts that `wanted` gives.
    void tryAgainst(const std::string& factor, ArmId arm, Purpose purpose,
                    const std::function<std::size_t(Share control)>& wanted) {
        const std::optional<CureTarget> target = cureTargetOf(factor, control(), m_experimenter.found());
        if (!target || m_experimenter.findings().arms[arm].differsUnder(factor))
            return;
        const std::size_t attempts =
            std::min(wanted(target->control), actsOncePerStart(factor) ? MostStartsToConfirm : MostAttemptsToConfirm);
        m_experimenter.gather({purpose,
                               target->shape,
                               {std::string(probeThatShows(factor))},
                               arm,
                               partNeeded(m_experimenter, factor, target->shape)},
                              attempts, Experimenter::Until::Difference);
    }

    void screen(const Switches& switches) {
        const ArmId arm = m_experimenter.addTrial(switches);
        m_tried.emplace_back(arm, switches);
        m_experimenter.onItsOwnStarts([&] {
            // These give the speed and show whether requests still overlap. A switch that makes copies agree often
            // fails beside other prompts, which the control could not show while copies differed.
            m_experimenter.repeat({Purpose::Screen, m_base, {probe::Width}, arm}, 1);
            if (control().differsUnder(probe::Width) && !m_experimenter.findings().arms[arm].differsUnder(probe::Width))
                m_experimenter.repeat({Purpose::Screen, m_base, {probe::Neighbours}, arm}, 1);
            for (const std::string& factor : std::vector(m_experimenter.found().toCure))
                tryAgainst(factor, arm, Purpose::Screen, [](Share seen) {
                    return attemptsToCatch(seen.value().value_or(1), ChanceOfMissingAtFirst);
                });
        });
    }

    /// The first start has every probe too: a switch may cure only the small case, or bring out another fault.
    void confirm(ArmId arm) {
        m_confirmationsTried.insert(arm);
        const std::vector<std::string> cures = trialOf(arm).cures;
        for (std::size_t start = 1; start <= StartsToConfirm && trialOf(arm).cures == cures; ++start) {
            m_experimenter.onItsOwnStarts([&] {
                std::vector<std::string> probes = m_experimenter.everyProbe();
                std::erase_if(probes, [&](const std::string& probe) {
                    return probe != probe::Repeat && m_experimenter.findings().arms[arm].differsUnder(probe);
                });
                m_experimenter.send({Purpose::Confirm, m_base,
                                     start == 1 ? probes : std::vector<std::string>{probe::Width, probe::Repeat}, arm});
                for (const std::string& factor : cures) {
                    if (const std::optional<Shape> shape = firstDifferingShape(factor, control());
                        shape && attemptsAt(m_experimenter.findings().arms[arm].attemptsUnder(factor), *shape).empty())
                        m_experimenter.send({Purpose::Confirm,
                                             *shape,
                                             {std::string(probeThatShows(factor))},
                                             arm,
                                             partNeeded(m_experimenter, factor, *shape)});
                    tryAgainst(factor, arm, Purpose::Confirm, [&](Share seen) {
                        return (attemptsToConfirm(seen) * start + StartsToConfirm - 1) / StartsToConfirm;
                    });
                }
                // The first look at the trial gave one such round.
                if (start == StartsToConfirm)
                    m_experimenter.repeat({Purpose::Confirm, m_base, {probe::Width}, arm}, RoundsForSpeed - 1);
                if (start == StartsToConfirm && trialOf(arm).curesAll())
                    tryAgainstSuspects(arm);
                // Requests that sample would differ under any switches.
                if (start == StartsToConfirm && trialOf(arm).curesAll() && control().differsUnder(probe::AsSent) &&
                    !control().hasRival(Reason::OnlySampledRequestVaries))
                    sendWorkloadAsItIs(m_experimenter, Purpose::Confirm, arm, ShareForLargerSizes);
                if (start == StartsToConfirm && trialOf(arm).cures == cures)
                    tryLargerSizes(arm);
            });
        }
    }

    /// A suspect is mostly a cause under another name, and differs too seldom to be ruled out as a cause is. But a cure
    /// for everything must not show it either.
    void tryAgainstSuspects(ArmId arm) {
        constexpr double ChanceOfMissing = 0.1;
        for (const std::string& suspect : std::vector(control().suspects))
            tryAgainst(suspect, arm, Purpose::Confirm,
                       [](Share seen) { return attemptsToCatch(seen.value().value_or(1), ChanceOfMissing); });
    }

    /// A switch may only move a fault to a larger size. So the trial gets the user's first prompt at its own length,
    /// and then the largest round towards the limits that takes only a little of the time left.
    void tryLargerSizes(ArmId arm) {
        std::vector<std::string> probes = probesAt(m_experimenter.study(), {Probe::Size::LongPrompts});
        std::erase_if(
            probes, [&](const std::string& probe) { return m_experimenter.findings().arms[arm].differsUnder(probe); });
        const int width = std::ranges::count(probes, probe::Width) > 0 ? m_base.width : 1;
        m_experimenter.send({Purpose::Confirm,
                             {m_experimenter.study().givenPrompts().front(), std::min(width, 2)},
                             probes,
                             arm,
                             {step::WarmRead}});
        if (!m_experimenter.study().answers().isGenerated || width == 1 || trialOf(arm).serialises)
            return;
        const ReachableLimits limits = reachableLimitsOf(m_experimenter);
        const int promptTokens = std::min(limits.promptTokens, limits.context - limits.answerTokens);
        for (int part = 1; limits.answerTokens / part > m_experimenter.maxTokensOf(m_base); part *= 2) {
            const Shape shape = generatedShape(m_experimenter, promptTokens / part, limits.answerTokens / part,
                                               std::max(limits.width / part, width));
            const Experiment round = oneLargeRound(m_experimenter.study(), Purpose::Confirm, shape, arm);
            if (m_experimenter.affords(round, ShareForLargerSizes) && m_experimenter.send(round) == Sent::Done)
                return;
        }
    }

    Experimenter& m_experimenter;
    EngineRemedies m_remedies;
    Shape m_base;
    SwitchSets m_sets;
    std::vector<std::pair<ArmId, Switches>> m_tried;
    std::set<ArmId> m_confirmationsTried;
};

} // namespace

void cureCauses(Experimenter& experimenter, const std::vector<std::string>& givenSwitches, EngineRemedies remedies) {
    Curer(experimenter, givenSwitches, remedies).run();
}

} // namespace neartie
