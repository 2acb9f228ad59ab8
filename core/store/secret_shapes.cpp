#include "store/secret_shapes.h"

#include "base/text.h"
#include "model/harmless.h"
#include "store/mask_marks.h"

#include <algorithm>

namespace neartie {
namespace {

constexpr std::size_t LongestLabel = 80;

bool isKeyLetter(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
}

/// Builds a copy of a text in which some spans, given from left to right, are masked.
class MaskedCopy {
public:
    MaskedCopy(std::string_view text, const SparedValues& spared) : m_text(text), m_spared(spared) {}

    void mask(std::string_view value, std::string_view quote = {}) {
        const auto begin = static_cast<std::size_t>(value.data() - m_text.data());
        if (begin < m_copied || holdsNoSecret(value) || markLength(value) > 0 || m_spared.contains(value))
            return;
        m_copy.append(m_text.substr(m_copied, begin - m_copied)).append(quote).append(MaskMark).append(quote);
        m_copied = begin + value.size();
    }

    std::string finish() const { return m_copy + std::string(m_text.substr(m_copied)); }

private:
    std::string_view m_text;
    const SparedValues& m_spared;
    std::string m_copy;
    std::size_t m_copied = 0;
};

/// The quote that `text` starts with. It has a backslash where JSON is quoted within JSON.
std::string_view quoteAt(std::string_view text) {
    const std::size_t at = text.starts_with('\\') ? 1 : 0;
    return text.substr(0, at < text.size() && (text[at] == '"' || text[at] == '\'') ? at + 1 : 0);
}

void skipSpaces(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

void skipScheme(std::string_view& text) {
    for (const std::string_view scheme : {"bearer ", "basic ", "token ", "digest ", "negotiate ", "apikey "})
        if (lowercase(text.substr(0, scheme.size())) == scheme)
            text.remove_prefix(scheme.size());
}

/// Takes a quoted or a bare value off `rest`.
std::string_view takeValue(std::string_view& rest, std::string_view bareEnds) {
    const std::string_view quote = quoteAt(rest);
    rest.remove_prefix(quote.size());
    skipScheme(rest);
    std::size_t end = quote.empty() ? std::min(rest.find_first_of(bareEnds), rest.size()) : 0;
    while (!quote.empty() && end < rest.size() && rest[end] != '\n' && !rest.substr(end).starts_with(quote))
        end = std::min(end + (rest[end] == '\\' ? 2 : 1), rest.size());
    const std::string_view value = rest.substr(0, end);
    rest.remove_prefix(end + (rest.substr(end).starts_with(quote) ? quote.size() : 0));
    return value;
}

/// Engines speak of tokens, keys and passes all the time: "token = 2", "key: general.name", "token": "Hello".
bool isEngineTalk(std::string_view name, std::string_view value, bool tight) {
    const std::string lower = lowercase(name);
    const bool bare = contains(" token key pass pin sig signature pat auth ", " " + lower + " ");
    const bool token = lower.ends_with("token") && !name.starts_with('-');
    if (token && (value.starts_with('<') || (isNumeric(value) && value.size() <= 6)))
        return true;
    const bool mixed = value.size() >= 6 && !isNumeric(value) && value.find_first_of("0123456789") != std::string::npos;
    return bare && (tight ? isNumeric(value) && value.size() < 4 : !mixed && !looksGenerated(value));
}

/// `rest` follows a name that says that it is a secret's.
void maskAfterLabel(std::string_view name, std::string_view& rest, MaskedCopy& copy) {
    const std::string_view nameQuote = quoteAt(rest);
    std::string_view next = rest.substr(nameQuote.size());
    const bool tight = next.starts_with('=') && !next.starts_with("= ");
    const bool flag = name.starts_with("--");
    skipSpaces(next);
    // A comma parts a flag from its value in a list of arguments, and a header from its value in a Python tuple.
    const bool paired = next.starts_with(',') && !nameQuote.empty() &&
                        (flag || contains(name, "-") || lowercase(name) == "authorization");
    if (next.starts_with("::") || next.starts_with("=="))
        return;
    if (next.starts_with('=') || next.starts_with(':') || paired)
        next.remove_prefix(next.starts_with("=>") ? 2 : 1);
    else if (!flag || !nameQuote.empty())
        return;
    if (!tight)
        skipSpaces(next);
    if (next.starts_with("SecretStr("))
        next.remove_prefix(next.find('(') + 1);
    const bool list = next.starts_with('[') || next.starts_with('(');
    do {
        next.remove_prefix(list ? std::min(next.find_first_not_of("[(, "), next.size()) : 0);
        next.remove_prefix(next.starts_with("b'") ? 1 : 0);
        const bool quoted = !quoteAt(next).empty();
        if (!quoted && (next.starts_with('{') || next.starts_with("--")))
            return;
        const bool cookie = contains(lowercase(name), "cookie");
        const std::string_view value = takeValue(next, cookie ? "\r\n\"'\\" : " \t\r\n\"'\\,;&)]}");
        rest = next;
        // Prose, as in "--api-key is not set" or "Invalid API key: please check it", is no value.
        const bool prose =
            !quoted && !tight && contains(" is was to and or for must not please ", " " + std::string(value) + " ");
        if (!prose && !isEngineTalk(name, value, tight))
            copy.mask(value, quoted || !nameQuote.ends_with('"') ? "" : nameQuote);
    } while (list && next.starts_with(','));
}

std::string maskLogins(const std::string& text, const SparedValues& spared) {
    MaskedCopy copy(text, spared);
    constexpr std::string_view Ends = " \t\r\n\"'/\\<>(),=[]{}";
    for (auto at = text.find('@'); at != std::string::npos; at = text.find('@', at + 1)) {
        const std::size_t begin = text.find_last_of(Ends, at) + 1;
        const std::size_t end = std::min(text.find_first_of(Ends, at), text.size());
        at = text.rfind('@', end - 1);
        const std::string_view login = std::string_view(text).substr(begin, at - begin);
        const bool inUrl = std::string_view(text).substr(0, begin).ends_with("://");
        const std::size_t colon = login.find(':');
        if (at + 1 == text.size() || text.compare(at, 8, "@sha256:") == 0)
            continue;
        if (colon != std::string_view::npos && (inUrl || (colon > 0 && !isNumeric(login))))
            copy.mask(login.substr(colon + 1));
        else if (inUrl && looksGenerated(login))
            copy.mask(login);
    }
    return copy.finish();
}

} // namespace

std::string maskKeyShapes(std::string text, const SparedValues& spared) {
    for (const std::string_view prefix : {"sk-", "hf_", "ghp_", "github_pat_", "gsk_", "nvapi-", "xai-", "Bearer "}) {
        for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at + 1)) {
            if (at > 0 && isKeyLetter(text[at - 1]))
                continue;
            const std::size_t begin = at + prefix.size();
            std::size_t end = begin;
            while (end < text.size() && isKeyLetter(text[end]))
                ++end;
            const std::string_view rest = std::string_view(text).substr(begin, end - begin);
            const bool random =
                rest.size() >= 16 && rest.find_first_of("0123456789ABCDEFGHIJKLMNOP") != std::string::npos;
            if ((random || (prefix == "Bearer " && rest.size() >= 8)) && markLength(rest) == 0 &&
                !spared.contains(rest) && !spared.contains(std::string_view(text).substr(at, end - at)))
                text.replace(begin, end - begin, MaskMark);
        }
    }
    return text;
}

std::string maskLabelledSecrets(std::string text, const SparedValues& spared) {
    text = maskLogins(text, spared);
    MaskedCopy copy(text, spared);
    for (std::string_view rest = text; !rest.empty();) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest, isKeyLetter) - rest.begin());
        const std::string_view name = rest.substr(0, length);
        // "code" is an ordinary word, except in a URL's query, where some hosts take their key.
        const std::size_t begin = text.size() - rest.size();
        const bool keyInQuery = name == "code" && begin > 0 && (text[begin - 1] == '?' || text[begin - 1] == '&');
        // The letter of an escape, as in \n, is no part of the name after it.
        rest.remove_prefix(length > 0 ? length : rest.starts_with("\\n") ? 2 : 1);
        const std::size_t after = rest.find_first_not_of(" \\\"'");
        const bool labels = name.starts_with("--") ||
                            (after != std::string_view::npos && length > 0 && contains("=:,", rest.substr(after, 1)));
        if (labels && length <= LongestLabel && (keyInQuery || namesSecret(name)))
            maskAfterLabel(name, rest, copy);
    }
    return copy.finish();
}

} // namespace neartie
