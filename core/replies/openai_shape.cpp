// OpenAI's chat and legacy completions, with the extensions of llama.cpp, vLLM and SGLang.
#include "replies/shape.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

/// Servers have several names for it, and some send it under two.
std::string reasoningOf(const Json& message) {
    for (const char* key : {"reasoning_content", "reasoning", "reasoning_text", "thinking"})
        if (std::string text = textOf(member(message, key)); !text.empty())
            return text;
    std::string text;
    for (const Json& part : arrayAt(message, "reasoning_details"))
        text += textOf(member(part, "text")) + textOf(member(part, "summary"));
    return text;
}

void readCalls(const Json& message, bool streamed, MessageFields& fields) {
    if (const Json& function = member(message, "function_call"); function.is_object())
        fields.addToCall(0, textOf(member(function, "name")), member(function, "arguments"));
    for (const Json& call : arrayAt(message, "tool_calls")) {
        const Json& function = member(call, call.contains("custom") ? "custom" : "function");
        const std::string name = textOf(member(function, "name"));
        // Some servers stream no index. Then a piece without a name belongs to the call before it.
        const std::int64_t next = fields.indexAfterLastCall();
        const std::int64_t index =
            streamed ? integerOf(member(call, "index")).value_or(name.empty() && next > 0 ? next - 1 : next) : next;
        fields.addToCall(index, name, member(function, call.contains("custom") ? "input" : "arguments"));
    }
}

/// Gives the text that came with this choice, whichever field it went to.
std::string readMessage(const Json& choice, Reading& reading) {
    const Json& message = choice.contains("delta") ? member(choice, "delta") : member(choice, "message");
    std::string content = textOf(member(message, "content"));
    // Together gives the same text in both places.
    content = content.empty() ? textOf(member(choice, "text")) : content;
    for (const Json& part : arrayAt(message, "content"))
        content += part.contains("text") ? textOf(member(part, "text")) : dumpJson(part);
    const std::string reasoning = reasoningOf(message);
    const std::string refusal = textOf(member(message, "refusal"));
    reading.payload.appendText(content);
    reading.fields.reasoning += reasoning;
    reading.fields.refusal += refusal;
    for (const char* list : {"annotations", "images"})
        for (const Json& each : arrayAt(message, list))
            reading.fields.attachments += dumpJson(each);
    reading.fields.attachments += textOf(member(member(message, "audio"), "data"));
    readCalls(message, choice.contains("delta"), reading.fields);
    return reasoning + content + refusal;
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
    const Json& ids = logprobs.contains("token_ids")
                          ? arrayAt(logprobs, "token_ids")
                          : arrayAt(choice, choice.contains("token_ids") ? "token_ids" : "response_token_ids");
    const std::size_t before = payload.size();
    // Together streams one token an event, with a bare number.
    if (logprobs.is_number()) {
        payload.addToken(readId(member(member(choice, "delta"), "token_id")), text, readLogprob(logprobs, payload));
        readTopMap(member(choice, "top_logprobs"), payload);
    }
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

/// One position of vLLM's `prompt_logprobs`: a map from ids, with the given token first. Gives that token's text.
std::string readScoredPosition(const Json& map, const Json& givenId, PayloadBuilder& payload) {
    if (!map.is_object() || map.empty()) {
        payload.addToken(readId(givenId), {}, Logprob::absent());
        return {};
    }
    const auto idOf = [](const std::string& key) { return readId(parseJsonOrNull(key)); };
    const std::string given = givenId.is_null() ? map.begin().key() : dumpJson(givenId);
    std::string text = textOf(member(member(map, given), "decoded_token"));
    payload.addToken(idOf(given), text, readLogprob(member(member(map, given), "logprob"), payload));
    std::vector<std::pair<double, std::string>> order;
    for (const auto& item : map.items())
        order.emplace_back(-numberOf(member(item.value(), "logprob")).value_or(-HUGE_VAL), item.key());
    std::ranges::sort(order);
    for (const auto& each : order) {
        const Json& entry = member(map, each.second);
        payload.addTop(idOf(each.second), textOf(member(entry, "decoded_token")),
                       readLogprob(member(entry, "logprob"), payload));
    }
    return text;
}

/// The last `count` positions of the prompt, or with 0 all of them. Its first token has no score.
std::string readScoredPrompt(const Json& holder, std::size_t count, PayloadBuilder& payload) {
    const Json& scores = arrayAt(holder, "prompt_logprobs");
    std::string text;
    for (std::size_t index = count > 0 && count < scores.size() ? scores.size() - count : 1; index < scores.size();
         ++index)
        text += readScoredPosition(scores[index], element(member(holder, "prompt_token_ids"), index), payload);
    return text;
}

/// While llama-swap loads a model, it can stream a message as reasoning, in events that have nothing else.
bool isLoadingMessage(const Json& frame, Reading& reading) {
    const Json& choice = element(member(frame, "choices"), 0);
    const Json& delta = member(choice, "delta");
    const bool bare =
        frame.size() == 1 && choice.size() == 1 && delta.size() == 1 && delta.contains("reasoning_content");
    reading.loading = bare && (reading.loading || (reading.size() == 0 && textOf(delta.front()).starts_with("━")));
    return reading.loading;
}

void readOpenAi(const Json& frame, std::size_t wanted, Reading& reading) {
    if (isLoadingMessage(frame, reading))
        return;
    const Json& choices = arrayAt(frame, "choices");
    readCounts(frame, reading.counts);
    readExperts(member(frame, "sglext"), reading.payload);
    // The usage of a reply with several choices is their sum, or only the first one's.
    if (choices.size() > 1)
        reading.counts = {};
    for (std::size_t place = 0; place < choices.size(); ++place) {
        const Json& choice = choices[place];
        if (static_cast<std::size_t>(integerOf(member(choice, "index")).value_or(place)) != wanted)
            continue;
        const std::size_t forced = forcedCountOf(frame);
        const Json& holder = choice.contains("prompt_logprobs") ? choice : frame;
        const std::string scored = reading.payload.size() == 0 ? readScoredPrompt(holder, forced, reading.payload) : "";
        // The one token that vLLM must generate after the forced ones is no part of the answer.
        if (forced > 0 && member(choice, "finish_reason") != "abort") {
            reading.payload.appendText(scored);
            reading.payload.setEnding("length");
            reading.counts.generatedTokens.reset();
            reading.ended = true;
            continue;
        }
        readChoiceTokens(choice, readMessage(choice, reading), reading.payload);
        readExperts(choice, reading.payload);
        const std::string finish = textOf(member(choice, "finish_reason"));
        if (finish == "abort" || finish == "error")
            reading.error = "the server ended the answer with \"" + finish + "\"";
        if (!finish.empty())
            reading.payload.setEnding(finish == "eos_token" || finish == "eos" ? "stop" : finish);
        reading.ended = reading.ended || !finish.empty() || !(reading.streamed || choice.contains("delta"));
        reading.mayEndWithDone = true;
    }
}

bool isOpenAi(const Json& frame) {
    const Json& choices = member(frame, "choices");
    return choices.is_array() && (choices.empty() || choices.front().is_object());
}

} // namespace

ReplyShape openAiShape() {
    return {"OpenAI", isOpenAi, readOpenAi};
}

} // namespace neartie
