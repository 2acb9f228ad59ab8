#pragma once

#include "base/json.h"
#include "study/study.h"

namespace neartie {

/// From a string, or an object with `prompt`, `messages`, or `body` and `route`. Throws Error.
Prompt promptFromJson(const Json& value);
/// The reverse.
Json promptToJson(const Prompt& prompt);
/// A conversation, shown as its last user turn.
Prompt conversationPrompt(const Json& messages);

} // namespace neartie
