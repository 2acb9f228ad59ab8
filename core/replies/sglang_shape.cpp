// SGLang's native /generate.
#include "replies/shape.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

/// Each entry is [logprob, id, text or null]. Gives the text of the tokens read.
std::string readTriples(const Json& chosen, const Json& tops, std::size_t first, PayloadBuilder& payload) {
    std::string text;
    for (std::size_t position = first; position < chosen.size(); ++position) {
        const Json& token = chosen[position];
        text += textOf(element(token, 2));
        payload.addToken(readId(element(token, 1)), textOf(element(token, 2)), readLogprob(element(token, 0), payload));
        if (const Json& top = element(tops, position); top.is_array())
            for (const Json& other : top)
                payload.addTop(readId(element(other, 1)), textOf(element(other, 2)),
                               readLogprob(element(other, 0), payload));
    }
    return text;
}

void readSglangEnd(const Json& finish, Reading& reading) {
    const std::string type = finish.is_string() ? textOf(finish) : textOf(member(finish, "type"));
    if (type == "abort")
        reading.error = "the server aborted the answer: " + textOf(member(finish, "message"));
    if (type.empty())
        return;
    reading.payload.setEnding(type);
    reading.ended = true;
}

void readSglang(const Json& whole, std::size_t choice, Reading& reading) {
    const Json& frame = whole.is_array() ? element(whole, choice) : whole;
    if (!whole.is_array() && static_cast<std::size_t>(integerOf(member(frame, "index")).value_or(0)) != choice)
        return;
    const Json& meta = member(frame, "meta_info");
    const Json& triples = arrayAt(meta, "output_token_logprobs");
    const Json& ids = arrayAt(frame, "output_ids");
    const std::optional<std::int64_t> generated = integerOf(member(meta, "completion_tokens"));
    const auto count = static_cast<std::size_t>(std::max<std::int64_t>(generated.value_or(0), 0));
    // An event repeats the answer so far, unless the server streams increments. Its own count tells which.
    const bool listsTokens = !triples.empty() || frame.contains("output_ids");
    const bool fromTheStart = !listsTokens || (triples.empty() ? ids.size() : triples.size()) >= count;
    std::string scored;
    if (fromTheStart) {
        reading.payload = {};
        // The first of the given tokens is only the context of the second.
        scored =
            readTriples(arrayAt(meta, "input_token_logprobs"), member(meta, "input_top_logprobs"), 1, reading.payload);
    }
    // Beside generating requests, a request that only scores gets one output token too, which it does not count.
    const bool onlyScored = reading.payload.size() > 0 && (generated == 0 || (count == 0 && triples.empty()));
    if (!onlyScored)
        readTriples(triples, member(meta, "output_top_logprobs"), 0, reading.payload);
    // Older releases put a few tokens of the prompt in front.
    for (std::size_t index = ids.size() - std::min(ids.size(), count); triples.empty() && index < ids.size(); ++index)
        reading.payload.addToken(readId(ids[index]), {}, Logprob::absent());
    reading.payload.appendText(onlyScored ? scored : textOf(member(frame, "text")));
    reading.counts = {.promptTokens = integerOf(member(meta, "prompt_tokens")),
                      .reusedTokens = integerOf(member(meta, "cached_tokens")),
                      .generatedTokens = onlyScored ? std::nullopt : generated,
                      .draftedTokens =
                          integerOf(member(meta, meta.contains("spec_num_proposed_drafts") ? "spec_num_proposed_drafts"
                                                                                           : "spec_draft_token_num"))};
    readExperts(meta, reading.payload);
    readSglangEnd(member(meta, "finish_reason"), reading);
}

bool isSglang(const Json& whole) {
    return member(whole.is_array() ? element(whole, 0) : whole, "meta_info").is_object();
}

} // namespace

ReplyShape sglangShape() {
    return {"SGLang", isSglang, readSglang};
}

} // namespace neartie
