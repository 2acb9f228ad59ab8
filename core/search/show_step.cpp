#include "search/shrinker.h"
#include "search/steps.h"

#include <algorithm>

namespace neartie {
namespace {

/// Most answers whose bits differ fork within so many tokens, if they fork at all.
constexpr int TokensToFork = 64;
/// An attempt has about two rounds.
constexpr int AnswersForRate = 32;
constexpr std::size_t MostAttemptsForRate = 8;
/// The rest of the step's time is for measuring the rate.
constexpr double ShareForSearching = 0.55;

/// The user's prompts first, as they were given. But a fault that needs a long prompt or answer would not act on those.
std::vector<std::function<PromptId()>> promptsToTry(Experimenter& experimenter, Shape differing) {
    std::vector<std::function<PromptId()>> prompts;
    const int tokens = experimenter.maxTokensOf(differing);
    const auto add = [&](Prompt content, AnswerLength length) {
        prompts.emplace_back(
            [&experimenter, content = std::move(content), length] { return experimenter.withLength(content, length); });
    };
    if (isGeneratedPrompt(experimenter.promptOf(differing)) || experimenter.promptOf(differing).company ||
        tokens > TokensToFork) {
        add(experimenter.promptOf(differing),
            {std::max(std::min(tokens + TokensToFork, experimenter.limits().answerTokens), tokens), true});
        return prompts;
    }
    for (const PromptId id : experimenter.study().givenPrompts())
        prompts.emplace_back([id] { return id; });
    if (experimenter.study().answers().isGenerated)
        for (const Prompt& prompt : defaultPrompts())
            if (std::ranges::count(experimenter.study().prompts, prompt) == 0)
                add(prompt, {std::min(TokensToFork, experimenter.limits().answerTokens)});
    return prompts;
}

} // namespace

void showChangedText(Experimenter& experimenter) {
    const auto changed = [&] { return experimenter.found().text && experimenter.found().text->answers.count > 0; };
    const auto experimentOf = [](Purpose purpose, std::string_view factor, Shape shape) {
        return Experiment{.purpose = purpose,
                          .shape = shape,
                          .probes = {std::string(probeThatShows(factor))},
                          .part = {step::WarmRead},
                          .mayBeRefused = true};
    };
    // The rate of the user's own requests leads the verdict, and needs no other beside it.
    if (const std::optional<AsSent>& sent = experimenter.findings().asSent; sent && sent->byText())
        return;
    // Each try at a factor that acts once in a start would take a start.
    const std::vector<std::string> factors = experimenter.found().toCure;
    const auto factor = std::ranges::find_if_not(factors, actsOncePerStart);
    const std::optional<Shape> differing =
        factor == factors.end() ? std::nullopt : cheapestDifferingShape(experimenter, *factor);
    if (!differing)
        return;

    StepMeter& meter = experimenter.meter();
    const double share = meter.share();
    meter.allow(share * ShareForSearching);
    for (const std::function<PromptId()>& prompt : promptsToTry(experimenter, *differing))
        if (changed() || experimenter.repeat(experimentOf(Purpose::FindText, *factor, {prompt(), differing->width}),
                                             1) == Sent::OverBudget)
            break;
    meter.allow(share);
    meter.advance(1, 2);
    if (!changed())
        return;
    const TextChanges best = experimenter.found().text.value();
    if (!actsOncePerStart(best.factor))
        experimenter.gather(experimentOf(Purpose::TextRate, best.factor, best.shape),
                            std::clamp<std::size_t>(AnswersForRate / (2 * best.shape.width), 1, MostAttemptsForRate),
                            Experimenter::Until::Enough);
}

} // namespace neartie
