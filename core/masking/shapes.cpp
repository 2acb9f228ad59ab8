#include "masking/shapes.h"

#include "base/text.h"
#include "masking/marks.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

/// The one group of its pattern is the secret.
struct SecretShape {
    std::string expression;
    const char* quote = ""; ///< A number in JSON becomes a string.
    Pattern pattern{expression};
};

const std::vector<SecretShape>& secretShapes() {
    // Engines speak of tokens and keys all the time, so those two words count only with a prefix, as in hf_token.
    const std::string password = "(?i:pass(?:word|wd|phrase)|pwd)";
    const std::string label = "(?:" + password +
                              R"(|(?i:secret|credentials?|_pat|(?:api|access|private|secret|license)[_ -]?keys?)"
                              R"(|(?:hf|hub|auth|access|api|session|refresh|github)[_-]?token))(?:_[A-Z]+)?)";
    const std::string is = R"(\\?["']?[ \t]*(?:=>|[:=]|, (?:b)?)[ \t]*(?:SecretStr\()?)";
    const std::string header = R"((?i:authorization)\\?["']?[:,] *b?\\?["']?)";
    static const std::vector<SecretShape> shapes{
        // Keys that show who issued them.
        {R"(\b(?:sk-|hf_|gh[pousr]_|github_pat_|gsk_|nvapi-|xai-|glpat-|xox[abeprs]-|AIza)([\w-]*[A-Z\d][\w-]{12,}|[\w-]{12,}[A-Z\d][\w-]*))"},
        {R"(\b(?:AKIA|ASIA)([A-Z\d]{12,}))"},
        {R"(\b(eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*))"},
        {R"((?s)-----BEGIN [A-Z ]*PRIVATE KEY-----\s*(\S.*?)\s*(?:-----END|$))"},
        // Logins.
        {R"(://[^\s/:@"']*:([^\s"']+)@)"},
        {R"((?:^|[\s"'])[A-Za-z][\w.-]*:([^\s:@/"']*[A-Za-z][^\s:@/"']*)@[\w.-]+(?:$|[\s"'/,]|:[1-9]\d{1,4}\b))"},
        // Headers and parameters.
        {header + R"((?i:basic|bearer|token|digest) +([^\s"'\\]+))"},
        {header + R"(([\w+/=.-]{12,}))"},
        {R"(\bBearer +([a-z]*[A-Z\d_.-][\w+/=.-]{6,}|[\w+/=.-]{6,}[A-Z\d][\w+/=.-]*))"},
        {R"((?i:cookie): *([^\r\n"'\\]+))"},
        {R"([?&](?i:code|key|token|sig|signature|session|[\w-]*(?:secret|password|api[_-]?key|_token))=([^\s&"'\\]+))"},
        // Labelled values: in a list, in quotes, as a number in JSON, and bare.
        {label + is + R"([\[(]b?["'](.*?)["'][\])])"},
        {label + is + R"re(\\"(.*?)\\")re"},
        {label + is + R"re("((?:[^"\\\n]|\\.)+)")re"},
        {label + is + R"(b?'([^'\n]+)')"},
        {label + R"(": *(\d+))", "\""},
        {password + R"( *: +([^\s"'][^\r\n"']*))"},
        {label + R"([ \t]*[:=][ \t]*([^\s"'\\\[({][^\s"'\\]*[^\s"'\\,)&]))"},
        {"--[\\w-]*" + label + R"( ([^\s"'-]\S*))"},
        {R"((?i:api[ _-]?key) (\S*\d\S{7,}|\S{7,}\d\S*))"},
        {R"((?m)^(?:token|key) *[:=] *(\S{8,}))"},
    };
    return shapes;
}

/// What follows a label without being a secret: "api_key=None", "--api-key is not set", "authorization: disabled".
bool isNoSecret(std::string_view value) {
    static const Pattern prose("(?i)(is|was|to|and|or|for|must|not|please|provided|required|missing|SecretStr)\\b.*");
    return markLength(value) > 0 || holdsNoSecret(value.substr(0, value.find('&'))) || isKnownWord(value) ||
           prose.matches(value);
}

} // namespace

std::string maskSecretShapes(std::string_view text) {
    static const Pattern colour("(\x1B\\[[0-9;]*m)");
    static const Pattern anyShape = [] {
        std::vector<std::string> all;
        for (const SecretShape& shape : secretShapes())
            all.push_back("(?:" + shape.expression + ")");
        return Pattern(join(all, "|"));
    }();
    std::string masked = colour.replaceAll(text, [](std::string_view) { return ""; });
    if (!anyShape.occursIn(masked))
        return masked;
    for (const SecretShape& shape : secretShapes())
        masked = shape.pattern.replaceAll(masked, [&](std::string_view value) {
            return isNoSecret(value) ? std::string(value) : fmt::format("{0}{1}{0}", shape.quote, MaskMark);
        });
    return masked;
}

std::string keepPlainWords(std::string_view text, const std::set<std::string, std::less<>>& known) {
    static const Pattern namedAfterLabel(
        R"((?i)\b(?:(?:user(?:name)?|tenant|account|customer|password|passphrase|secret|credentials?|in as) +|(?:key|token|user|name|login)s? *[:=] *)["']?([a-z][^\s"']*))");
    static const Pattern quotedWord(R"((?:^|\s)["']([a-zA-Z]+)["'])");
    static const Pattern word(R"(([^\s"'`()\[\]<>,;=|]*[^\s"'`()\[\]<>,;=|.:!?]))");
    static const Pattern plain(
        R"(-{0,2}[A-Z]?[a-z]{1,20}([_/-][a-z]{1,20})*\d?|[A-Z]{1,7}s?|[A-Z]{1,12}(_[A-Z]{1,12})+|[^\w@]+)"
        R"(|[\w.]*[a-z](Error|Exception)|[\d.,:/%-]{1,16}([kKMG]i?B|m?s)?|\{\w+\}|HTTP/[\d.]+)"
        R"(|(~|\.\.?|\w+://|/)\S*|(MASKED|USER|HOST|FOLDER)\S*|127\.[\d.:]+|[\w-]+\.(cpp|cu|c|h|py|gguf|so)(:\d+)?)"
        R"(|LiteLLM|SGLang|vLLM|OpenAI|ControlMaster|llama\.cpp)");
    const auto maskUnless = [&](bool keeps, std::string_view each) {
        return std::string(keeps || known.contains(each) || isKnownWord(each) || markLength(each) > 0 ? each
                                                                                                      : MaskMark);
    };
    std::string kept = namedAfterLabel.replaceAll(
        text, [&](std::string_view each) { return maskUnless(each.starts_with("USER"), each); });
    kept = quotedWord.replaceAll(kept, [&](std::string_view each) { return maskUnless(isKnownName(each), each); });
    return word.replaceAll(kept, [&](std::string_view each) { return maskUnless(plain.matches(each), each); });
}

void Echoes::add(const NamedValue& value, const std::string& substitute) {
    static const Pattern ordinary(R"([A-Za-z ]{0,12}|.{0,5})");
    static const Pattern tooShortForASecret(R"(.{0,3}|\d{0,5})");
    const bool isSecret = value.sensitivity == Sensitivity::Secret;
    const bool needsLead = !value.lead.empty() && (isSecret ? tooShortForASecret : ordinary).matches(value.value);
    // Servers echo --my-flag as my_flag, and put any punctuation between it and its value.
    std::string_view lead = value.lead;
    lead.remove_prefix(std::min(lead.find_first_not_of('-'), lead.size()));
    const std::string leadExpression = replaceAll(Pattern::quoted(replaceAll(lead, "_", "-")), "\\-", "[-_]");
    // A dash counts as a letter, so that no part of a flag's name is taken for a value. An escape such as \n does not.
    const std::string before = needsLead ? "(?:^|[^A-Za-z0-9])(?i:" + leadExpression + R"()[\s=:,/\["'\\]*)"
                               : isSecret && !ordinary.matches(value.value) ? ""
                                                                            : R"((?:^|[^\w-]|\\[nt]))";
    const std::string inJson = dumpJson(value.value);
    for (const std::string& spelling : {value.value, inJson.substr(1, inJson.size() - 2)}) {
        const std::string expression =
            before + "(" + Pattern::quoted(spelling) + ")" + (before.empty() ? "" : R"((?:$|[^\w-]))");
        // A value as long as a file is not echoed in a line, and no pattern could hold it.
        constexpr std::size_t LongestEcho = 8192;
        if (expression.size() < LongestEcho && m_expressions.insert(expression).second)
            m_echoes.insert(std::ranges::find_if(
                                m_echoes, [&](const Echo& each) { return each.spelling.size() < spelling.size(); }),
                            {spelling, Pattern(expression), substitute});
    }
}

std::string Echoes::replacedIn(std::string_view text) const {
    std::string replaced(text);
    for (const Echo& echo : m_echoes)
        if (contains(replaced, echo.spelling))
            replaced = echo.pattern.replaceAll(replaced, [&](std::string_view) { return echo.substitute; });
    return replaced;
}

} // namespace neartie
