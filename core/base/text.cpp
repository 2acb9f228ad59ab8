#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace neartie {
namespace {

char32_t codePoint(std::string_view character) {
    const auto lead = static_cast<unsigned char>(character[0]);
    char32_t value = character.size() == 1 ? lead : lead & (0xFFU >> (character.size() + 1));
    for (const char next : character.substr(1))
        value = (value << 6U) | (static_cast<unsigned char>(next) & 0x3FU);
    return value;
}

bool steersDisplay(char32_t point) {
    return point < 0x20 || (point >= 0x7F && point <= 0x9F) || (point >= 0x2028 && point <= 0x202E) ||
           (point >= 0x2066 && point <= 0x2069);
}

template <typename Append>
std::string mapCharacters(std::string_view bytes, Append append) {
    std::string out;
    out.reserve(bytes.size());
    while (!bytes.empty()) {
        const std::size_t length = characterLength(bytes);
        if (length == 0)
            out += fmt::format("\\x{:02X}", static_cast<unsigned char>(bytes[0]));
        else
            append(out, bytes.substr(0, length));
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return out;
}

std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string_view trim(std::string_view text) {
    const auto first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string lowercase(std::string_view text) {
    std::string out(text);
    for (char& letter : out)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    return out;
}

std::string capitalised(std::string text) {
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z')
        text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

std::string uncapitalised(std::string text) {
    return text.starts_with("Neartie") ? text : text.replace(0, 1, lowercase(text.substr(0, 1)));
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string out;
    for (auto at = text.find(from); at != std::string_view::npos && !from.empty(); at = text.find(from)) {
        out.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return out.append(text);
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string listed(std::span<const std::string> parts, std::string_view conjunction) {
    if (parts.size() < 2)
        return join(parts, "");
    return fmt::format("{} {} {}", join(parts.first(parts.size() - 1), ", "), conjunction, parts.back());
}

std::string grouped(std::size_t count) {
    return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string figure(double value) {
    const double size = std::abs(value);
    if (size == 0)
        return "0";
    if (size < 1e-3)
        return fmt::format("{:.1e}", value);
    return size < 99.5 ? fmt::format("{:.2g}", value) : fmt::format("{:.0f}", value);
}

std::string duration(double seconds) {
    if (seconds < 90)
        return fmt::format("{:.0f} s", seconds);
    return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::size_t characterLength(std::string_view text) {
    if (text.empty())
        return 0;
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80)
        return 1;
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length)
        return 0;
    for (const char next : text.substr(1, length - 1))
        if ((static_cast<unsigned char>(next) & 0xC0U) != 0x80)
            return 0;
    const char32_t point = codePoint(text.substr(0, length));
    const bool overlong = (length == 3 && point < 0x800) || (length == 4 && point < 0x10000);
    return overlong || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF) ? 0 : length;
}

std::size_t characterCount(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; });
}

std::string validUtf8(std::string_view bytes) {
    return mapCharacters(bytes, [](std::string& out, std::string_view character) { out += character; });
}

std::string printable(std::string_view bytes, bool keepLines) {
    return mapCharacters(bytes, [keepLines](std::string& out, std::string_view character) {
        const char32_t point = codePoint(character);
        if (!steersDisplay(point) || (keepLines && (point == '\n' || point == '\t')))
            out += character;
        else if (point == '\n' || point == '\t' || point == '\r')
            out += point == '\n' ? "\\n" : point == '\t' ? "\\t" : "\\r";
        else if (point < 0x80)
            out += fmt::format("\\x{:02X}", static_cast<unsigned>(point));
        else
            out += fmt::format("\\u{:04X}", static_cast<unsigned>(point));
    });
}

std::string shortened(std::string_view text, std::size_t characters) {
    if (characterCount(text) <= characters)
        return std::string(text);
    std::size_t end = 0;
    for (std::size_t kept = 1; kept < characters; ++kept)
        end += std::max<std::size_t>(characterLength(text.substr(end)), 1);
    return std::string(text.substr(0, end)) + "…";
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
    const std::string wanted = lowercase(word.substr(0, 100));
    const auto best = std::ranges::min_element(
        candidates, {}, [&](const std::string& candidate) { return editDistance(wanted, lowercase(candidate)); });
    return best == candidates.end() ? std::string() : *best;
}

} // namespace neartie
