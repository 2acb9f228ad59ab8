#pragma once

#include "analysis/findings.h"
#include "probes/plan.h"

#include <map>

namespace neartie {

/// What rounds would cost, and how long prompts are, going by what the control has done so far.
class Estimates {
public:
    Estimates(const Recording& recording, const ArmFindings& control);

    /// As the server counted them or, for a prompt that it has not counted, as its length in bytes suggests.
    int promptTokensOf(const Prompt& prompt) const;
    /// A prompt of generated words that has about so many tokens, and asks for a long answer.
    Prompt generatedPrompt(int tokens) const;

    /// 0 until something has been measured.
    double secondsOf(const PlannedRound& round, const Prompt& prompt, int maxTokens) const;
    double secondsToLaunch() const { return m_secondsToLaunch; }

private:
    void learnPromptLengths(const Recording& recording);

    std::map<std::string, int> m_counted; ///< By a prompt's text and messages.
    double m_tokensOfTemplate = 0;
    double m_tokensPerByte = 0.25; ///< Typical of English, until two prompts have been counted.
    double m_secondsPerToken = 0;
    double m_secondsPerPromptToken = 0;
    double m_gainOfBatching = 1; ///< The speed of the widest round so far, over that of a solo answer.
    double m_secondsToLaunch = 0;
};

/// Whether Estimates::generatedPrompt made it.
bool isGeneratedPrompt(const Prompt& prompt);

} // namespace neartie
