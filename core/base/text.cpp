#include "base/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace neartie {
namespace {

struct Character {
    std::size_t length = 0; ///< 0 if the bytes are not UTF-8.
    utf8proc_int32_t point = 0;
};

Character firstCharacter(std::string_view text) {
    Character character;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character.point);
    character.length = std::max<utf8proc_ssize_t>(length, 0);
    return character;
}

bool continuesCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

/// Controls, line and paragraph separators, and the characters that change the direction of the text after them.
bool steersDisplay(utf8proc_int32_t point) {
    constexpr std::array directions{UTF8PROC_BIDI_CLASS_LRE, UTF8PROC_BIDI_CLASS_RLE, UTF8PROC_BIDI_CLASS_LRO,
                                    UTF8PROC_BIDI_CLASS_RLO, UTF8PROC_BIDI_CLASS_PDF, UTF8PROC_BIDI_CLASS_LRI,
                                    UTF8PROC_BIDI_CLASS_RLI, UTF8PROC_BIDI_CLASS_FSI, UTF8PROC_BIDI_CLASS_PDI};
    const utf8proc_property_t& property = *utf8proc_get_property(point);
    return property.category == UTF8PROC_CATEGORY_CC || property.category == UTF8PROC_CATEGORY_ZL ||
           property.category == UTF8PROC_CATEGORY_ZP ||
           std::ranges::find(directions, property.bidi_class) != directions.end();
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

bool isAmong(std::string_view word, std::string_view list) {
    return !word.empty() && !contains(word, " ") && contains(list, fmt::format(" {} ", word));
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
    return firstCharacter(text).length;
}

std::string characterOf(char32_t codePoint) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    return {bytes.begin(),
            bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(codePoint), bytes.data())};
}

char32_t codePointOf(std::string_view text) {
    utf8proc_int32_t codePoint = 0;
    utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &codePoint);
    return static_cast<char32_t>(codePoint);
}

std::size_t characterCount(std::string_view text) {
    return text.size() - std::ranges::count_if(text, continuesCharacter);
}

std::size_t columnCount(std::string_view text) {
    std::size_t columns = 0;
    for (; !text.empty(); text.remove_prefix(std::max<std::size_t>(characterLength(text), 1)))
        columns += utf8proc_charwidth(firstCharacter(text).point);
    return columns;
}

std::size_t characterStart(std::string_view text, std::size_t offset) {
    offset = std::min(offset, text.size());
    while (offset > 0 && offset < text.size() && continuesCharacter(text[offset]))
        --offset;
    return offset;
}

std::string validUtf8(std::string_view bytes) {
    return mapCharacters(bytes, [](std::string& out, std::string_view character) { out += character; });
}

std::string printable(std::string_view bytes, bool keepLines) {
    return mapCharacters(bytes, [keepLines](std::string& out, std::string_view character) {
        const utf8proc_int32_t point = firstCharacter(character).point;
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
