// The /generate route of Triton Inference Server.
#include "replies/shape.h"

#include <algorithm>

namespace neartie {
namespace {

void readTriton(const Json& frame, std::size_t /*choice*/, Reading& reading) {
    reading.payload.appendText(textOf(member(frame, "text_output")));
    // Unless they were asked for, the logprobs are all zero.
    const Json& logprobs = arrayAt(frame, "output_log_probs");
    if (std::ranges::any_of(logprobs, [](const Json& each) { return each.is_number() && each != 0; }))
        for (const Json& each : logprobs)
            reading.payload.addToken(NoId, {}, readLogprob(each, reading.payload));
    // Its streams have no end marker, so none is known to be whole.
    reading.ended = !reading.streamed;
}

} // namespace

ReplyShape tritonShape() {
    return {"Triton", [](const Json& frame) { return member(frame, "text_output").is_string(); }, readTriton};
}

} // namespace neartie
