#include "wording/terms.h"

#include "base/text.h"
#include "model/names.h"

#include <array>
#include <map>
#include <variant>

namespace neartie {

Probe::Words factorsInWords(const std::vector<std::string>& factors, AnswerKind kind) {
    std::vector<std::string> words;
    bool plural = factors.size() > 1;
    for (const std::string& factor : factors) {
        words.push_back(traitsOf(factor, kind).words.factor);
        plural = plural || traitsOf(factor, kind).words.plural;
    }
    return {.factor = listed(words), .plural = plural};
}

std::string_view describe(AnswerChange change, const KindTraits& terms) {
    switch (change) {
    case AnswerChange::None:
        return "nothing changed";
    case AnswerChange::Ending:
        return "the way of ending changed";
    case AnswerChange::Experts:
        return "the choice of experts changed";
    case AnswerChange::Numbers:
        return terms.onlyNumbersChanged;
    case AnswerChange::Tokens:
        return "the tokens, but not the text, changed";
    case AnswerChange::Result:
        return terms.resultChanged;
    }
    return {};
}

std::string describe(const Share& share, std::string_view noun) {
    return fmt::format("{} of {}", grouped(share.count), noun.empty() ? grouped(share.of) : counted(share.of, noun));
}

std::string joinSentences(std::vector<std::string> parts) {
    std::erase(parts, "");
    return join(parts, " ");
}

void addOnce(std::vector<std::string>& list, const std::string& item) {
    if (!item.empty() && std::ranges::count(list, item) == 0)
        list.push_back(item);
}

std::string describeVariant(const std::string& variant) {
    const std::string_view first = split(variant, ' ').front();
    if (first == probe::Forced || first == probe::Quality)
        return "scored on a fixed text";
    if (first == "rescored")
        return "its own answer, read again as a prompt";
    // One that is made from earlier answers ends in their hash, which tells a reader nothing.
    const std::string_view last = split(variant, ' ').back();
    const bool hashed =
        last.size() == 8 && last != variant && last.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    return "a changed request: " + variant.substr(0, variant.size() - (hashed ? last.size() + 1 : 0));
}

} // namespace neartie
