#pragma once

#include "base/json.h"
#include "study/study.h"

namespace neartie {

/// From a string, or an object with `prompt`, `messages`, ShareGPT's `conversations`, a batch's `body`, a decision's
/// `questions`, `generated_tokens`, or `as_is` and `route`. Throws Error.
Prompt promptFromJson(const Json& value);
/// The reverse.
Json promptToJson(const Prompt& prompt);

/// A conversation, shown as its last user turn.
Prompt conversationPrompt(const Json& messages);
/// A request for /v1/systemone, shown as its state.
Prompt decisionPrompt(const Json& body);
/// A request body that is sent unchanged.
Prompt promptAsItIs(const std::string& body, std::string route);

} // namespace neartie
