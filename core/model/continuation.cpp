#include "model/continuation.h"

#include "model/prompt_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {

Prompt withAnswerBegun(Prompt prompt, const std::string& words, bool isChat) {
    if (!isChat && prompt.messages.empty()) {
        prompt.text += words;
    } else if (const std::string whole = beginningOfAnswer(prompt) + words; !whole.empty()) {
        Json messages = messagesOf(withoutBegunAnswer(prompt));
        messages.push_back({{"role", "assistant"}, {"content", whole}});
        prompt.messages = dumpJson(messages);
    }
    return prompt;
}

std::string beginningOfAnswer(const Prompt& prompt) {
    const Json messages = parseJsonOrNull(prompt.messages);
    const Json& last = element(messages, messages.size() - 1);
    return member(last, "role") == "assistant" && member(last, "content").is_string() ? textOf(last["content"]) : "";
}

Prompt withoutBegunAnswer(Prompt prompt) {
    if (beginningOfAnswer(prompt).empty())
        return prompt;
    Json messages = parseJson(prompt.messages);
    messages.erase(messages.size() - 1);
    prompt.messages = messages == messagesOf({.text = prompt.text}) ? "" : dumpJson(messages);
    return prompt;
}

Prompt withQuestion(Prompt prompt, const std::string& text) {
    prompt = withoutBegunAnswer(std::move(prompt));
    prompt.text = text;
    if (prompt.messages.empty())
        return prompt;
    Json messages = parseJson(prompt.messages);
    const auto last = std::find_if(messages.rbegin(), messages.rend(),
                                   [](const Json& message) { return member(message, "role") == "user"; });
    (last != messages.rend() ? *last : messages.emplace_back()) = {{"role", "user"}, {"content", text}};
    prompt.messages = dumpJson(messages);
    return prompt;
}

} // namespace neartie
