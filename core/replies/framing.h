#pragma once

#include "base/json.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// One JSON text of a body.
struct Frame {
    std::string data;
    std::size_t end = 0;     ///< Where it ends in the body.
    std::size_t begin = 0;   ///< Where its first line begins.
    bool beforeDone = false; ///< `[DONE]` comes next.
};

struct Framing {
    bool streamed = false;
    bool done = false;                ///< The stream had `data: [DONE]`.
    bool dangling = false;            ///< The last frame lacks its line break, so it may be only a part.
    std::size_t errorFrom = SIZE_MAX; ///< The frame after `event: error`.
    std::vector<Frame> frames;
};

/// Splits server-sent events or NDJSON. Any other body is one frame.
Framing splitFrames(std::string_view body);

/// The body with each JSON value rewritten by `event`, and any other text by `other`. A value that does not change
/// keeps its bytes.
std::string rewriteFrames(const std::string& body, const Framing& framing,
                          const std::function<std::string(std::string_view)>& other,
                          const std::function<void(Json&)>& event);
/// Whether an event tells of an error in place of an answer.
bool reportsError(const Json& event);

} // namespace neartie
