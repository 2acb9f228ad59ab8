#include "replies/reply.h"

#include "base/error.h"
#include "base/text.h"
#include "replies/framing.h"
#include "replies/shape.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace neartie {
namespace {

const ReplyShape* shapeOf(const Json& frame) {
    static const std::vector<ReplyShape> shapes{decisionShape(), tgiShape(),    openAiShape(),
                                                llamaShape(),    ollamaShape(), sglangShape()};
    const auto found = std::ranges::find_if(shapes, [&](const ReplyShape& shape) { return shape.matches(frame); });
    return found == shapes.end() ? nullptr : &*found;
}

std::string errorIn(const Json& frame) {
    const Json& error = member(frame, "object") == "error" ? frame
                        : frame.contains("detail")         ? member(frame, "detail")
                                                           : member(frame, "error");
    if (error.is_null())
        return {};
    const std::string message = error.is_string() ? textOf(error) : textOf(member(error, "message"));
    return shortened(message.empty() ? dumpJson(error) : message, 500);
}

/// Every event of a stream may repeat these. The first value of each is kept.
void readResponder(const Json& frame, Answer& answer) {
    const auto keep = [](std::string& kept, const Json& value) {
        if (kept.empty())
            kept = shortened(textOf(value), LongestResponderName);
    };
    keep(answer.responder.model, member(frame, "model"));
    keep(answer.responder.fingerprint, member(frame, "system_fingerprint"));
    keep(answer.responder.provider, member(frame, "provider"));
    keep(answer.stamp.id, frame.contains("meta_info") ? member(member(frame, "meta_info"), "id") : member(frame, "id"));
    // Ollama has no id, but its time has nanoseconds.
    keep(answer.stamp.id, member(frame, "created_at"));
    if (!answer.stamp.created)
        answer.stamp.created = integerOf(member(frame, "created"));
}

/// The endings after which an answer is all that the model meant to say, or all that the request allowed.
bool endsWhole(const std::string& ending) {
    constexpr std::array known{"",         "stop",          "length",     "tool_calls", "function_call", "tool_use",
                               "end_turn", "stop_sequence", "max_tokens", "eos",        "complete"};
    return std::ranges::count(known, lowercase(ending)) > 0;
}

const ReplyShape* readFrames(const Framing& framing, std::size_t choice, Reading& reading, ParsedReply& parsed) {
    const ReplyShape* shape = nullptr;
    for (const Frame& frame : framing.frames) {
        if (static_cast<std::size_t>(&frame - framing.frames.data()) == framing.errorFrom)
            break;
        Json json;
        try {
            json = parseJson(frame.data);
        } catch (const Error& failure) {
            if (!framing.dangling || &frame != &framing.frames.back())
                reading.error = fmt::format("the reply is not JSON ({})", failure.what());
            break;
        }
        reading.error = errorIn(json);
        if (shape == nullptr)
            shape = shapeOf(json);
        if (shape != nullptr && reading.error.empty()) {
            const std::size_t before = reading.payload.size() + reading.payload.text().size();
            shape->read(json, choice, reading);
            readResponder(json.is_array() ? element(json, choice) : json, parsed.answer);
            if (framing.streamed && reading.payload.size() + reading.payload.text().size() > before)
                parsed.tokenEventEnds.push_back(frame.end);
        }
        if (!reading.error.empty())
            break;
    }
    if (reading.error.empty() && framing.errorFrom != SIZE_MAX)
        reading.error =
            "the stream ended in an error: " +
            (framing.errorFrom < framing.frames.size() ? errorMessage(framing.frames[framing.errorFrom].data) : "");
    return shape;
}

/// Why an answer that ended in good order is still not whole.
std::pair<Outcome, std::string> judgeContent(const Answer& answer, std::optional<std::int64_t> maxTokens,
                                             bool owesReason) {
    const Payload& payload = *answer.payload;
    if (payload.kind() == AnswerKind::Tokens ? payload.text().empty() && payload.size() <= 1 : payload.size() == 0)
        return {Outcome::Empty, "the answer is empty"};
    if (payload.kind() == AnswerKind::Tokens && !endsWhole(payload.ending()))
        return {Outcome::Cut, fmt::format("the server ended it with \"{}\", which is not known to be a whole answer",
                                          shortened(payload.ending(), 60))};
    // Engines drop entries, so their own count comes first.
    std::optional<std::int64_t> length = answer.counts.generatedTokens;
    if (!length && payload.size() > 0)
        length = static_cast<std::int64_t>(payload.size());
    if (payload.ending() == "length" && length && maxTokens && *length < *maxTokens)
        return {Outcome::Cut, fmt::format("it stopped for length after {} of {} tokens; the context may be full",
                                          *length, *maxTokens)};
    if (owesReason && payload.ending().empty() && length && maxTokens && *length < *maxTokens)
        return {Outcome::Cut,
                fmt::format("it ended after {} of {} tokens, and gave no finish_reason", *length, *maxTokens)};
    return {Outcome::Whole, {}};
}

} // namespace

std::string errorMessage(std::string_view body) {
    const std::string message = errorIn(parseJsonOrNull(body));
    return message.empty() ? shortened(validUtf8(trim(body.substr(0, 1000))), 200) : message;
}

ParsedReply parseReply(std::string_view body, const ReplyContext& context) {
    ParsedReply parsed;
    Answer& answer = parsed.answer;
    answer.httpStatus = context.httpStatus;
    if (context.httpStatus < 200 || context.httpStatus > 299) {
        answer.error = context.httpStatus == 0 ? context.transportError
                                               : fmt::format("HTTP {}: {}", context.httpStatus, errorMessage(body));
        return parsed;
    }
    const Framing framing = splitFrames(body);
    Reading reading{.streamed = framing.streamed};
    const ReplyShape* shape = readFrames(framing, context.choice, reading, parsed);
    parsed.shape = shape != nullptr ? shape->name : "";
    answer.payload = std::move(reading.payload).build();
    answer.counts = reading.counts;

    const bool ended =
        shape != nullptr && reading.ended && (framing.done || !framing.streamed || !shape->streamEndsWithDone);
    if (ended && reading.error.empty() && context.transportError != NotForced) {
        std::tie(answer.outcome, answer.error) =
            judgeContent(answer, context.maxTokens ? context.maxTokens : reading.maxTokens,
                         framing.streamed && shape->streamEndsWithDone);
    } else if (shape != nullptr && !ended && reading.error.empty()) {
        answer.outcome = Outcome::Cut;
        answer.error = context.transportError.empty() ? "the reply has no end marker" : context.transportError;
    } else if (!context.transportError.empty()) {
        answer.error = context.transportError;
    } else if (trim(body).empty()) {
        answer.error = "the reply has no body";
    } else {
        answer.error = reading.error.empty() ? "the reply is of no known shape: " + errorMessage(body) : reading.error;
    }
    return parsed;
}

} // namespace neartie
