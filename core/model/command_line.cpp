#include "model/command_line.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <utility>

namespace neartie {
namespace {

/// Appends a quoted part, and gives the place of its closing quote.
std::size_t readQuoted(std::string_view line, std::size_t at, std::string& word) {
    const char quote = line[at];
    for (++at; at < line.size() && line[at] != quote; ++at) {
        const bool escape =
            quote == '"' && line[at] == '\\' && at + 1 < line.size() && contains("\"\\$`\n", line.substr(at + 1, 1));
        if (!escape || line[++at] != '\n')
            word += line[at];
    }
    if (at == line.size())
        throw Error(std::string("A ") + quote + " is never closed. Close it, or put a backslash before it.");
    return at;
}

/// The same for $'...', as a browser's "Copy as cURL" writes it. JSON reads \\uXXXX itself, so that is kept.
std::size_t readEscaped(std::string_view line, std::size_t at, std::string& word) {
    for (at += 2; at < line.size() && line[at] != '\''; ++at) {
        const char next = line[at] == '\\' && at + 1 < line.size() ? line[at + 1] : '\0';
        const std::size_t known = next == 0 ? std::string_view::npos : std::string_view("ntr\\'\"").find(next);
        word += known == std::string_view::npos ? line[at] : "\n\t\r\\'\""[known];
        at += known == std::string_view::npos ? 0 : 1;
    }
    if (at == line.size())
        throw Error("A $' is never closed. Close it.");
    return at;
}

} // namespace

std::vector<std::string> splitCommand(std::string_view text) {
    const std::string line = replaceAll(text, "\r\n", "\n");
    std::vector<std::string> words;
    bool inWord = false;
    const auto word = [&]() -> std::string& {
        return std::exchange(inWord, true) ? words.back() : words.emplace_back();
    };
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        if (letter == ' ' || letter == '\t' || letter == '\n')
            inWord = false;
        else if (letter == '$' && line[at + 1] == '\'')
            at = readEscaped(line, at, word());
        else if (letter == '\'' || letter == '"')
            at = readQuoted(line, at, word());
        else if (letter != '\\' || at + 1 == line.size() || line[++at] != '\n')
            word() += line[at];
    }
    return words;
}

std::string joinCommand(std::span<const std::string> words) {
    std::vector<std::string> quoted;
    for (const std::string& word : words) {
        const bool plain =
            !word.empty() && !(contains(word, "{") && contains(word, ",")) &&
            std::ranges::all_of(word, [](unsigned char letter) {
                return std::isalnum(letter) != 0 || letter >= 0x80 ||
                       std::string_view("-_./:=,@+%{}").find(static_cast<char>(letter)) != std::string::npos;
            });
        quoted.push_back(plain ? word : "'" + replaceAll(word, "'", "'\\''") + "'");
    }
    return join(quoted, " ");
}

std::string flagValue(std::span<const std::string> words, std::string_view flag) {
    std::string value;
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (words[index] == flag && index + 1 < words.size())
            value = words[index + 1];
        else if (words[index].starts_with(std::string(flag) + "="))
            value = words[index].substr(flag.size() + 1);
    }
    return value;
}

} // namespace neartie
