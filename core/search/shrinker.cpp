#include "search/shrinker.h"

#include "model/parts.h"
#include "search/steps.h"

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// Six differences in six put the rate above 60%, and five against none are well beyond chance.
constexpr std::size_t FewestFreshAttempts = 6;
constexpr std::size_t AttemptsBelow = 5;
constexpr std::size_t MostAttemptsAtAShape = 200;
/// A prompt's threshold is narrowed down to this share of its length.
constexpr double PrecisionOfPrompt = 0.03;
constexpr int LongestAnswerToReachAWidth = 256;
constexpr std::size_t MostExtraAttemptsToOverlap = 3;

const Prompt ShortestPrompt{.text = "Hi"};

/// The tokens that a request needs after its first difference. Copies need enough to be running together.
int tokensAfterDifference(int width) {
    return width == 1 ? 1 : std::max(8, width);
}

} // namespace

std::size_t attemptsToCatch(double rate, double chanceOfMissing) {
    const double attempts = rate >= 1 ? 1 : std::ceil(std::log(chanceOfMissing) / std::log1p(-rate));
    return static_cast<std::size_t>(std::clamp<double>(attempts, 1, MostAttemptsAtAShape));
}

std::optional<Shape> cheapestDifferingShape(Experimenter& experimenter, std::string_view factor) {
    // A token of a prompt takes about a tenth of the time that a generated one does.
    const auto workOf = [&](Shape shape) {
        const auto others =
            experimenter.study().prompts[shape.prompt].company.value_or(std::vector<Companion>()).size();
        return static_cast<double>(shape.width + others) *
               (experimenter.estimates().promptTokensOf(experimenter.promptOf(shape)) / 10.0 +
                experimenter.maxTokensOf(shape));
    };
    std::optional<Shape> cheapest;
    for (const Attempt& attempt : experimenter.control().attemptsUnder(factor))
        if (attempt.differs() && (!cheapest || workOf(attempt.shape) < workOf(*cheapest)))
            cheapest = attempt.shape;
    return cheapest;
}

BlockPart partNeeded(Experimenter& experimenter, std::string_view factor, Shape shape) {
    const Recording& recording = experimenter.recording();
    std::map<std::string, std::set<RoundId>> roundsByStep;
    const Attempts attempts = attemptsAt(experimenter.control().attemptsUnder(factor), shape);
    for (const Attempt& attempt : attempts)
        for (const Pair& pair : attempt.differing)
            if (recording.answers[pair.b].variant.empty())
                roundsByStep[recording.roundOf(pair.b).step].insert(recording.answers[pair.b].round);
    if (roundsByStep.empty())
        return {.beginsAtVariants = std::ranges::any_of(attempts, &Attempt::differs)};
    // Copies that are released at once differ or not by the luck of their arrival, so staggered ones are always kept.
    if (roundsByStep.contains(step::Staggered))
        return {};
    return {std::ranges::max_element(roundsByStep, {}, [](const auto& each) { return each.second.size(); })->first};
}

Shrinker::Shrinker(Experimenter& experimenter, std::string factor)
    : m_experimenter(experimenter), m_factor(std::move(factor)),
      m_first(cheapestDifferingShape(experimenter, m_factor).value()), m_smallest(m_first),
      m_rate(shareThatDiffers(attemptsOfAnyPurpose(m_first)).value().value_or(1)),
      m_part(partNeeded(experimenter, m_factor, m_first)) {}

Experiment Shrinker::experimentAt(Purpose purpose, Shape shape) const {
    return {.purpose = purpose,
            .shape = shape,
            .probes = {std::string(probeThatShows(m_factor))},
            .part = m_part,
            .mayBeRefused = true};
}

Attempts Shrinker::attemptsOfAnyPurpose(Shape shape) const {
    return attemptsAt(m_experimenter.control().attemptsUnder(m_factor), shape);
}

Shape Shrinker::withAnswers(Shape shape, int maxTokens) const {
    const Prompt prompt = m_experimenter.promptOf(shape);
    return {m_experimenter.withLength(prompt, {maxTokens, true, prompt.length && prompt.length->plain}), shape.width};
}

Shape Shrinker::withContent(Prompt content) const {
    const Prompt smallest = m_experimenter.promptOf(m_smallest);
    content.company = smallest.company;
    return {m_experimenter.withLength(
                content, {m_experimenter.maxTokensOf(m_smallest), true, smallest.length && smallest.length->plain}),
            m_smallest.width};
}

int Shrinker::promptTokensOf(Shape shape) const {
    return m_experimenter.estimates().promptTokensOf(m_experimenter.promptOf(shape));
}

bool Shrinker::agreedWithoutOverlap(Shape shape) const {
    const Attempts attempts = attemptsOfAnyPurpose(shape);
    return shape.width > 1 && !attempts.empty() &&
           std::ranges::all_of(attempts,
                               [](const Attempt& each) { return !each.differs() && each.widthReached == 1; }) &&
           std::ranges::any_of(attemptsOfAnyPurpose(m_first),
                               [](const Attempt& each) { return each.widthReached > 1; });
}

Shrinker::Seen Shrinker::tryShape(Shape& shape) {
    constexpr double ChanceOfMissing = 0.1;
    const std::size_t wanted = attemptsToCatch(m_rate, ChanceOfMissing);
    const Experiment experiment = experimentAt(Purpose::Shrink, shape);
    if (shareThatDiffers(attemptsOfAnyPurpose(shape)).count == 0)
        m_experimenter.gather(experiment, wanted, Experimenter::Until::Difference);
    for (std::size_t extra = 1; extra <= MostExtraAttemptsToOverlap && agreedWithoutOverlap(shape); ++extra)
        m_experimenter.gather(experiment, wanted + extra, Experimenter::Until::Difference);
    const Attempts attempts = attemptsOfAnyPurpose(shape);
    if (shareThatDiffers(attempts).count > 0) {
        m_smallest = shape;
        return Seen::Differs;
    }
    if (attempts.size() < wanted)
        return Seen::Unknown;
    // The first copies may have ended before the last began. Then the width was not really tried.
    const auto fellShort = [&](const Attempt& each) { return each.widthReached < shape.width; };
    const int maxTokens = m_experimenter.maxTokensOf(shape);
    const Shape longer =
        std::ranges::all_of(attempts, fellShort) && attempts.front().widthReached > 1 &&
                maxTokens * 2 <= std::min(LongestAnswerToReachAWidth, m_experimenter.limits().answerTokens)
            ? withAnswers(shape, maxTokens * 2)
            : shape;
    return longer == shape ? Seen::Same : tryShape(shape = longer);
}

void Shrinker::shortenAnswers() {
    std::optional<std::size_t> first;
    for (const Attempt& attempt : attemptsOfAnyPurpose(m_smallest))
        if (attempt.firstPosition)
            first = std::min(first.value_or(*attempt.firstPosition), *attempt.firstPosition);
    const int current = m_experimenter.maxTokensOf(m_smallest);
    for (int tokens = static_cast<int>(first.value_or(current / 4)) + tokensAfterDifference(m_smallest.width);
         tokens < current; tokens *= 2)
        if (Shape shape = withAnswers(m_smallest, tokens); tryShape(shape) != Seen::Same)
            return;
}

void Shrinker::tryMinimumSizes() {
    const bool hasLength = m_experimenter.study().answers().isGenerated;
    if (hasLength)
        shortenAnswers();
    if (Shape pair{m_smallest.prompt, 2};
        m_smallest.width > 2 && !m_experimenter.promptOf(pair).company && tryShape(pair) == Seen::Same)
        m_tooNarrow = pair;
    if (!hasLength)
        return;
    shortenAnswers();
    if (Shape brief = withContent(ShortestPrompt); brief != m_smallest && tryShape(brief) == Seen::Same)
        m_tooShort = brief;
}

void Shrinker::bisectWidth() {
    while (m_tooNarrow && m_smallest.width - m_tooNarrow->width > 1) {
        Shape middle{m_smallest.prompt, (m_tooNarrow->width + m_smallest.width) / 2};
        const Seen seen = tryShape(middle);
        if (seen == Seen::Unknown)
            return;
        if (seen == Seen::Same)
            m_tooNarrow = middle;
    }
}

void Shrinker::bisectPrompt() {
    if (!m_tooShort)
        return;
    // If generated words of the same length stay the same, it is what the prompt says that matters, and not its length.
    const auto generated = [&](int tokens) { return withContent(m_experimenter.estimates().generatedPrompt(tokens)); };
    const int length = promptTokensOf(m_smallest);
    if (Shape asLong = generated(length + static_cast<int>(length * PrecisionOfPrompt) + 1);
        !isGeneratedPrompt(m_experimenter.promptOf(m_smallest)) && tryShape(asLong) != Seen::Differs) {
        m_tooShort.reset();
        return;
    }
    while (true) {
        const int low = promptTokensOf(*m_tooShort);
        const int high = promptTokensOf(m_smallest);
        if (high - low <= std::max(high * PrecisionOfPrompt, 2.0))
            return;
        const Shape before = m_smallest;
        Shape middle = generated((low + high) / 2);
        const Seen seen = tryShape(middle);
        // Generated words cannot hit every length.
        if (const int tokens = promptTokensOf(middle); seen == Seen::Unknown || tokens <= low || tokens >= high) {
            m_smallest = before;
            return;
        }
        if (seen == Seen::Same)
            m_tooShort = middle;
    }
}

void Shrinker::bisect() {
    bisectWidth();
    // Without logprobs, whether a prompt forks is luck, and no length parts those that do from those that do not.
    if (m_experimenter.hasLogprobs())
        bisectPrompt();
    else
        m_tooShort.reset();
}

void Shrinker::confirm() {
    constexpr double DifferencesHopedFor = 3;
    const std::size_t wanted =
        std::clamp(static_cast<std::size_t>(DifferencesHopedFor / m_rate), FewestFreshAttempts, MostAttemptsAtAShape);
    const auto gather = [&](Purpose purpose, Shape shape, std::size_t attempts) {
        return shareThatDiffers(
            m_experimenter.gather(experimentAt(purpose, shape), attempts, Experimenter::Until::Enough));
    };
    // The one difference that made a shape the smallest may have been luck.
    if (gather(Purpose::Case, m_smallest, wanted).count == 0) {
        gather(Purpose::Case, m_first, wanted);
        return;
    }
    if (m_tooNarrow)
        gather(Purpose::Below,
               {withAnswers(m_smallest, m_experimenter.maxTokensOf(*m_tooNarrow)).prompt, m_tooNarrow->width},
               AttemptsBelow);
    if (m_tooShort)
        gather(Purpose::Below, {m_tooShort->prompt, m_smallest.width}, AttemptsBelow);
}

void shrinkCauses(Experimenter& experimenter, bool ablate) {
    const bool hasFlags = ablate && !partsOf(experimenter.study().arms.front()).empty();
    const std::vector<std::string> causes = experimenter.control().causes;
    const double share = experimenter.meter().share();
    for (std::size_t index = 0; index < causes.size(); ++index) {
        const std::string& cause = causes[index];
        const auto allowUpTo = [&](double partOfCause) {
            experimenter.meter().allow(share * (static_cast<double>(index) + partOfCause) /
                                       static_cast<double>(causes.size()));
        };
        experimenter.meter().advance(index, causes.size());
        const std::vector<MinimalCase>& cases = experimenter.found().cases;
        const auto known = std::ranges::find(cases, cause, &MinimalCase::cause);
        const bool done = known != cases.end() && known->reproduced.of >= FewestFreshAttempts;
        const bool hasNeeds = known != cases.end() && known->needs;
        if (!experimenter.control().canBeShrunk(cause) || !cheapestDifferingShape(experimenter, cause))
            continue;
        allowUpTo(0.5);
        if (ablate && !done)
            ablateRequests(experimenter, cause);
        if (!done && !actsOncePerStart(cause)) {
            Shrinker shrinker(experimenter, cause);
            // A case that was not confirmed is no case, so the search leaves time for that.
            allowUpTo(hasFlags ? 0.55 : 0.65);
            shrinker.tryMinimumSizes();
            shrinker.bisect();
            allowUpTo(1);
            shrinker.confirm();
        }
        allowUpTo(1);
        if (hasFlags && !hasNeeds)
            ablateFlags(experimenter, cause);
    }
}

} // namespace neartie
