#pragma once

#include "model/study.h"

#include <vector>

namespace neartie {

enum class Samplers {
    Neutral,        ///< Turn off the server's default penalties and samplers.
    ServerDefaults, ///< Say nothing about them.
    Mild,           ///< Ask for mild penalties, as other people's requests do.
};

/// What to ask, in no engine's terms.
struct Request {
    Prompt prompt;
    RequestSettings settings;
    bool cold = true;            ///< Bypass the prefix cache, if the engine can.
    bool coldEvenAsItIs = false; ///< Do so also for a request that is otherwise sent as it is.
    bool keepsItsModel = false;  ///< A request that is sent as it is names its own model, whatever the arm's is.
    Samplers samplers = Samplers::Neutral;
    bool byClientsRoute = false; ///< Use the route that clients use, even if another gives better evidence.
    bool otherLora = false;      ///< Name a LoRA adapter that the arm does not use, if the server has one.
    bool background = false;
    bool ignoreEnd = false;        ///< Go on to max_tokens, if the engine can.
    int copies = 1;                ///< Above 1 only if the engine can pin.
    std::vector<int> forced;       ///< Tokens to score in place of an answer, if the engine can force.
    bool forcedAsPrompt = false;   ///< Read them all at once, even if the engine can force them while it decodes.
    std::vector<int> continuation; ///< Tokens that are read as part of the prompt, before the forced ones.
    int firstInput = 0;            ///< For vectors: which of the prompt's own inputs this request sends first.
    RequestOverrides overrides;    ///< The arm's own keys. Only these change a request that is sent as it is.

    /// Makes it the request that a client sends: with no logprobs, and with the server's own samplers.
    void makePlain() {
        settings.topLogprobs = 0;
        samplers = Samplers::ServerDefaults;
        byClientsRoute = true;
        ignoreEnd = false;
    }

    double additivePenalty() const { return samplers == Samplers::Mild ? 0.3 : 0; }
    double repetitionPenalty() const { return samplers == Samplers::Mild ? 1.1 : 1; }
};

} // namespace neartie
