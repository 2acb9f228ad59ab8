#include "replies/reply.h"

#include "base/error.h"
#include "base/text.h"
#include "evidence/vectors.h"
#include "replies/framing.h"
#include "replies/shape.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace neartie {
namespace {

std::string errorIn(const Json& frame) {
    const Json& error =
        member(frame, "object") == "error" || (member(frame, "type") == "error" && !frame.contains("error")) ? frame
        : frame.contains("detail") ? member(frame, "detail")
                                   : member(frame, "error");
    if (error.is_null())
        return {};
    const std::string message = error.is_string() ? textOf(error) : textOf(member(error, "message"));
    return shortened(message.empty() ? dumpJson(error) : message, 500);
}

/// Every event of a stream may repeat these. The first value of each is kept.
void readResponder(const Json& event, Answer& answer) {
    // The Responses and Messages APIs wrap the reply in their events.
    const Json& wrapped = member(event, member(event, "type") == "message_start" ? "message" : "response");
    const Json& frame = wrapped.is_object() ? wrapped : event;
    const auto keep = [](std::string& kept, const Json& value) {
        if (kept.empty())
            kept = shortened(textOf(value), LongestResponderName);
    };
    keep(answer.responder.model, member(frame, "model"));
    keep(answer.responder.fingerprint, member(frame, "system_fingerprint"));
    keep(answer.responder.provider, member(frame, "provider"));
    for (const Json& endpoint : arrayAt(member(member(frame, "openrouter_metadata"), "endpoints"), "available"))
        if (member(endpoint, "selected") == true)
            keep(answer.responder.provider, member(endpoint, "provider"));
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
            const std::size_t before = reading.size();
            shape->read(json, choice, reading);
            readResponder(json.is_array() ? element(json, choice) : json, parsed.answer);
            if (framing.streamed && reading.size() > before)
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
    if (payload.traits().isGenerated ? payload.text().empty() && payload.size() <= 1 : payload.size() == 0)
        return {Outcome::Empty, "the answer is empty"};
    for (std::size_t input = 0; payload.traits().hasInputs && input < payload.size(); ++input)
        if (standsInForFailure(payload.top(input)))
            return {Outcome::Empty,
                    fmt::format("input {} got only zeros, no number, or the score of a failure", payload.label(input))};
    // For vectors, the limit is the number of inputs that are owed one.
    if (payload.traits().hasInputs && maxTokens && std::cmp_less(payload.size(), *maxTokens))
        return {Outcome::Cut, fmt::format("only {} of {} inputs got a vector or a score", payload.size(), *maxTokens)};
    if (payload.traits().isGenerated && !endsWhole(payload.ending()))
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

ParsedReply joinChoices(std::string_view body, ReplyContext context) {
    const std::size_t asked = std::exchange(context.choice, 0) - EveryChoice;
    ParsedReply joined = parseReply(body, context);
    Answer& all = joined.answer;
    PayloadBuilder payload;
    payload.append(*all.payload);
    const std::size_t count = choicesIn(body);
    std::string ending = all.payload->ending();
    for (context.choice = 1; context.choice < count && all.whole(); ++context.choice) {
        const Answer next = parseReply(body, context).answer;
        payload.appendText(fmt::format("⟦ {}; choice {} ⟧", ending, context.choice));
        payload.append(*next.payload);
        std::tie(all.outcome, all.error, ending) = std::tie(next.outcome, next.error, next.payload->ending());
    }
    if (all.whole() && count < asked) {
        all.outcome = Outcome::Cut;
        all.error = fmt::format("{}: {} of {}", FewerChoices, count, asked);
    }
    payload.setEnding(ending);
    all.payload = std::move(payload).build();
    return joined;
}

/// The native streams of llama-server and SGLang say in each event which of several answers it belongs to.
std::int64_t ownChoiceOf(const Json& frame) {
    return llamaShape().matches(frame) || sglangShape().matches(frame) ? integerOf(member(frame, "index")).value_or(0)
                                                                       : 0;
}

/// Whether this frame belongs to another reply than the frames before it, whose answer has ended.
bool beginsAnotherReply(const Json& frame, const std::string& idBefore) {
    const Json& first = element(member(frame, "choices"), 0);
    // After its last token, a stream may bring its usage, and the tokens of its other choices.
    if (!member(frame, "choices").is_array() || (first.contains("message") && !first.contains("delta")))
        return (shapeOf(frame) != nullptr && ownChoiceOf(frame) <= 0) || !errorIn(frame).empty();
    const bool bringsText =
        !textOf(member(first, "text")).empty() || !textOf(member(member(first, "delta"), "content")).empty();
    return (!first.is_null() && textOf(member(frame, "id")) != idBefore) ||
           (bringsText && integerOf(member(first, "index")).value_or(0) == 0);
}

} // namespace

std::size_t choicesIn(std::string_view body) {
    constexpr std::int64_t MostChoices = 1024;
    std::int64_t count = 1;
    for (const Frame& frame : splitFrames(body).frames) {
        const Json json = parseJsonOrNull(frame.data);
        if (vectorsShape().matches(json))
            return 1;
        count = std::max({count, json.is_array() ? std::ssize(json) : 0, std::ssize(arrayAt(json, "choices")),
                          std::min(ownChoiceOf(json), MostChoices) + 1});
        for (const Json& choice : arrayAt(json, "choices"))
            count = std::max(count, std::min(integerOf(member(choice, "index")).value_or(0), MostChoices) + 1);
    }
    return std::min(count, MostChoices);
}

std::vector<std::string_view> splitReplies(std::string_view text) {
    std::vector<std::string_view> replies;
    std::size_t begin = 0;
    Reading reading{.streamed = true};
    std::string id;
    bool idIsSteady = false; // Some servers give every event an id of its own.
    bool closed = false;
    for (const Frame& frame : splitFrames(text).frames) {
        const Json json = parseJsonOrNull(frame.data);
        const std::string ownId = textOf(member(json, "id"));
        const bool opens = member(json, "type") == "message_start" || member(json, "type") == "response.created" ||
                           (idIsSteady && !ownId.empty() && ownId != id);
        if (closed || (reading.ended ? beginsAnotherReply(json, id) : opens && reading.size() > 0)) {
            replies.push_back(text.substr(begin, frame.begin - begin));
            begin = frame.begin;
            reading = {.streamed = true};
        }
        if (const ReplyShape* shape = shapeOf(json))
            shape->read(json, 0, reading);
        idIsSteady = !ownId.empty() && ownId == id;
        id = ownId;
        const Json& first = element(member(json, "choices"), 0);
        closed = frame.beforeDone || !errorIn(json).empty() || (first.contains("message") && !first.contains("delta"));
    }
    replies.push_back(text.substr(begin));
    return replies;
}

std::string errorMessage(std::string_view body) {
    const std::string message = errorIn(parseJsonOrNull(body));
    return message.empty() ? shortened(validUtf8(trim(body.substr(0, 1000))), 200) : message;
}

ParsedReply parseReply(std::string_view body, const ReplyContext& context) {
    if (context.choice >= EveryChoice)
        return joinChoices(body, context);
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
    // A stream that has said why it ended is whole without `[DONE]`, unless its connection broke.
    const bool broke = reading.mayEndWithDone && framing.streamed && !context.transportError.empty() &&
                       context.transportError != NotForced;
    const bool ended = (reading.ended && !broke) || (reading.mayEndWithDone && framing.done);
    reading.payload.setText(reading.fields.textWith(reading.payload.text(), ended));
    answer.payload = std::move(reading.payload).build();
    answer.counts = reading.counts;

    if (ended && reading.error.empty() && context.transportError != NotForced) {
        std::tie(answer.outcome, answer.error) =
            judgeContent(answer, context.maxTokens ? context.maxTokens : reading.maxTokens,
                         framing.streamed && reading.mayEndWithDone);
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
