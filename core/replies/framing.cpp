#include "replies/framing.h"

#include "base/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace neartie {
namespace {

bool isEventStream(std::string_view body) {
    constexpr std::array<std::string_view, 6> fields{"data:", "event:", "id:", "retry:", "error:", ":"};
    return std::ranges::any_of(fields, [&](std::string_view field) { return body.starts_with(field); });
}

bool isWholeValue(std::string_view line) {
    return (line.starts_with('{') && line.ends_with('}')) || (line.starts_with('[') && line.ends_with(']'));
}

bool isJsonLines(std::string_view body) {
    const std::size_t end = body.find('\n');
    return end != std::string_view::npos && isWholeValue(trim(body.substr(0, end))) &&
           (trim(body.substr(end)).starts_with('{') || trim(body.substr(end)).starts_with('['));
}

void noteDone(Framing& framing) {
    framing.done = true;
    if (!framing.frames.empty())
        framing.frames.back().beforeDone = true;
}

void addEventLine(Framing& framing, std::string_view line, std::size_t begin, std::size_t end, bool& open) {
    if (line.empty())
        open = false;
    // Older llama-server builds send a failure in a field of its own.
    if (line.starts_with("error:"))
        framing.frames.push_back({"{\"error\":" + std::string(line.substr(6)) + "}", end, begin});
    if (line.starts_with("event:") && trim(line.substr(6)) == "error")
        framing.errorFrom = std::min(framing.errorFrom, framing.frames.size());
    if (!line.starts_with("data:"))
        return;
    const std::string_view data = trim(line.substr(5));
    if (data == "[DONE]") {
        noteDone(framing);
    } else if (open) {
        framing.frames.back().data.append("\n").append(data);
        framing.frames.back().end = end;
    } else if (!data.empty()) {
        framing.frames.push_back({std::string(data), end, begin});
        // An event may span lines. Saved streams often lose their blank lines, so a whole object closes it too.
        open = !isWholeValue(data);
    }
}

} // namespace

Framing splitFrames(std::string_view body) {
    const bool events = isEventStream(trim(body));
    if (!events && !isJsonLines(trim(body)))
        return {.frames = {{std::string(body), body.size()}}};
    Framing framing{.streamed = true};
    bool open = false;
    for (std::size_t begin = 0; begin < body.size();) {
        const std::size_t end = std::min(body.find('\n', begin), body.size());
        const std::string_view line = trim(body.substr(begin, end - begin));
        if (events)
            addEventLine(framing, line, begin, end, open);
        else if (line == "[DONE]")
            noteDone(framing);
        else if (!line.empty())
            framing.frames.push_back({std::string(line), end, begin});
        begin = end + 1;
    }
    framing.dangling = !framing.frames.empty() && framing.frames.back().end == body.size();
    return framing;
}

std::string rewriteFrames(const std::string& body, const Framing& framing,
                          const std::function<std::string(std::string_view)>& other,
                          const std::function<void(Json&)>& event) {
    std::string rewritten;
    std::size_t copied = 0;
    // Between the values stand the fields of the stream itself, and comments, which can say anything.
    const auto addGap = [&](std::size_t end) {
        const char* separator = "";
        for (const std::string_view line : split(std::string_view(body).substr(copied, end - copied), '\n')) {
            const bool isField = line.starts_with("data:") || line.starts_with("event:");
            rewritten.append(std::exchange(separator, "\n"))
                .append(isField && line.size() < 60 ? std::string(line) : other(line));
        }
    };
    for (const Frame& frame : framing.frames) {
        const std::size_t at = body.find(frame.data, copied);
        const Json original = parseJsonOrNull(frame.data);
        if (at == std::string::npos)
            continue;
        Json json = original;
        event(json);
        addGap(at);
        rewritten += original.is_null() ? other(frame.data)
                     : json == original ? std::string(frame.data)
                                        : dumpJson(json);
        copied = at + frame.data.size();
    }
    addGap(body.size());
    return rewritten;
}

bool reportsError(const Json& event) {
    return !member(event, "error").is_null() || event.contains("detail") || member(event, "object") == "error";
}

} // namespace neartie
