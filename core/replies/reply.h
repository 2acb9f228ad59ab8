#pragma once

#include "evidence/answer.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// Goes up whenever the same reply is read as another answer, so that `verify` does not take that for tampering.
inline constexpr int ParserVersion = 1;

/// As a transport error, this fails a reply that is otherwise whole.
inline constexpr std::string_view NotForced = "the server did not score the tokens that it was given";

/// What is known of a reply besides its body.
struct ReplyContext {
    int httpStatus = 200; ///< 0: no reply came.
    std::string transportError;
    std::optional<std::int64_t> maxTokens;
    std::size_t choice = 0; ///< Which answer of a reply that holds several.
};

struct ParsedReply {
    Answer answer;
    std::string shape; ///< Empty if the body is of no known shape.
    /// For a stream: where in the body each event that brought tokens or text ends.
    std::vector<std::size_t> tokenEventEnds;
};

/// Reads a body of any known shape, streamed or not. It never throws: a bad body is a failed answer.
ParsedReply parseReply(std::string_view body, const ReplyContext& context = {});

/// The message of an error body of any engine, or the start of the body itself.
std::string errorMessage(std::string_view body);

} // namespace neartie
