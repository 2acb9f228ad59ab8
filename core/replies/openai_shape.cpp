// OpenAI's chat and legacy completions, with the extensions of llama.cpp, vLLM and SGLang.
#include "replies/shape.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

std::string readMessageText(const Json& choice) {
    const Json& message = choice.contains("delta") ? member(choice, "delta") : member(choice, "message");
    std::string text = textOf(member(message, "reasoning_content"));
    if (text.empty())
        text = textOf(member(message, "reasoning"));
    text += textOf(member(choice, "text")) + textOf(member(message, "content")) + textOf(member(message, "refusal"));
    for (const Json& part : arrayAt(message, "content"))
        text += textOf(member(part, "text"));
    // A call's id is random, so only its name and arguments are the answer.
    for (const Json& call : arrayAt(message, "tool_calls")) {
        const Json& function = member(call, "function");
        const Json& arguments = member(function, "arguments");
        text += textOf(member(function, "name")) + (arguments.is_object() ? dumpJson(arguments) : textOf(arguments));
    }
    return text;
}

/// The legacy top-k is a map from text, in no particular order.
void readTopMap(const Json& map, PayloadBuilder& payload) {
    std::vector<std::pair<std::string, const Json*>> entries;
    if (map.is_object())
        for (const auto& [name, value] : map.items())
            entries.emplace_back(name, &value);
    std::ranges::sort(entries, {}, [](const auto& entry) {
        return std::pair(-numberOf(*entry.second).value_or(-HUGE_VAL), std::string_view(entry.first));
    });
    for (const auto& [name, value] : entries) {
        const auto [id, bytes] = readTokenName(name);
        payload.addTop(id, bytes, readLogprob(*value, payload));
    }
}

void readLegacyArrays(const Json& logprobs, const Json& ids, const std::string& text, PayloadBuilder& payload) {
    const Json& tokens = arrayAt(logprobs, "tokens");
    const Json& values = arrayAt(logprobs, "token_logprobs");
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        auto [id, bytes] = readTokenName(textOf(tokens[index]));
        if (id != NoId && tokens.size() == 1)
            bytes = text;
        if (id == NoId && ids.size() == tokens.size())
            id = readId(ids[index]);
        payload.addToken(id, bytes, index < values.size() ? readLogprob(values[index], payload) : Logprob::absent());
        readTopMap(element(member(logprobs, "top_logprobs"), index), payload);
    }
}

void readChoiceTokens(const Json& choice, const std::string& text, PayloadBuilder& payload) {
    const Json& logprobs = member(choice, "logprobs");
    const Json& ids = arrayAt(choice, choice.contains("token_ids") ? "token_ids" : "response_token_ids");
    const std::size_t before = payload.size();
    for (const char* list : {"reasoning_content", "content", "refusal"}) {
        const Json& entries = arrayAt(logprobs, list);
        for (std::size_t index = 0; index < entries.size(); ++index)
            readEntry(entries[index], payload, ids.size() == entries.size() ? readId(ids[index]) : NoId);
    }
    if (payload.size() == before)
        readLegacyArrays(logprobs, ids, text, payload);
    if (payload.size() == before)
        for (const Json& id : ids)
            payload.addToken(readId(id), ids.size() == 1 ? text : "", Logprob::absent());
}

void readOpenAi(const Json& frame, std::size_t wanted, Reading& reading) {
    const Json& choices = arrayAt(frame, "choices");
    readCounts(frame, reading.counts);
    // The usage of a reply with several choices is their sum, or only the first one's.
    if (choices.size() > 1)
        reading.counts = {};
    for (std::size_t place = 0; place < choices.size(); ++place) {
        const Json& choice = choices[place];
        if (static_cast<std::size_t>(integerOf(member(choice, "index")).value_or(place)) != wanted)
            continue;
        const std::string text = readMessageText(choice);
        readChoiceTokens(choice, text, reading.payload);
        reading.payload.appendText(text);
        const std::string finish = textOf(member(choice, "finish_reason"));
        if (finish == "abort" || finish == "error")
            reading.error = "the server ended the answer with \"" + finish + "\"";
        if (!finish.empty())
            reading.payload.setEnding(finish == "eos_token" || finish == "eos" ? "stop" : finish);
        reading.ended = true;
    }
}

bool isOpenAi(const Json& frame) {
    return member(frame, "choices").is_array();
}

} // namespace

Shape openAiShape() {
    return {"OpenAI", isOpenAi, readOpenAi, true};
}

} // namespace neartie
