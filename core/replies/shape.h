#pragma once

#include "base/json.h"
#include "evidence/answer.h"
#include "replies/message_fields.h"

#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// One answer, as far as its reply has been read.
struct Reading {
    PayloadBuilder payload;
    ServerCounts counts;
    bool streamed = false;
    MessageFields fields;
    bool ended = false; ///< The shape's own end marker was seen.
    /// `[DONE]` ends the answer too, even if nothing said why it ended.
    bool mayEndWithDone = false;
    bool loading = false; ///< A proxy is telling that it loads the model.
    std::string error;
    std::optional<std::int64_t> maxTokens; ///< Where the reply repeats it.

    /// Grows with every event that brings a part of the answer.
    std::size_t size() const { return payload.size() + payload.text().size() + fields.size(); }
};

/// One family of reply bodies. A whole reply and each event of a stream are read by the same function.
struct ReplyShape {
    std::string_view name;
    bool (*matches)(const Json& frame);
    /// `choice` is that of ReplyContext: it picks one answer of several, or says which input was sent first.
    void (*read)(const Json& frame, std::size_t choice, Reading& reading);
};

ReplyShape decisionShape();
ReplyShape tgiShape();
ReplyShape tritonShape();
ReplyShape llamaShape();
ReplyShape messagesShape();
ReplyShape ollamaShape();
ReplyShape openAiShape();
ReplyShape responsesShape();
ReplyShape sglangShape();
ReplyShape vectorsShape();

/// Null if the frame is of no known shape.
const ReplyShape* shapeOf(const Json& frame);

/// vLLM scores a whole prompt, and repeats a request's id. An id of this and a count says how many of the last tokens
/// were forced, so that the reply can be read without its request.
inline constexpr std::string_view ForcedIdPrefix = "neartie-forced-";

/// 0 unless the reply's id says that its prompt ends in forced tokens.
std::size_t forcedCountOf(const Json& frame);

// Pieces that several shapes share.
Logprob readLogprob(const Json& value, PayloadBuilder& payload);
std::int32_t readId(const Json& value);
/// An entry such as {"id", "token", "bytes", "logprob", "top_logprobs"}. `id` is for an entry that has none.
void readEntry(const Json& entry, PayloadBuilder& payload, std::int32_t id = NoId);
/// Splits vLLM's "token_id:N" from a token's text.
std::pair<std::int32_t, std::string> readTokenName(std::string name);
/// The `routed_experts` that vLLM and SGLang put into this object on request.
void readExperts(const Json& holder, PayloadBuilder& payload);
/// llama.cpp's `timings` and OpenAI's `usage`.
void readCounts(const Json& frame, ServerCounts& counts);

} // namespace neartie
