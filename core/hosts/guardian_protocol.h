#pragma once

#include <string>
#include <string_view>

/// What Neartie and neartie-guardian say to each other over a socket pair. A message is a tag, a text and a NUL.
/// The end of Neartie's side, however it comes, is the order to stop.
namespace neartie::guardian {

inline constexpr int ControlDescriptor = 3;
/// The reading end of the pipe that is the guardian's, and so the server's, standard output and error.
inline constexpr int OutputDescriptor = 4;

enum class Tag : char {
    // To the guardian.
    FreshFolder = 'f',
    Folder = 'd',
    Variable = 'e',
    Program = 'p',
    Argument = 'a',
    StopProgram = 'q',
    StopArgument = 's',
    StopMilliseconds = 't',
    Launch = 'l',
    // From the guardian.
    Running = 'R',
    Failed = 'F',
    Note = 'N',
    Ended = 'E',
};

inline std::string message(Tag tag, std::string_view text = {}) {
    std::string bytes(1, static_cast<char>(tag));
    bytes += text;
    bytes += '\0';
    return bytes;
}

/// Calls `handle(tag, text)` for each whole message in `bytes`, and leaves the rest there.
template <typename Handle>
void takeMessages(std::string& bytes, Handle handle) {
    std::size_t start = 0;
    for (std::size_t end = 0; (end = bytes.find('\0', start)) != std::string::npos; start = end + 1)
        if (end > start)
            handle(static_cast<Tag>(bytes[start]), bytes.substr(start + 1, end - start - 1));
    bytes.erase(0, start);
}

} // namespace neartie::guardian
