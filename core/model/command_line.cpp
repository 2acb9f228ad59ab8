#include "model/command_line.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <utility>

namespace neartie {
namespace {

bool isNameLetter(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
}

/// Takes up to so many digits off the text.
std::optional<char32_t> takeNumber(std::string_view& text, std::size_t digits, int base) {
    std::uint32_t number = 0;
    const char* end = std::from_chars(text.data(), text.data() + std::min(digits, text.size()), number, base).ptr;
    const auto taken = static_cast<std::size_t>(end - text.data());
    text.remove_prefix(taken);
    return taken > 0 ? std::optional<char32_t>(number) : std::nullopt;
}

/// The inside of $'...', as a browser's "Copy as cURL" writes it. Browsers spell U+00E9 as \\xe9, where a shell would
/// read one byte. So such escapes are bytes only if that gives UTF-8.
std::string withoutEscapes(std::string_view escaped, bool asBytes = true) {
    constexpr std::string_view Letters = "abefnrtv\\'\"?";
    constexpr std::string_view Meanings = "\a\b\x1B\f\n\r\t\v\\'\"?";
    std::string text;
    for (std::string_view rest = escaped; !rest.empty();) {
        const char kind = rest.size() > 1 && rest[0] == '\\' ? rest[1] : '\0';
        const bool octal = kind >= '0' && kind <= '7';
        std::string_view after = rest.substr(kind == 0 || octal ? 1 : 2);
        std::optional<char32_t> code = octal         ? takeNumber(after, 3, 8)
                                       : kind == 'x' ? takeNumber(after, 2, 16)
                                       : kind == 'u' ? takeNumber(after, 4, 16)
                                       : kind == 'U' ? takeNumber(after, 8, 16)
                                                     : std::nullopt;
        if (code >= 0xD800U && code < 0xDC00U && after.starts_with("\\u")) {
            after.remove_prefix(2);
            code = 0x10000 + ((*code & 0x3FFU) << 10U) + (takeNumber(after, 4, 16).value_or(0) & 0x3FFU);
        }
        if (code)
            text += asBytes && (octal || kind == 'x') ? std::string(1, static_cast<char>(*code)) : characterOf(*code);
        else if (const std::size_t known = Letters.find(kind); known != std::string_view::npos)
            text += Meanings[known];
        else
            text += rest.substr(0, rest.size() - after.size());
        rest = after;
    }
    return asBytes && validUtf8(text) != text ? withoutEscapes(escaped, false) : text;
}

/// Without `expansions`, it reads the whole text as words: `$`, `#` and the shell's operators are letters like others.
class ShellReader {
public:
    ShellReader(std::string_view& text, const Expansions* expansions) : m_text(text), m_expansions(expansions) {}

    ShellCommand read() {
        ShellCommand command;
        std::optional<std::string> endOfInput;
        bool expandsInput = false;
        for (skipBlanks(); !m_text.empty() && !isOneOf("\n;|&"); skipBlanks()) {
            if (isOneOf("#")) {
                takeUpTo(m_text.find('\n'));
            } else if (isOneOf("<") && take("<<<")) {
                command.input = readWord();
            } else if (isOneOf("<") && (take("<<-") || take("<<"))) {
                skipBlanks();
                expandsInput = !isOneOf("'\"\\");
                endOfInput = readWord();
            } else if (isOneOf("<>") || (isOneOf("12") && m_text.substr(1).starts_with('>'))) {
                takeUpTo(m_text.find_first_not_of("<>&", 1));
                readWord();
            } else {
                command.words.push_back(readWord());
            }
        }
        if (endOfInput)
            command.input = readHereDocument(*endOfInput, expandsInput);
        return command;
    }

private:
    /// Whether the text starts with one of these operators of a script.
    bool isOneOf(std::string_view letters) const {
        return m_expansions != nullptr && !m_text.empty() && contains(letters, m_text.substr(0, 1));
    }

    std::string_view takeUpTo(std::size_t end) {
        const std::string_view taken = m_text.substr(0, end);
        m_text.remove_prefix(taken.size());
        return taken;
    }

    bool take(std::string_view start) { return m_text.starts_with(start) && !takeUpTo(start.size()).empty(); }

    void skipBlanks() {
        // Pasting often loses the backslashes, and then the next line starts with a flag.
        while (take(" ") || take("\t") || take("\\\n") || take("\\ \n") ||
               ((m_expansions == nullptr || trim(m_text.substr(0, 80)).starts_with('-')) && take("\n"))) {
        }
    }

    /// The text up to a closing mark, which is taken off too.
    std::string takeEnclosed(std::string_view opening, char closing, bool escapes) {
        std::size_t end = 0;
        while (end < m_text.size() && m_text[end] != closing)
            end += escapes && m_text[end] == '\\' ? 2 : 1;
        if (end >= m_text.size())
            throw Error(fmt::format("A {} is never closed. Close it, or put a backslash before it.", opening));
        return std::string(takeUpTo(end + 1).substr(0, end));
    }

    /// One letter, or what an expansion stands for.
    std::string readLetterOrExpansion() {
        if (isOneOf("`") && take("`"))
            return m_expansions->command(takeEnclosed("`", '`', true));
        if (isOneOf("$") && take("$("))
            return m_expansions->command(takeEnclosed("$(", ')', true));
        if (isOneOf("$") && take("${"))
            return m_expansions->variable(takeEnclosed("${", '}', true));
        if (!isOneOf("$") || m_text.size() == 1 || !isNameLetter(m_text[1]))
            return std::string(takeUpTo(1));
        take("$");
        return m_expansions->variable(
            std::string(takeUpTo(std::find_if_not(m_text.begin(), m_text.end(), isNameLetter) - m_text.begin())));
    }

    /// The inside of double quotes, or without them the whole of a here-document.
    std::string readExpanding(bool quoted) {
        std::string text;
        while (!(quoted ? take("\"") : m_text.empty())) {
            if (m_text.empty())
                throw Error("A \" is never closed. Close it, or put a backslash before it.");
            if (m_text.size() > 1 && m_text[0] == '\\' && contains(quoted ? "\"\\$`" : "\\$`", m_text.substr(1, 1)))
                text += takeUpTo(2).back();
            else if (!take("\\\n"))
                text += readLetterOrExpansion();
        }
        return text;
    }

    std::string readWord() {
        std::string word;
        for (skipBlanks(); !m_text.empty() && !contains(" \t\n", m_text.substr(0, 1)) && !isOneOf(";|&<>");) {
            if (take("$'"))
                word += withoutEscapes(takeEnclosed("$'", '\'', true));
            else if (take("'"))
                word += takeEnclosed("'", '\'', false);
            else if (take("\""))
                word += readExpanding(true);
            else if (m_text.size() > 1 && take("\\"))
                word += take("\n") ? "" : takeUpTo(1);
            else
                word += readLetterOrExpansion();
        }
        return word;
    }

    std::string readHereDocument(const std::string& lastLine, bool expands) {
        std::string lines;
        for (takeUpTo(m_text.find('\n')); take("\n");) {
            const std::string_view line = takeUpTo(m_text.find('\n'));
            if (std::string_view all = lines; trim(line) == lastLine)
                return expands ? ShellReader(all, m_expansions).readExpanding(false) : lines;
            lines.append(lines.empty() ? "" : "\n").append(line);
        }
        throw Error("The here-document has no end. Paste the whole command.");
    }

    std::string_view& m_text;
    const Expansions* m_expansions;
};

} // namespace

std::vector<std::string> splitCommand(std::string_view text) {
    const std::string lines = replaceAll(text, "\r\n", "\n");
    std::string_view rest = lines;
    return ShellReader(rest, nullptr).read().words;
}

ShellCommand takeCommand(std::string_view& script, const Expansions& expansions) {
    return ShellReader(script, &expansions).read();
}

bool isAssignment(std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    return !name.empty() && name.size() < word.size() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           std::ranges::all_of(name, isNameLetter);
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

std::vector<Flag> flagsOf(std::span<const std::string> words) {
    std::vector<Flag> flags;
    for (const std::string& word : words) {
        const bool isFlag = word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
        const std::size_t equals = word.find('=');
        if (isFlag || flags.empty() || flags.back().name.empty())
            flags.push_back({isFlag ? word.substr(0, equals) : ""});
        if (!isFlag || equals != std::string::npos)
            flags.back().values.push_back(isFlag ? word.substr(equals + 1) : word);
    }
    return flags;
}

std::vector<std::string> withoutFlag(std::span<const std::string> words, std::string_view flag) {
    std::vector<std::string> kept;
    bool removing = false;
    for (const std::string& word : words) {
        if (const std::string name = flagsOf({&word, 1}).front().name; !name.empty())
            removing = name == flag;
        if (!removing)
            kept.push_back(word);
    }
    return kept;
}

std::string flagValue(std::span<const std::string> words, std::string_view flag) {
    std::string value;
    for (const auto& [name, values] : flagsOf(words))
        if (name == flag && !values.empty())
            value = values.front();
    return value;
}

} // namespace neartie
