#pragma once

#include "evidence/answer.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// Goes up whenever the same reply is read as another answer, so that `verify` does not take that for tampering.
inline constexpr int ParserVersion = 5;

/// As a transport error, this fails a reply that is otherwise whole.
inline constexpr std::string_view NotForced = "the server did not score the tokens that it was given";

/// Begins the error of a reply that lacks some of the choices that its request asked for.
inline constexpr std::string_view FewerChoices = "the reply has fewer choices than were asked for";

/// As a reply's `choice`: all of its choices as one answer, end to end. So choice i is compared with choice i. If the
/// request says how many it wants, that number is added.
inline constexpr std::size_t EveryChoice = 1'000'000'000;

/// What is known of a reply besides its body.
struct ReplyContext {
    int httpStatus = 200; ///< 0: no reply came.
    std::string transportError;
    std::optional<std::int64_t> maxTokens;
    /// Which answer of a reply that holds several. For vectors: which of the prompt's inputs was sent first.
    std::size_t choice = 0;
};

struct ParsedReply {
    Answer answer;
    std::string shape; ///< Empty if the body is of no known shape.
    /// For a stream: where in the body each event that brought tokens or text ends.
    std::vector<std::size_t> tokenEventEnds;
};

/// Reads a body of any known shape, streamed or not. It never throws: a bad body is a failed answer.
ParsedReply parseReply(std::string_view body, const ReplyContext& context = {});

/// How many answers a reply holds: at least 1, and at most 1024.
std::size_t choicesIn(std::string_view body);

/// Splits a text of events or JSON lines where one reply has ended and another begins.
std::vector<std::string_view> splitReplies(std::string_view text);

/// The message of an error body of any engine, or the start of the body itself.
std::string errorMessage(std::string_view body);

} // namespace neartie
