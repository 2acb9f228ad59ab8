#include "base/json_values.h"

#include "base/error.h"
#include "base/patterns.h"
#include "base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

Error errorAt(std::string_view text, std::size_t at, const Path& file, std::string_view message) {
    return Error(
        fmt::format("{}, line {}: {}", file.string(), 1 + std::ranges::count(text.substr(0, at), '\n'), message));
}

} // namespace

std::size_t endOfJsonValue(std::string_view text, std::size_t at) {
    if (!contains("{[\"", text.substr(at, 1)))
        return std::min(text.find_first_of(",\n", at), text.size());
    int depth = 0;
    for (bool quoted = false; at < text.size(); ++at) {
        const char letter = text[at];
        if (quoted && letter == '\\')
            ++at;
        else if (letter == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += letter == '{' || letter == '[' ? 1 : letter == '}' || letter == ']' ? -1 : 0;
        if ((depth == 0 && !quoted) || (quoted && letter == '\n'))
            return at + 1;
    }
    return text.size();
}

void forEachJsonValue(std::string_view text, const Path& file, const std::function<void(const Json&)>& use) {
    // Joined files can have a byte-order mark between their values.
    constexpr std::string_view between = " \t\r\n,\xEF\xBB\xBF";
    std::size_t at = text.find_first_not_of(between);
    if (at != std::string_view::npos && text[at] == '[') {
        const std::size_t end = endOfJsonValue(text, at);
        if (text[end - 1] == ']' && trim(text.substr(end)).empty()) {
            text = text.substr(0, end - 1);
            ++at;
        }
    }
    while ((at = text.find_first_not_of(between, at)) != std::string_view::npos) {
        const std::size_t end = std::min(endOfJsonValue(text, at), text.size());
        Json value;
        try {
            value = parseJson(text.substr(at, end - at));
        } catch (const Error& failure) {
            throw errorAt(
                text, at, file,
                fmt::format("The value that starts here is not valid JSON ({}). Mend or remove it.", failure.what()));
        }
        try {
            use(value);
        } catch (const Error& failure) {
            throw errorAt(text, at, file, failure.what());
        }
        at = end;
    }
}

bool hasJsonKey(std::string_view text, std::string_view key) {
    if (!trim(text).starts_with('{') && !trim(text).starts_with('['))
        return false;
    const std::string quoted = fmt::format("\"{}\"", key);
    for (std::size_t at = 0; (at = text.find(quoted, at)) != std::string_view::npos;)
        if (at += quoted.size(); trim(text.substr(at, 16)).starts_with(':'))
            return true;
    return false;
}

std::string onlyJsonValuesOf(std::string_view text) {
    static const Pattern lead(R"((?s)([^{\n#]*?)(?:\[\s*)?\{\s*".*)");
    constexpr std::size_t LongestLead = 300;
    std::string values;
    for (std::size_t at = 0; at < text.size();) {
        if (const auto found = lead.groupsOf(text.substr(at, LongestLead))) {
            at += found->front().size();
            const std::size_t end = std::min(endOfJsonValue(text, at), text.size());
            values += text.substr(at, end - at);
            at = end;
        } else {
            at = std::min(text.find('\n', at), text.size()) + 1;
            values += '\n';
        }
    }
    return values;
}

std::string readLines(const Path& file) {
    std::string text = replaceAll(readTextFile(file), "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
        length = characterLength(std::string_view(text).substr(at));
        if (length == 0 || text[at] == '\0')
            throw errorAt(text, at, file,
                          fmt::format("The byte 0x{:02X} is not UTF-8 text. Save the file as UTF-8.",
                                      static_cast<unsigned char>(text[at])));
    }
    return text;
}

} // namespace neartie
