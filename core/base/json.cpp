#include "base/json.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

namespace neartie {
namespace {

constexpr std::size_t DeepestJson = 128;
// An ordered object finds keys by walking, so a huge one would take quadratic time.
constexpr std::size_t MostJsonKeys = 20000;

std::size_t endOfString(std::string_view text, std::size_t quote) {
    std::size_t at = quote + 1;
    while (at < text.size() && text[at] != '"')
        at += text[at] == '\\' ? 2 : 1;
    return at;
}

/// The length of a literal at the start of `text` that the library would refuse or misread, and what to read instead.
std::pair<std::size_t, std::string_view> oddLiteral(std::string_view text) {
    if (text.starts_with("NaN"))
        return {3, "null"};
    if (text.starts_with("-Infinity"))
        return {9, "-3.4028234663852886e+38"};
    if (text.starts_with("Infinity"))
        return {8, "null"};
    if (text.starts_with("-0") && (text.size() == 2 || contains(",]} \t\r\n", text.substr(2, 1))))
        return {2, "-0.0"};
    return {};
}

/// Checks the limits. Gives a mended copy, or nothing if the text needs no mending.
std::optional<std::string> screenJson(std::string_view text) {
    std::string mended;
    std::size_t copied = 0;
    std::array<std::size_t, DeepestJson + 1> keys{};
    std::size_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '"') {
            at = endOfString(text, at);
        } else if (letter == '{' || letter == '[') {
            if (++depth > DeepestJson)
                throw Error(fmt::format("the JSON is nested deeper than {} levels", DeepestJson));
            keys[depth] = 0;
        } else if (letter == '}' || letter == ']') {
            depth -= depth > 0 ? 1 : 0;
        } else if (letter == ':' && ++keys[depth] > MostJsonKeys) {
            throw Error(fmt::format("a JSON object has more than {} keys", grouped(MostJsonKeys)));
        } else if (letter == 'N' || letter == 'I' || (letter == '-' && (at == 0 || (text[at - 1] | ' ') != 'e'))) {
            if (const auto [length, instead] = oddLiteral(text.substr(at)); length > 0) {
                mended.append(text.substr(copied, at - copied)).append(instead);
                copied = at + length;
                at = copied - 1;
            }
        }
    }
    return copied == 0 ? std::nullopt : std::optional(mended.append(text.substr(copied)));
}

const Json& nullJson() {
    static const Json null;
    return null;
}

} // namespace

Json parseJson(std::string_view text) {
    const std::optional<std::string> mended = screenJson(text);
    try {
        return Json::parse(mended ? std::string_view(*mended) : text);
    } catch (const Json::exception& failure) {
        const std::string_view message = failure.what();
        throw Error(shortened(validUtf8(message.substr(message.find("] ") + 2)), 200));
    }
}

Json parseJsonOrNull(std::string_view text) {
    try {
        return parseJson(text);
    } catch (const Error&) {
        return nullptr;
    }
}

std::string dumpJson(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
    if (const auto* members = object.get_ptr<const Json::object_t*>())
        for (const auto& [name, value] : *members)
            if (name == key)
                return value;
    return nullJson();
}

const Json& element(const Json& array, std::size_t index) {
    return array.is_array() && index < array.size() ? array[index] : nullJson();
}

const Json& arrayAt(const Json& object, std::string_view key) {
    static const Json none = Json::array();
    const Json& value = member(object, key);
    return value.is_array() ? value : none;
}

std::string textOf(const Json& value) {
    return value.is_string() ? value.get<std::string>() : std::string();
}

std::string idOf(const Json& value) {
    constexpr double LargestExact = 0x1p53;
    if (const double number = value.is_number_float() ? value.get<double>() : 0.5;
        number == std::floor(number) && std::abs(number) < LargestExact)
        return std::to_string(static_cast<std::int64_t>(number));
    return value.is_string() ? textOf(value) : dumpJson(value);
}

std::optional<std::int64_t> integerOf(const Json& value) {
    // A file that has been through a data frame spells 7 as 7.0.
    const bool whole = value.is_number_float() && std::abs(value.get<double>()) < 0x1p53 &&
                       std::floor(value.get<double>()) == value.get<double>();
    return value.is_number_integer() || whole ? std::optional(value.get<std::int64_t>()) : std::nullopt;
}

std::optional<double> numberOf(const Json& value) {
    return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

} // namespace neartie
