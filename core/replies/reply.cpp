#include "replies/reply.h"

#include "base/error.h"
#include "base/text.h"
#include "replies/framing.h"
#include "replies/shape.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

const Shape* shapeOf(const Json& frame) {
    static const std::vector<Shape> shapes{decisionShape(), tgiShape(),    openAiShape(),
                                           llamaShape(),    ollamaShape(), sglangShape()};
    const auto found = std::ranges::find_if(shapes, [&](const Shape& shape) { return shape.matches(frame); });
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

const Shape* readFrames(const Framing& framing, std::size_t choice, Reading& reading, ParsedReply& parsed) {
    const Shape* shape = nullptr;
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
    const Shape* shape = readFrames(framing, context.choice, reading, parsed);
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
