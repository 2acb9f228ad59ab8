#include "model/scoring.h"

#include "base/text.h"

#include <charconv>
#include <regex>

namespace neartie {
namespace {

constexpr std::size_t LongestPattern = 1000;

/// Patterns and answers may come from a stranger's recording. The default matcher recurses once for each character
/// and can take exponential time; this one of libstdc++ does neither.
std::regex compilePattern(const std::string& pattern) {
    return std::regex(pattern, std::regex::ECMAScript | std::regex_constants::__polynomial);
}

std::optional<double> numberIn(std::string_view text) {
    const std::string digits = replaceAll(trim(text), ",", "");
    double number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> lastNumberIn(std::string_view written) {
    const std::string text = replaceAll(replaceAll(replaceAll(written, "\u2212", "-"), "{,}", ","), "$", "");
    // A dash after a digit or a letter is a range or a hyphen, and a comma counts only before three digits.
    static const std::regex number(R"((\B-)?(\d{1,40}(,\d{3}(?!\d)){0,12}(\.\d{1,40})?|\B\.\d{1,40}))");
    std::optional<double> last;
    for (std::cregex_iterator each(text.data(), text.data() + text.size(), number), end; each != end; ++each)
        last = numberIn(each->str());
    return last;
}

} // namespace

std::optional<bool> isRightAnswer(std::string_view answer, const std::string& expected, std::string_view rule) {
    if (expected.empty())
        return std::nullopt;
    if (const std::size_t end = answer.rfind("</think>"); end != std::string_view::npos)
        answer.remove_prefix(end + std::string_view("</think>").size());
    // GSM8K gives the working too, and then the number after these signs.
    const bool expectsNumber = numberIn(expected) || contains(expected, "#### ");
    if (rule == "last-number" || (rule.empty() && expectsNumber)) {
        const std::optional<double> right = lastNumberIn(expected);
        return right ? std::optional(lastNumberIn(answer) == right) : std::nullopt;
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
