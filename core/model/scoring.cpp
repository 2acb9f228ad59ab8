#include "model/scoring.h"

#include "base/patterns.h"
#include "base/text.h"

#include <charconv>
#include <cmath>
#include <regex>

namespace neartie {
namespace {

constexpr std::size_t LongestPattern = 1000;

/// Patterns and answers may come from a stranger's recording. The default matcher recurses once for each character
/// and can take exponential time; this one of libstdc++ does neither.
std::regex compilePattern(const std::string& pattern) {
    return std::regex(pattern, std::regex::ECMAScript | std::regex_constants::__polynomial);
}

/// Digits with their marks: 1,250.5, 1.250,5, 7,5 or .5. A date or a version has no value.
std::optional<long double> valueOfDigits(std::string_view text) {
    static const Pattern withDecimalPoint(R"(([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d+)?)");
    static const Pattern withDecimalComma(R"(([1-9]\d{0,2}(\.\d{3})+|\d+),\d+)");
    const std::string digits = withDecimalPoint.matches(text)   ? replaceAll(text, ",", "")
                               : withDecimalComma.matches(text) ? replaceAll(replaceAll(text, ".", ""), ",", ".")
                                                                : "";
    long double number = 0;
    return std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc()
               ? std::optional(number)
               : std::nullopt;
}

/// Spells LaTeX and Unicode's signs as a keyboard does.
std::string inPlainSigns(std::string_view written) {
    static const Pattern fraction(R"((\\[dt]?frac\{[^{}]*\}\{[^{}]*\}))");
    static const Pattern raised("((?:⁻|⁰|¹|²|³|⁴|⁵|⁶|⁷|⁸|⁹)+)");
    static const Pattern spacedThousands(R"(\b([1-9]\d{0,2}(?:[ '’\x{A0}]\d{3})+)\b)");
    static const Pattern anyButDigits(R"((\D+))");
    static const Pattern power(R"(\d(\*\*)-?\d)");
    std::string text = spacedThousands.replaceAll(written, [](std::string_view each) {
        return anyButDigits.replaceAll(each, [](std::string_view) { return ","; });
    });
    text = power.replaceAll(text, [](std::string_view) { return "^"; });
    text = fraction.replaceAll(
        text, [](std::string_view each) { return " " + replaceAll(each.substr(each.find('{')), "}{", "/"); });
    text = raised.replaceAll(text, [](std::string_view each) { return "^" + std::string(each); });
    for (const auto& [sign, plain] : std::initializer_list<std::pair<const char*, const char*>>{
             {"−", "-"},         {"–", "-"},         {"**", ""},      {"\\$", ""},    {"€", ""},   {"£", ""},
             {"\\!", ""},        {"\\sqrt", "sqrt"}, {"√", "sqrt"},   {"\\pi", "pi"}, {"π", "pi"}, {" thousand", "e3"},
             {" million", "e6"}, {" billion", "e9"}, {"⁻", "-"},      {"⁰", "0"},     {"¹", "1"},  {"²", "2"},
             {"³", "3"},         {"⁴", "4"},         {"⁵", "5"},      {"⁶", "6"},     {"⁷", "7"},  {"⁸", "8"},
             {"⁹", "9"},         {"½", " 1/2"},      {"¼", " 1/4"},   {"¾", " 3/4"},  {"×", "*"},  {"\\times", "*"},
             {"\\cdot", "*"},    {"\u202F", ","},    {"\u2009", ","}, {"\\,", ","},   {"{", ""},   {"}", ""},
             {"$", ""},          {"- ", "-\t"}})
        text = replaceAll(text, sign, plain);
    return text;
}

/// A number with its fraction or its power: -1/2, 1 1/2, 1e3, 10^5, 1.5 * 10^3.
std::optional<long double> wholeNumberIn(std::string_view text) {
    static const Pattern number(
        R"((-?)(?:(\d+) +)?([\d.,]+)(?: ?/ ?([\d.,]+)|(?:[eE]| ?[*x] ?10\^)([-+]?\d+)|\^(-?[\d.]+))?)");
    const auto parts = number.groupsOf(text);
    std::optional<long double> value = parts ? valueOfDigits((*parts)[2]) : std::nullopt;
    if (!value)
        return std::nullopt;
    const auto exponent = [&](std::size_t group) { return std::strtod(std::string((*parts)[group]).c_str(), nullptr); };
    if (!(*parts)[3].empty())
        value = valueOfDigits((*parts)[1]).value_or(0) + *value / valueOfDigits((*parts)[3]).value_or(NAN);
    else if (!(*parts)[1].empty())
        return std::nullopt;
    else
        value = (*parts)[5].empty() ? *value * std::pow(10.0L, exponent(4)) : std::pow(*value, exponent(5));
    return parts->front().empty() ? *value : -*value;
}

/// Empty if there is none, and also if the last run of digits is something else, such as a time, a date or a version.
std::optional<long double> lastNumberIn(std::string_view written) {
    // A dash after a digit or a letter is a range or a hyphen. The digits of m^2, CO2, sqrt2 and pi/2 are no number.
    static const Pattern run(
        R"(([a-zA-Z][\^/]?\d+|[a-zA-Z]\^-\d+|(?:\B-)?(?:\d+ \d+/\d+|(?:\d+|\B\.\d+)(?:(?:[.,:]| ?/ ?|[eE][-+]?|(?: ?[*x] ?10)?\^-?)\d+)*)))");
    static const Pattern list(R"(-?\d+(,\d+){2,})");
    const std::string text = inPlainSigns(written);
    std::vector<std::string_view> runs = run.findAll(text);
    std::erase_if(runs,
                  [](std::string_view each) { return std::isalpha(static_cast<unsigned char>(each.front())) != 0; });
    if (runs.empty())
        return std::nullopt;
    const std::optional<long double> whole = wholeNumberIn(runs.back());
    return whole || !list.matches(runs.back()) ? whole : valueOfDigits(split(runs.back(), ',').back());
}

} // namespace

bool hasDecimalComma(std::string_view expected) {
    static const Pattern number(R"(-?[\d.]+,\d+)");
    return number.matches(trim(expected)) && !hasAmbiguousMark(expected);
}

bool hasAmbiguousMark(std::string_view expected) {
    static const Pattern number(R"(-?[1-9]\d{0,2}[.,]\d{3})");
    return number.matches(trim(expected));
}

std::optional<bool> isRightAnswer(std::string_view answer, const std::string& expected, std::string_view rule) {
    if (expected.empty())
        return std::nullopt;
    if (const std::size_t end = answer.rfind("</think>"); end != std::string_view::npos)
        answer.remove_prefix(end + std::string_view("</think>").size());
    // GSM8K gives the working too, and then the number after these signs.
    const bool expectsNumber = wholeNumberIn(trim(inPlainSigns(expected))) || contains(expected, "#### ");
    if (rule == "last-number" || (rule.empty() && expectsNumber)) {
        const std::optional<long double> right = lastNumberIn(expected);
        const std::optional<long double> given = lastNumberIn(answer);
        // 1e-1 and 0.1 may be one rounding apart.
        return right ? std::optional(given && std::abs(*given - *right) <= 1e-18L * std::abs(*right)) : std::nullopt;
    }
    if (rule != "regex")
        return trim(answer) == trim(expected);
    try {
        return expected.size() > LongestPattern
                   ? std::nullopt
                   : std::optional(std::regex_search(answer.begin(), answer.end(), compilePattern(expected)));
    } catch (const std::regex_error&) {
        return std::nullopt;
    }
}

} // namespace neartie
