#include "study/prompt_json.h"

#include "base/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

std::string lastUserTurn(const Json& messages) {
    std::string text;
    for (const Json& message : messages) {
        if (member(message, "role") != "user" && !text.empty())
            continue;
        text = textOf(member(message, "content"));
        for (const Json& part : arrayAt(message, "content"))
            text += textOf(member(part, "text"));
    }
    return text;
}

} // namespace

Prompt conversationPrompt(const Json& messages) {
    const auto hasRole = [](const Json& message) { return member(message, "role").is_string(); };
    if (!messages.is_array() || messages.empty() || !std::all_of(messages.begin(), messages.end(), hasRole))
        throw Error("`messages` must be a list of objects, each with a `role` and its `content`.");
    return {.text = lastUserTurn(messages), .messages = dumpJson(messages)};
}

Prompt promptFromJson(const Json& value) {
    if (value.is_string())
        return {.text = textOf(value)};
    if (value.contains("messages"))
        return conversationPrompt(member(value, "messages"));
    if (member(value, "prompt").is_string())
        return {.text = textOf(member(value, "prompt"))};
    throw Error("A prompt is a string, or an object with `prompt` or `messages`.");
}

Json promptToJson(const Prompt& prompt) {
    return prompt.messages.empty() ? Json(prompt.text) : Json{{"messages", parseJson(prompt.messages)}};
}

} // namespace neartie
