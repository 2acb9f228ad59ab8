#include "search/estimates.h"

#include "analysis/timings.h"
#include "model/filler.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace neartie {
namespace {

constexpr std::string_view EndOfGeneratedPrompt = "\nWrite a long story.";

const std::string& contentOf(const Prompt& prompt) {
    return prompt.messages.empty() ? prompt.text : prompt.messages;
}

} // namespace

Estimates::Estimates(const Recording& recording, const ArmFindings& control) {
    learnPromptLengths(recording);
    if (control.timings.tokensPerSecond)
        m_secondsPerToken = 1 / control.timings.tokensPerSecond->median;

    // In a short prompt the time to the first token is mostly latency, so the longest one sets the pace.
    int longest = 0;
    std::optional<StartId> lastStart;
    for (const Round& round : recording.rounds) {
        const Start& start = recording.starts[round.start];
        if (start.arm != ControlArm || round.answers.empty())
            continue;
        if (std::exchange(lastStart, round.start) != round.start)
            m_secondsToLaunch = static_cast<double>(round.beganAtMs - start.beganAtMs) / 1000;
        const Answer& answer = recording.answers[round.answers.front()];
        const int tokens = promptTokensOf(recording.study.prompts[round.prompt]);
        if (!round.isSolo() || !answer.whole() || tokens < longest)
            continue;
        longest = std::max(tokens, 1);
        const double decoding = static_cast<double>(answer.counts.generatedTokens.value_or(0)) * m_secondsPerToken;
        const double whole = static_cast<double>(answer.timing.ended - answer.timing.released) / 1e6;
        m_secondsPerPromptToken = std::max(whole - decoding, 0.0) / longest;
    }

    int widest = 1;
    const std::map<Shape, Spread> speeds = tokensPerSecondByShape(recording, ControlArm);
    for (const auto& [shape, speed] : speeds) {
        if (const auto alone = speeds.find({shape.prompt, 1}); alone != speeds.end() && shape.width > widest) {
            widest = shape.width;
            m_gainOfBatching = std::max(speed.median / alone->second.median, 1.0);
        }
    }
}

/// A line through the shortest and the longest prompt that were counted gives the tokens of the chat template, and the
/// tokens of a byte.
void Estimates::learnPromptLengths(const Recording& recording) {
    std::map<std::size_t, int> byBytes;
    for (const Round& round : recording.rounds) {
        const Prompt& prompt = recording.study.prompts[round.prompt];
        if (!round.isSolo() || round.answers.empty() || recording.starts[round.start].arm != ControlArm)
            continue;
        const std::int64_t counted = recording.answers[round.answers.front()].counts.promptTokens.value_or(0);
        if (counted <= 0 || counted > INT32_MAX)
            continue;
        m_counted[contentOf(prompt)] = static_cast<int>(counted);
        if (prompt.messages.empty())
            byBytes[prompt.text.size()] = static_cast<int>(counted);
    }
    if (byBytes.empty())
        return;
    const auto [fewBytes, fewTokens] = *byBytes.begin();
    const auto [manyBytes, manyTokens] = *byBytes.rbegin();
    if (manyTokens > fewTokens)
        m_tokensPerByte = (manyTokens - fewTokens) / static_cast<double>(manyBytes - fewBytes);
    m_tokensOfTemplate = fewTokens - m_tokensPerByte * static_cast<double>(fewBytes);
}

int Estimates::promptTokensOf(const Prompt& prompt) const {
    const auto counted = m_counted.find(contentOf(prompt));
    // An image is counted by its bytes here, which can only overstate it.
    return counted != m_counted.end()
               ? counted->second
               : static_cast<int>(m_tokensOfTemplate + m_tokensPerByte * static_cast<double>(contentOf(prompt).size()));
}

Prompt Estimates::generatedPrompt(int tokens) const {
    constexpr std::size_t WordsOfSample = 900;
    static const double bytesPerWord = static_cast<double>(fillerText(WordsOfSample, 1).size()) / WordsOfSample;
    const double bytes = (tokens - m_tokensOfTemplate) / m_tokensPerByte - EndOfGeneratedPrompt.size();
    const auto words = static_cast<std::size_t>(std::max(std::round(bytes / bytesPerWord), 1.0));
    return {.text = fillerText(words, 1).append(EndOfGeneratedPrompt)};
}

bool isGeneratedPrompt(const Prompt& prompt) {
    return prompt.wasAdded() && prompt.text.ends_with(EndOfGeneratedPrompt);
}

double Estimates::secondsOf(const PlannedRound& round, const Prompt& prompt, int maxTokens) const {
    const double alone = promptTokensOf(prompt) * m_secondsPerPromptToken + maxTokens * m_secondsPerToken;
    return round.pauseSeconds + alone * costOf(round, m_gainOfBatching);
}

} // namespace neartie
