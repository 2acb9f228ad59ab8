// Text Generation Inference: /generate and /generate_stream.
#include "replies/shape.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

void readTgiToken(const Json& token, const Json& top, PayloadBuilder& payload) {
    payload.addToken(readId(member(token, "id")), textOf(member(token, "text")),
                     readLogprob(member(token, "logprob"), payload));
    for (std::size_t rank = 0; !element(top, rank).is_null(); ++rank)
        payload.addTop(readId(member(top[rank], "id")), textOf(member(top[rank], "text")),
                       readLogprob(member(top[rank], "logprob"), payload));
}

void readTgi(const Json& whole, std::size_t choice, Reading& reading) {
    const Json& frame = whole.is_array() ? element(whole, choice) : whole;
    const Json& details = member(frame, "details");
    const Json& token = member(frame, "token");
    if (token.is_object()) {
        readTgiToken(token, member(frame, "top_tokens"), reading.payload);
        reading.payload.appendText(member(token, "special") == true ? "" : textOf(member(token, "text")));
    } else {
        const Json& tokens = arrayAt(details, "tokens");
        for (std::size_t index = 0; index < tokens.size(); ++index)
            readTgiToken(tokens[index], element(member(details, "top_tokens"), index), reading.payload);
        reading.payload.appendText(textOf(member(frame, "generated_text")));
    }
    reading.ended = member(frame, "generated_text").is_string();
    reading.counts.generatedTokens = integerOf(member(details, "generated_tokens"));
    if (const std::string finish = textOf(member(details, "finish_reason")); !finish.empty())
        reading.payload.setEnding(finish == "length" ? finish : "stop");
}

bool isTgi(const Json& whole) {
    const Json& frame = whole.is_array() ? element(whole, 0) : whole;
    return frame.contains("generated_text") || member(frame, "token").is_object();
}

} // namespace

ReplyShape tgiShape() {
    return {"TGI", isTgi, readTgi};
}

} // namespace neartie
