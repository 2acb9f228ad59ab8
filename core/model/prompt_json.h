#pragma once

#include "base/json.h"
#include "model/study.h"
#include <array>

namespace neartie {

/// The keys or columns that can hold a prompt's expected answer. The first that is there counts.
inline constexpr std::array<std::string_view, 3> ExpectedColumns{"expected", "answer", "target"};

/// From a string, or an object with `prompt`, `messages`, ShareGPT's `conversations`, a batch's `body`, a decision's
/// `questions`, `generated_tokens`, or `as_is` and `route`. Throws Error.
Prompt promptFromJson(const Json& value);
/// The reverse.
Json promptToJson(const Prompt& prompt);

/// The prompt as a chat's messages.
Json messagesOf(const Prompt& prompt);

/// A conversation, shown as its last user turn.
Prompt conversationPrompt(const Json& messages);
/// A request for /v1/systemone, shown as its state.
Prompt decisionPrompt(const Json& body);
/// A request body that is sent unchanged.
Prompt promptAsItIs(const std::string& body, std::string route);

/// A system turn and a question, to start from.
Prompt defaultConversation();
/// The text of a plain prompt, and the JSON of any other.
std::string editableText(const Prompt& prompt);
/// The reverse: a prompt of the same form. Throws Error.
Prompt withEditedText(const Prompt& prompt, const std::string& text);

} // namespace neartie
