#include "model/prompt_json.h"

#include "base/error.h"
#include "base/text.h"
#include "model/request_body.h"
#include "model/variations.h"

#include <fmt/format.h>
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

const Json& memberInAnyCase(const Json& object, std::string_view key) {
    if (object.is_object() && !object.contains(key))
        for (const auto& [name, value] : object.items())
            if (lowercase(trim(name)) == key)
                return value;
    return member(object, key);
}

/// A data set has the answers too. The prompt ends with the last question.
Json fromShareGpt(const Json& turns) {
    Json messages = Json::array();
    for (const Json& turn : turns) {
        const std::string from = textOf(member(turn, turn.contains("from") ? "from" : "role"));
        const Json& content = member(turn, turn.contains("value") ? "value" : "content");
        const bool user = from == "human" || from == "user";
        if (!content.is_string() ||
            !(user || contains(" system gpt chatgpt assistant bing bard model ", " " + from + " ")))
            throw Error("Each turn of `conversations` needs `from` (human, gpt or system) and a text `value`.");
        messages.push_back({{"role", user ? "user" : from == "system" ? "system" : "assistant"}, {"content", content}});
    }
    while (!messages.empty() && messages.back()["role"] != "user")
        messages.erase(messages.size() - 1);
    if (messages.empty())
        throw Error("`conversations` has no turn from a human. Add one, or remove the conversation.");
    return messages;
}

Prompt generatedPrompt(std::int64_t tokens) {
    if (tokens < 1 || tokens > 2'000'000)
        throw Error("`generated_tokens` must be between 1 and 2000000.");
    return paddedTo({.text = "Who is mentioned most often above, and what do they do?"}, static_cast<int>(tokens));
}

/// A row of a data set has columns that are no fields of a request, so only known ones are taken from it. In a batch's
/// body, every field is meant for the server.
std::string fieldsBesideQuestion(const Json& value) {
    if (const Json& extra = member(value, "extra"); extra.is_string() && parseJsonOrNull(textOf(extra)).is_object())
        return textOf(extra);
    if (const Json& extra = member(value, "extra"); extra.is_object() && !extra.empty())
        return dumpJson(extra);
    const bool isBatch = member(value, "body").is_object();
    const Json& source = isBatch ? member(value, "body") : value;
    Json fields = Json::object();
    for (auto field = source.begin(); source.is_object() && field != source.end(); ++field)
        if (isBatch
                ? !contains(" messages prompt system expected answer target ", " " + field.key() + " ")
                : contains(
                      " tools tool_choice parallel_tool_calls response_format json_schema grammar chat_template_kwargs "
                      "reasoning_effort stop logit_bias top_p top_k min_p presence_penalty frequency_penalty ",
                      " " + field.key() + " ") &&
                      !field->is_null())
            fields[field.key()] = *field;
    return fields.empty() ? "" : dumpJson(fields);
}

/// The words of a message or a prompt: a text, or a list of parts that have one.
std::string wordsIn(const Json& content) {
    std::string text = textOf(content);
    for (std::size_t index = 0; !element(content, index).is_null(); ++index)
        text += textOf(member(content[index], "text"));
    return text;
}

/// The same conversation in the form of a chat, from a body of the Responses or the Messages API. Only its words are
/// kept.
Prompt chatOfOtherApi(const Json& body) {
    Json messages = Json::array();
    const auto add = [&](const std::string& role, const Json& content) {
        if (const std::string text = wordsIn(content); !role.empty() && !text.empty())
            messages.push_back({{"role", role == "developer" ? "system" : role}, {"content", text}});
    };
    add("system", member(body, body.contains("system") ? "system" : "instructions"));
    add("user", member(body, "input").is_string() ? member(body, "input") : Json());
    for (const Json& turn : arrayAt(body, body.contains("messages") ? "messages" : "input"))
        add(textOf(member(turn, "role")), member(turn, "content"));
    if (messages.empty())
        throw Error("The request has no text in `input` or `messages`.");
    return conversationPrompt(messages);
}

/// What to show of a request for text, and what to ask in Neartie's own form.
Prompt questionOfBody(const Json& body, std::string_view route) {
    if (route.ends_with("/responses") || route.ends_with("/messages"))
        return chatOfOtherApi(body);
    if (const Json& triton = member(body, "text_input"); triton.is_string())
        return {.text = textOf(triton)};
    for (const char* key : {"prompt", "text", "input_ids"})
        if (const Json& first = element(member(body, key), 0); !first.is_null() && !first.is_object())
            return {.text = first.is_string() ? textOf(first) : dumpJson(member(body, key))};
    const Prompt question = promptFromJson(body);
    return {question.text, question.messages};
}

Prompt questionOfVectors(const Json& body) {
    const Json inputs = inputsOf(body);
    if (inputs.empty())
        throw Error("A request for vectors needs `input`, or `documents` to rank.");
    const Json& shown = body.contains("query") ? member(body, "query") : inputs.front();
    return {.text = shown.is_string() ? textOf(shown) : dumpJson(shown)};
}

Prompt questionFromJson(const Json& value) {
    if (value.is_string())
        return {.text = textOf(value)};
    if (value.is_array())
        return conversationPrompt(value);
    if (value.contains("as_is"))
        return promptAsItIs(textOf(member(value, "as_is")), textOf(member(value, "route")));
    if (value.contains("state") || member(value, "questions").is_object())
        return decisionPrompt(value);
    if (const Json& body = member(value, "body"); body.is_object()) {
        // Only a request for a chat or a completion can be put into Neartie's own form.
        const std::string route = textOf(member(value, "url"));
        return route.starts_with('/') && !route.ends_with("completions") ? promptAsItIs(dumpJson(body), route)
                                                                         : promptFromJson(body);
    }
    if (value.contains("generated_tokens"))
        return generatedPrompt(integerOf(member(value, "generated_tokens")).value_or(0));
    if (const Json& turns = memberInAnyCase(value, "conversations"); !turns.is_null())
        return conversationPrompt(fromShareGpt(turns));
    if (const Json& messages = memberInAnyCase(value, "messages"); !messages.is_null())
        return conversationPrompt(messages);
    for (const std::string_view key : {"prompt", "question", "instruction", "text", "inputs", "input"}) {
        const Json& found = memberInAnyCase(value, key);
        if (found.is_null())
            continue;
        if (found.is_array() && element(found, 0).is_object())
            return conversationPrompt(found);
        if (!found.is_string())
            throw Error(fmt::format("`{}` must be text, or a list of messages.", key));
        const std::string input = key == "instruction" ? textOf(memberInAnyCase(value, "input")) : "";
        const std::string text = textOf(found) + (input.empty() ? "" : "\n\n" + input);
        std::string system;
        for (const char* name : {"system", "system_prompt", "system prompt", "system_message"})
            system = system.empty() ? textOf(memberInAnyCase(value, name)) : system;
        if (system.empty())
            return {.text = text};
        return conversationPrompt(
            Json::array({{{"role", "system"}, {"content", system}}, {{"role", "user"}, {"content", text}}}));
    }
    throw Error("A prompt is a string, or an object with `prompt`, `messages`, `conversations` or a batch's `body`.");
}

} // namespace

Json messagesOf(const Prompt& prompt) {
    if (!prompt.messages.empty())
        return parseJson(prompt.messages);
    return Json::array({{{"role", "user"}, {"content", prompt.text}}});
}

Prompt conversationPrompt(const Json& messages) {
    const auto hasRole = [](const Json& message) { return member(message, "role").is_string(); };
    if (!messages.is_array() || messages.empty() || !std::all_of(messages.begin(), messages.end(), hasRole))
        throw Error("`messages` must be a list of objects, each with a `role` and its `content`.");
    return {.text = lastUserTurn(messages), .messages = dumpJson(messages)};
}

Prompt decisionPrompt(const Json& body) {
    if (!body.contains("state") || !member(body, "questions").is_object() || member(body, "questions").empty())
        throw Error("A decision request needs `state`, and `questions` with at least one.");
    const Json& state = member(body, "state");
    return {
        .text = state.is_string() ? textOf(state) : dumpJson(state), .body = dumpJson(body), .route = DecisionRoute};
}

Prompt promptAsItIs(const std::string& body, std::string route) {
    if (!route.starts_with('/'))
        throw Error("`route` must start with a slash, as in /v1/chat/completions.");
    Prompt prompt = traitsOf(kindOfRoute(route)).hasInputs ? questionOfVectors(parseJson(body))
                                                           : questionOfBody(parseJson(body), route);
    prompt.body = body;
    prompt.route = std::move(route);
    return prompt;
}

Prompt promptFromJson(const Json& value) {
    Prompt prompt = questionFromJson(value);
    if (!prompt.isSentAsItIs())
        prompt.extra = fieldsBesideQuestion(value);
    for (const Json& turn : arrayAt(value, prompt.isSentAsItIs() ? "turns" : "")) {
        const auto placeAt = [&](const char* key) { return integerOf(member(turn, key)).value_or(-1); };
        const double at = numberOf(member(turn, "at")).value_or(0);
        if (std::min(placeAt("number"), placeAt("group")) < 0 ||
            std::max(placeAt("number"), placeAt("group")) > INT32_MAX || !(at >= 0 && at < 1e7))
            throw Error("Each of `turns` needs a `number` and a `group`, from 0, and may have `at`, in seconds.");
        prompt.turns.push_back({static_cast<int>(placeAt("number")), static_cast<int>(placeAt("group")), at});
    }
    for (const std::string_view key : ExpectedColumns) {
        if (const Json& found = memberInAnyCase(value, key); found.is_string() || found.is_number()) {
            prompt.expected = found.is_string() ? textOf(found) : dumpJson(found);
            break;
        }
    }
    return prompt;
}

Json promptToJson(const Prompt& prompt) {
    // A body is held as text, because TOML has no null.
    Json json = prompt.isSentAsItIs()      ? Json{{"as_is", prompt.body}, {"route", prompt.route}}
                : !prompt.messages.empty() ? Json{{"messages", parseJson(prompt.messages)}}
                : prompt.expected.empty() && prompt.extra.empty() ? Json(prompt.text)
                                                                  : Json{{"prompt", prompt.text}};
    if (!prompt.expected.empty())
        json["expected"] = prompt.expected;
    if (!prompt.extra.empty())
        json["extra"] = prompt.extra;
    for (const Turn& turn : prompt.isSentAsItIs() ? prompt.turns : std::vector<Turn>())
        json["turns"].push_back({{"number", turn.number}, {"group", turn.group}, {"at", turn.at}});
    return json;
}

Prompt defaultConversation() {
    return promptFromJson({{"system", "Answer briefly."}, {"prompt", "Why is the sky blue?"}});
}

std::string editableText(const Prompt& prompt) {
    // A body is sent byte for byte, so it is not laid out anew.
    return !prompt.body.empty()      ? prompt.body
           : prompt.messages.empty() ? prompt.text
                                     : dumpJson(parseJson(prompt.messages), 2);
}

Prompt withEditedText(const Prompt& prompt, const std::string& text) {
    if (prompt.answers().hasOptions)
        decisionPrompt(parseJson(text));
    Prompt edited = prompt.isSentAsItIs()     ? promptAsItIs(text, prompt.route)
                    : prompt.messages.empty() ? Prompt{.text = text}
                                              : conversationPrompt(parseJson(text));
    edited.expected = prompt.expected;
    edited.extra = prompt.extra;
    edited.turns = prompt.turns;
    return edited;
}

} // namespace neartie
