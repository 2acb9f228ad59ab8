#include "base/text.h"
#include "model/filler.h"
#include "model/workload.h"
#include "search/reachable_limits.h"
#include "search/settle.h"
#include "search/steps.h"
#include "search/workload_step.h"

#include <algorithm>
#include <array>
#include <utility>

namespace neartie {
namespace {

// While nothing differs, this step may take all the time. Afterwards it must leave some for the others. These are the
// shares of the budget by which it then stops settling what it has seen, and stops looking for more.
constexpr double ShareForSuspects = 0.5;
constexpr double ShareForLookingFurther = 0.3;

// One stop on the way to the limits, so that a server that is too slow to reach them is still tried beyond the base.
constexpr int MiddleWidth = 16;
constexpr int MiddlePrompt = 1024;
/// A prompt no longer than this is no longer than those that have been sent.
constexpr int ShortPrompt = 64;

/// What a client gets if it sets no limit. Speculation and some samplers act only after dozens of tokens.
constexpr int OrdinaryAnswer = 160;
/// The workload is sent four times or so, and the probes need time too.
constexpr double ShareForFirstPass = 0.15;
/// So many of the user's prompts get every probe before the limits are tried. The others were sent as they are.
constexpr std::size_t PromptsProbedFirst = 4;

class Finder {
public:
    explicit Finder(Experimenter& experimenter)
        : m_experimenter(experimenter), m_resumed(!experimenter.recording().rounds.empty()) {}

    void run(bool& triedTheBasics) {
        if (hasWorkload(m_experimenter.study()))
            m_triedTheBasics = sendWorkloadAsItIs(m_experimenter, Purpose::Find, ControlArm, ShareForFirstPass);
        // If the server gives no answer at all, the failures are the result.
        if (!m_experimenter.controlAnswers()) {
            triedTheBasics = true;
            return;
        }
        trySeedAlone();
        m_base = m_experimenter.baseShape();
        m_limits = reachableLimitsOf(m_experimenter);
        // The cheap and the likely come first.
        constexpr std::array parts{&Finder::tryEveryProbe,
                                   &Finder::explainWorkload,
                                   &Finder::tryOrdinaryAnswer,
                                   &Finder::tryFirstGivenPrompts,
                                   &Finder::tryPastAGateway,
                                   &Finder::tryAnotherStart,
                                   &Finder::tryWiderRounds,
                                   &Finder::tryLongAnswers,
                                   &Finder::tryLongPrompts,
                                   &Finder::tryUnusualNeighbours,
                                   &Finder::tryGivenPromptsInWideRounds,
                                   &Finder::tryIdlePause,
                                   &Finder::tryAllLimitsAtOnce,
                                   &Finder::tryOtherGivenPrompts,
                                   &Finder::tryManyRequests,
                                   &Finder::tryManySolos};
        for (std::size_t done = 0; done < parts.size(); ++done) {
            m_experimenter.meter().advance(done, parts.size());
            const bool looksFurther =
                std::cmp_greater(done, std::ranges::find(parts, &Finder::tryOrdinaryAnswer) - parts.begin());
            allowIfThereIsACause(looksFurther ? ShareForLookingFurther : ShareForSuspects);
            (this->*parts.at(done))();
            if (parts.at(done) == &Finder::tryPastAGateway)
                triedTheBasics = m_triedTheBasics;
            allowIfThereIsACause(ShareForSuspects);
            settleSuspects(m_experimenter);
        }
    }

private:
    const ArmFindings& control() const { return m_experimenter.control(); }
    using Size = Probe::Size;
    std::vector<std::string> probesAt(const std::set<Size>& sizes) const {
        return neartie::probesAt(m_experimenter.study(), sizes);
    }
    Sent sendLargeRound(Shape shape) {
        return sendOnceIfAffordable(oneLargeRound(m_experimenter.study(), Purpose::Find, shape));
    }
    bool hasLengths() const { return m_experimenter.study().answers().isGenerated; }
    bool nothingDiffers() const { return control().verdict != Verdict::Differs; }

    /// Wide rounds of copies are how the limits are tried. They can add nothing once width or solo answers differ.
    bool isWorthGoingFurther() const {
        return !control().differsUnder(probe::Width) && !control().differsUnder(probe::Repeat);
    }

    void allowIfThereIsACause(double share) { m_experimenter.meter().allow(control().causes.empty() ? 1 : share); }

    /// Nothing more is spent on a factor that is confirmed.
    Experiment experimentAt(Shape shape, std::vector<std::string> probes) const {
        std::erase_if(probes, [&](const std::string& probe) {
            return probe != probe::Repeat && isConfirmedCause(control(), probe);
        });
        return {.purpose = Purpose::Find, .shape = shape, .probes = std::move(probes)};
    }

    /// The same, at a size that the user did not ask for.
    Experiment largerExperimentAt(Shape shape, std::vector<std::string> probes, std::string lastStep = {}) const {
        Experiment experiment = experimentAt(shape, std::move(probes));
        experiment.part.lastStep = std::move(lastStep);
        experiment.mayBeRefused = true;
        return experiment;
    }

    Sent sendOnceIfAffordable(const Experiment& experiment) {
        const Recording& recording = m_experimenter.recording();
        if (wasRefusedBefore(recording, experiment))
            return Sent::Refused;
        const bool sent =
            experiment.probes.empty() || repetitionsSentOf(recording, experiment, experiment.probes.front()) > 0;
        return sent || m_experimenter.affords(experiment) ? m_experimenter.repeat(experiment, 1) : Sent::OverBudget;
    }

    void tryBasic(const Experiment& experiment, int repetitions) {
        m_triedTheBasics = m_experimenter.repeat(experiment, repetitions) != Sent::OverBudget && m_triedTheBasics;
    }

    /// The verdict says whether a seed repeats alone, however little time there is.
    void trySeedAlone() {
        const Study& study = m_experimenter.study();
        for (const PromptId id : study.givenPrompts())
            if (study.isSeededRequest(study.arms.front(), id))
                return tryBasic(experimentAt({id, 1}, {probe::Repeat}), 1);
    }

    void tryEveryProbe() {
        const Experiment experiment = experimentAt(m_base, m_experimenter.everyProbe());
        // The server may have changed since the earlier run, so a pass cannot rest on that alone.
        if (m_resumed && nothingDiffers())
            m_triedTheBasics = m_experimenter.send(experiment) == Sent::Done && m_triedTheBasics;
        tryBasic(experiment, 2);
    }

    /// A request that changed gets each probe that could have changed it: by itself, and then with the requests that
    /// were before it and beside it. This holds also for a factor that is a cause already, since that may not be the
    /// user's.
    void explainWorkload() {
        for (const PromptId id : promptsThatChanged(m_experimenter)) {
            Experiment own{
                Purpose::Find, {id, m_base.width}, probesAt({Size::GivenPrompts}), ControlArm, {step::WarmRead}};
            own.probes.emplace_back(probe::Repeat);
            m_experimenter.repeat(own, 1);
            if (const std::optional<PromptId> accompanied = withCompanyOfChange(m_experimenter, id);
                accompanied && !changesAfterItsCalls(*accompanied))
                tryWithCompany(*accompanied);
            settleSuspects(m_experimenter);
            if (!control().causes.empty())
                return;
        }
    }

    /// Calls are tried without the earlier requests first, since they then cannot be taken for the cache.
    bool changesAfterItsCalls(PromptId id) {
        Prompt prompt = m_experimenter.study().prompts[id];
        std::erase_if(prompt.company.value(), [](const Companion& each) { return each.prompt.has_value(); });
        if (prompt.company.value().empty())
            return false;
        sendOnceIfAffordable(
            {.shape = {m_experimenter.madeFrom(id, prompt), 1}, .probes = {probe::History}, .mayBeRefused = true});
        return control().differsUnder(probe::History);
    }

    void tryWithCompany(PromptId id) {
        const Prompt prompt = m_experimenter.study().prompts[id];
        const int width = widthWithCompany(prompt);
        sendOnceIfAffordable({.shape = {id, width},
                              .probes = width > 1 ? std::vector<std::string>{probe::Neighbours}
                                                  : std::vector<std::string>{probe::Cache, probe::History},
                              .mayBeRefused = true});
    }

    /// Twice with logprobs and twice plain, and then a plain batch: a fault may spare Neartie's own form of the
    /// request.
    void tryOrdinaryAnswer() {
        if (!hasLengths())
            return;
        const Prompt first = m_experimenter.study().prompts.front();
        const int tokens = std::min(OrdinaryAnswer, m_limits.answerTokens);
        const Shape alone{m_experimenter.withLength(first, {tokens}), 1};
        tryBasic(experimentAt(alone, {probe::Sampler}), 2);
        if (control().differsUnder(probe::Sampler) || control().differsUnder(probe::WarmUp) ||
            control().probe(probe::Speculation) != nullptr)
            m_experimenter.repeat(experimentAt(alone, {probe::Repeat}), 1);
        if (!nothingDiffers() || m_base.width == 1)
            return;
        tryBasic(
            largerExperimentAt({m_experimenter.withLength(first, {.maxTokens = tokens, .plain = true}), m_base.width},
                               {probe::Width}, step::AtOnce),
            1);
    }

    void tryPastAGateway() {
        if (nothingDiffers())
            tryBasic(experimentAt(m_base, {probe::Limit}), 1);
    }

    void tryFirstGivenPrompts() { tryGivenPrompts(0, PromptsProbedFirst); }
    void tryOtherGivenPrompts() { tryGivenPrompts(PromptsProbedFirst, SIZE_MAX); }

    /// At their own length, since a sampler may change only a late token.
    void tryGivenPrompts(std::size_t from, std::size_t to) {
        constexpr int PlainRequests = 3;
        const std::vector<PromptId> given = m_experimenter.study().givenPrompts();
        for (std::size_t index = from; index < std::min(to, given.size()); ++index) {
            const PromptId id = given[index];
            const Prompt prompt = m_experimenter.study().prompts[id];
            // Only forks can show in these, and a wider round has more chances to fork.
            const bool onlyText = prompt.isSentAsItIs() || !m_experimenter.hasLogprobs();
            const Shape shape{id, onlyText ? m_base.width : std::min(m_base.width, 2)};
            Experiment experiment =
                experimentAt(shape, probesAt({Size::GivenPrompts, id == 0 ? Size::FirstGivenPrompt : Size::GivenPrompts,
                                              onlyText ? Size::GivenPromptsByText : Size::GivenPrompts}));
            // The cache's rounds with other images come after the warm reads.
            experiment.part.lastStep = contains(prompt.messages, "image") ? "" : step::WarmRead;
            tryBasic(experiment, onlyText ? 2 : 1);
            tryBasic(experimentAt(shape, {probe::Sampler}), PlainRequests);
            if (!m_triedTheBasics)
                return;
            // Among many prompts, a difference is settled before the time goes to the rest.
            settleSuspects(m_experimenter);
            allowIfThereIsACause(ShareForLookingFurther);
            if (from > 0 && m_limits.width > 2 && isWorthGoingFurther())
                sendLargeRound({id, std::min(m_limits.width, MiddleWidth)});
        }
    }

    /// A kernel may be chosen anew at each start, so width is tried in more than one.
    void tryAnotherStart() {
        std::set<StartId> starts;
        for (const Attempt& attempt : control().attemptsUnder(probe::Width))
            starts.insert(attempt.start);
        if (m_experimenter.study().arms.front().launched() && starts.size() < 2 &&
            control().attemptsUnder(probe::Restart).empty())
            m_experimenter.send(experimentAt(m_base, {probe::Restart, probe::Width, probe::Repeat}));
    }

    void tryWiderRounds() {
        const int middle = std::min(MiddleWidth, m_limits.width);
        if (middle > m_base.width && isWorthGoingFurther())
            sendOnceIfAffordable(largerExperimentAt({m_base.prompt, middle}, probesAt({Size::WideRounds})));
        // The round at every limit is staggered, so a release at once is tried here.
        if (m_limits.width > middle && isWorthGoingFurther())
            sendOnceIfAffordable(
                largerExperimentAt({m_base.prompt, m_limits.width}, probesAt({Size::AllLimits}), step::AtOnce));
    }

    /// Each limit is first reached with the other sizes small, because the round that has them all may not fit the
    /// budget.
    void tryLongAnswers() {
        for (int tokens = m_limits.answerTokens;
             hasLengths() && tokens > m_experimenter.maxTokensOf(m_base) && isWorthGoingFurther(); tokens /= 2)
            if (sendLargeRound(generatedShape(m_experimenter, 0, tokens, std::min(m_base.width, 2))) == Sent::Done)
                return;
    }

    /// A short request beside one with a schema, and beside the longest prompt. Either may put the whole batch on
    /// another path.
    void tryUnusualNeighbours() {
        constexpr const char* Schema =
            R"({"response_format":{"type":"json_schema","json_schema":{"name":"story","schema":{"type":"object",)"
            R"("properties":{"story":{"type":"string"}},"required":["story"],"additionalProperties":false}}}})";
        if (!hasLengths() || m_base.width == 1 || !isWorthGoingFurther() || control().differsUnder(probe::Neighbours))
            return;
        const int tokens = m_experimenter.maxTokensOf(m_base);
        std::vector<PromptId> others{
            m_experimenter.withLength({.text = "Write a long story, as JSON.", .extra = Schema}, {2 * tokens})};
        if (m_longPrompt)
            others.push_back(m_experimenter.withLength(*m_longPrompt, {2 * tokens, true}));
        for (const PromptId other : others) {
            Prompt prompt = m_experimenter.promptOf(m_base);
            prompt.company = {{.number = INT32_MIN, .prompt = other, .at = 0.0}};
            tryWithCompany(m_experimenter.madeFrom(m_base.prompt, prompt));
        }
    }

    /// Shortens the prompt until the server takes it. False if this one was not reached.
    bool reachPromptOf(int tokens) {
        for (int asked = tokens; asked > m_longestPrompt && asked > ShortPrompt && isWorthGoingFurther();
             asked = asked * 3 / 4) {
            const int answerTokens = m_experimenter.maxTokensOf(m_base);
            const Shape shape =
                longPromptTriedBefore(asked, answerTokens)
                    .value_or(generatedShape(m_experimenter, asked, answerTokens, std::min(m_base.width, 2)));
            const Sent sent =
                sendOnceIfAffordable(largerExperimentAt(shape, probesAt({Size::LongPrompts}), step::WarmRead));
            if (sent == Sent::Done) {
                m_longestPrompt = m_experimenter.estimates().promptTokensOf(m_experimenter.promptOf(shape));
                m_longPrompt = m_experimenter.promptOf(shape);
                return asked == tokens;
            }
            // Where the server has drawn a line, a long answer must fit below it too.
            if (sent == Sent::Refused)
                m_limits.context = std::min(m_limits.context, asked * 3 / 4);
        }
        return false;
    }

    /// The words that make a length change as the server's counts come in. After a resumption, a prompt that was
    /// meant to have this length is taken up again.
    std::optional<Shape> longPromptTriedBefore(int tokens, int answerTokens) const {
        const Study& study = m_experimenter.study();
        const int shortest = tokens > m_limits.promptTokens ? m_limits.promptTokens : tokens * 9 / 10;
        for (const PromptId id : study.promptIds()) {
            const Prompt& prompt = study.prompts[id];
            const int length = m_experimenter.estimates().promptTokensOf(prompt);
            if (isGeneratedPrompt(prompt) && prompt.length->maxTokens == answerTokens && length >= shortest &&
                length <= tokens * 1.1)
                return Shape{id, std::min(m_base.width, 2)};
        }
        return std::nullopt;
    }

    /// Generated words hit a length only roughly, so they aim a little past the limit. If they fall short all the same,
    /// the server's count of them makes the next try better.
    void tryLongPrompts() {
        constexpr int LeastExcess = 8;
        const int longest = std::min(m_limits.promptTokens + std::max(m_limits.promptTokens / 40, LeastExcess),
                                     m_limits.context - m_experimenter.maxTokensOf(m_base));
        if (!hasLengths() || (longest / 4 > ShortPrompt && !reachPromptOf(std::min(MiddlePrompt, longest / 4))))
            return;
        if (reachPromptOf(longest) && m_longestPrompt < std::min(m_limits.promptTokens, longest))
            reachPromptOf(longest);
    }

    void tryIdlePause() {
        if (nothingDiffers())
            sendOnceIfAffordable(largerExperimentAt({m_base.prompt, 1}, {probe::Idle, probe::Repeat}));
    }

    /// One round at every limit finds a fault that needs several of them together. If the server is too slow or too
    /// small for that, the widest round at least gets answers that are long enough for its copies to overlap.
    void tryAllLimitsAtOnce() {
        if (!hasLengths() || !isWorthGoingFurther())
            return;
        const int answerTokens = m_limits.answerTokens;
        const Shape corner =
            m_longPrompt && m_longestPrompt + answerTokens <= m_limits.context
                ? Shape{m_experimenter.withLength(*m_longPrompt, {answerTokens, true}), m_limits.width}
                : generatedShape(m_experimenter, std::min(m_longestPrompt, m_limits.context - answerTokens),
                                 answerTokens, m_limits.width);
        if (sendLargeRound(corner) == Sent::Done)
            return;
        for (int width = m_limits.width; width > MiddleWidth && isWorthGoingFurther(); width /= 2)
            if (sendLargeRound(generatedShape(m_experimenter, 0, std::min(width, answerTokens), width)) == Sent::Done)
                break;
    }

    /// A fault may need both a wide batch and what a prompt says.
    void tryGivenPromptsInWideRounds() {
        for (const PromptId id : m_experimenter.study().givenPrompts())
            if (m_limits.width > 2 && isWorthGoingFurther() &&
                std::cmp_less(static_cast<int>(id), PromptsProbedFirst) &&
                sendLargeRound({id, m_limits.width}) != Sent::Done && m_limits.width > MiddleWidth)
                sendLargeRound({id, MiddleWidth});
    }

    /// For a fault that strikes rarely. Without logprobs the built-in prompts take turns, since few prompts fork.
    void tryManyRequests() {
        const std::vector<Prompt> others =
            m_experimenter.hasLogprobs() || !hasLengths() ? std::vector<Prompt>() : defaultPrompts();
        std::size_t before = 0;
        for (std::size_t turn = 0; nothingDiffers(); ++turn) {
            const std::size_t compared = m_experimenter.found().answersCompared;
            if (std::cmp_greater_equal(compared, m_limits.requests) || std::exchange(before, compared) == compared)
                return;
            Shape shape = m_base;
            if (!others.empty())
                shape.prompt =
                    m_experimenter.withLength(others[turn % others.size()], {m_experimenter.maxTokensOf(m_base), true});
            Experiment experiment = experimentAt(shape, probesAt({Size::ManyRequests}));
            experiment.part.lastStep = step::WarmRead;
            m_experimenter.send(experiment);
        }
    }

    /// A difference that no factor explains may be a rare fault that strikes any request. Then it strikes a solo answer
    /// sooner or later.
    void tryManySolos() {
        if (!nothingDiffers() && control().causes.empty() && !control().differsUnder(probe::Repeat))
            m_experimenter.gather(experimentAt({m_base.prompt, 1}, {probe::Repeat}), m_limits.requests,
                                  Experimenter::Until::Difference);
    }

    Experimenter& m_experimenter;
    ReachableLimits m_limits;
    bool m_resumed;
    Shape m_base;
    std::optional<Prompt> m_longPrompt; ///< The longest that the server took.
    int m_longestPrompt = 0;
    bool m_triedTheBasics = true;
};

} // namespace

void findCauses(Experimenter& experimenter, bool& triedTheBasics) {
    Finder(experimenter).run(triedTheBasics);
}

} // namespace neartie
