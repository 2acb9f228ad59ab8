#include "import/curl_requests.h"

#include "base/base64.h"
#include "base/error.h"
#include "base/patterns.h"
#include "base/text.h"
#include "masking/harmless.h"
#include "model/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace neartie {
namespace {

/// Stands on both sides of the name of an environment variable until its place is known, because a key is kept by the
/// name of its variable and not by its value. No word of a shell can hold this byte.
constexpr std::string_view VariableMark("\0", 1);
constexpr std::size_t LargestPaste = 64 * MiB;

bool isAmong(std::string_view word, std::string_view list) {
    return contains(list, fmt::format(" {} ", word));
}

bool takesValue(std::string_view flag) {
    return isAmong(
        flag,
        " -X -H -d -o -u -A -e -m -w -b -c -x -D -F -E -K --request --header --data --data-raw --data-binary --data-ascii --json --url "
        "--output --user --user-agent --referer --max-time --connect-timeout --write-out --cookie --cookie-jar --dump-header --proxy --noproxy --retry --retry-delay "
        "--cacert --cert --key --config --resolve --connect-to --unix-socket --oauth2-bearer --form --limit-rate --trace --trace-ascii --url-query ");
}

/// Past blanks, a shell's prompt, and words that only lead up to a command.
std::string_view withoutLeadIn(std::string_view text) {
    // Those of cmd, PowerShell, bash and zsh, with an environment's name before them.
    static const Pattern prompt(
        R"(^([ \t]*(?:\([\w.-]+\) )?(?:(?:PS )?[A-Za-z]:\\[^>\n]*>|\[?[\w.-]+@[^$#%\n]*[$#%] )))");
    constexpr std::size_t LongestPrompt = 300;
    for (const std::string_view found : prompt.findAll(text.substr(0, LongestPrompt)))
        text.remove_prefix(found.size());
    for (const std::string_view lead :
         {" ", "\t", "$ ", "> ", "% ", "time ", "do ", "then ", "export ", "sudo ", "/usr/bin/"})
        while (text.starts_with(lead))
            text = text.substr(std::min(text.find_first_not_of(" \t", lead.size()), text.size()));
    return text;
}

bool startsWithCurl(std::string_view text) {
    return text.starts_with("curl ") || text.starts_with("curl.exe ") || text.starts_with("curl\\");
}

/// Rewrites a command for Windows' cmd as a shell would have it. There `^` escapes, `$` is a letter, and variables are
/// %NAME%.
std::string fromCmd(std::string_view text) {
    const bool escapesEverywhere = contains(text, "^\"");
    std::string script;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t endOfName =
            text[at] == '%' ? text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", at + 1) : at;
        if (text.substr(at).starts_with("^\n")) {
            script += text.substr(at++).starts_with("^\n\n") ? "" : "\\\n";
        } else if (endOfName > at + 2 && endOfName < text.size() && text[endOfName] == '%') {
            script += fmt::format("${{{}}}", text.substr(at + 1, endOfName - at - 1));
            at = endOfName;
        } else {
            at += text[at] == '^' && escapesEverywhere && at + 1 < text.size() ? 1 : 0;
            script.append(text[at] == '$' || text[at] == '`' ? "\\" : "").push_back(text[at]);
        }
    }
    return script;
}

std::string withEnvironment(std::string_view word) {
    std::string text;
    for (bool isName = false; const std::string_view part : split(word, VariableMark[0])) {
        const char* value = isName ? std::getenv(std::string(part).c_str())
                                   : nullptr; // NOLINT(concurrency-mt-unsafe): nothing sets the environment.
        if (isName && value == nullptr)
            throw Error(fmt::format(
                "The command uses the variable {0}, which is not set. Export it, or put {0}=... on a line before the command.",
                part));
        text += isName ? value : part;
        isName = !isName;
    }
    return text;
}

class CurlReader {
public:
    explicit CurlReader(const Path& folder) : m_folder(folder) {}

    std::vector<CurlRequest> read(std::string_view script) {
        const Expansions expansions{[this](const std::string& inside) { return variable(inside); },
                                    [this](const std::string& inside) { return outputOf(inside); }};
        std::vector<CurlRequest> requests;
        // The other lines may be prose, in which a quote need not be closed, so they are not read as commands.
        while (!(script = withoutLeadIn(script)).empty()) {
            if (startsWithCurl(script))
                requests.push_back(requestOf(takeCommand(script, expansions)));
            else if (isAssignment(script.substr(0, script.find_first_of(" \n"))))
                takeAssignments(script, expansions);
            else
                script.remove_prefix(
                    std::min(script.find_first_of(script.starts_with('#') ? "\n" : "\n;|&"), script.size() - 1) + 1);
        }
        return requests;
    }

private:
    void takeAssignments(std::string_view& script, const Expansions& expansions) {
        const std::string name(script.substr(0, script.find('=')));
        try {
            std::string_view rest = script;
            const std::vector<std::string> words = takeCommand(rest, expansions).words;
            if (std::ranges::all_of(words, isAssignment)) {
                for (const std::string& word : words)
                    m_variables[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
                script = rest;
                return;
            }
        } catch (const Error&) {
            // Its value takes a command to know. If it is used, the environment must have it.
            m_variables.erase(name);
        }
        script.remove_prefix(std::min(script.find_first_of(" \n"), script.size()));
    }

    std::string variable(const std::string& inside) {
        const std::string name = inside.substr(0, inside.find(":-"));
        if (!isAssignment(name + "=") || contains(name, "="))
            throw Error(fmt::format(
                "The command uses ${{{}}}, and only plain variables are expanded. Write its value out, or put a backslash before the $.",
                shortened(inside, 40)));
        const std::string value =
            m_variables.contains(name) ? m_variables[name]
            : name != inside && std::getenv(name.c_str()) == nullptr // NOLINT(concurrency-mt-unsafe)
                ? inside.substr(name.size() + 2)
                : fmt::format("{0}{1}{0}", VariableMark, name);
        if ((m_expandedBytes += value.size()) > LargestPaste)
            throw Error("The command's variables expand to more than 64 MiB. Check that this is a request.");
        return value;
    }

    std::string outputOf(const std::string& command) const {
        const std::vector<std::string> words = splitCommand(replaceAll(command, "<", " cat "));
        if (words.size() != 2 || words[0] != "cat")
            throw Error(fmt::format(
                "The command has $({}) in it, and Neartie runs nothing. Paste its output in its place, or save that and write $(cat FILE).",
                shortened(command, 60)));
        const std::string text = fileNamed(words[1]);
        return text.substr(0, text.find_last_not_of("\r\n") + 1);
    }

    std::string fileNamed(const std::string& name) const { return readTextFile(m_folder / name, LargestPaste); }

    static void addHeader(const std::string& name, std::string_view value, Arm& server) {
        // These belong to one connection, and Neartie makes its own.
        if (isAmong(lowercase(name), " content-length connection accept-encoding transfer-encoding te expect ") ||
            (lowercase(name) == "content-type" && value == "application/json"))
            return;
        const bool hasKey = !server.apiKeyEnv.empty() || !server.pastedKey.empty();
        if (!namesSecret(name) || (hasKey && lowercase(name) != "authorization") || value.empty()) {
            // In HTTP, a header that stands twice is a list.
            std::string& kept = server.headers[name];
            kept += (kept.empty() ? "" : lowercase(name) == "cookie" ? "; " : ", ") + withEnvironment(value);
            return;
        }
        // An arm has one key. One that came earlier, such as a cookie, stays in its header.
        for (auto& header : server.headers)
            header.second = replaceAll(header.second, KeyPlaceholder,
                                       server.apiKeyEnv.empty()
                                           ? server.pastedKey
                                           : withEnvironment(fmt::format("{0}{1}{0}", VariableMark, server.apiKeyEnv)));
        const std::size_t begin = lowercase(name) == "authorization" ? value.rfind(' ') + 1 : 0;
        const std::vector<std::string_view> parts = split(value.substr(begin), VariableMark[0]);
        const bool isVariable = parts.size() == 3 && parts[0].empty() && parts[2].empty();
        server.apiKeyEnv = isVariable ? parts[1] : "";
        server.pastedKey = isVariable ? "" : withEnvironment(value.substr(begin));
        if (lowercase(trim(value.substr(0, begin))) != "bearer")
            server.headers[name] = withEnvironment(value.substr(0, begin)) + KeyPlaceholder;
    }

    void applyFlag(const std::string& flag, const std::string& value, const ShellCommand& command,
                   CurlRequest& request) const {
        if (flag == "--url") {
            request.server.url = withEnvironment(value);
        } else if (isAmong(flag, " -H --header ") && value.starts_with('@')) {
            const std::string lines = fileNamed(value.substr(1));
            for (const std::string_view line : split(lines, '\n'))
                if (contains(line, ":"))
                    addHeader(std::string(trim(line.substr(0, line.find(':')))), trim(line.substr(line.find(':') + 1)),
                              request.server);
        } else if (isAmong(flag, " -H --header ") && contains(value, ":")) {
            addHeader(withEnvironment(trim(value.substr(0, value.find(':')))),
                      trim(std::string_view(value).substr(value.find(':') + 1)), request.server);
        } else if (isAmong(flag, " -u --user --oauth2-bearer ")) {
            addHeader("Authorization",
                      flag == "--oauth2-bearer" ? "Bearer " + value : "Basic " + toBase64(withEnvironment(value)),
                      request.server);
        } else if (isAmong(flag, " -A --user-agent -e --referer ") ||
                   (isAmong(flag, " -b --cookie ") && contains(value, "="))) {
            addHeader(isAmong(flag, " -A --user-agent ") ? "User-Agent"
                      : isAmong(flag, " -e --referer ")  ? "Referer"
                                                         : "Cookie",
                      value, request.server);
        } else if (flag == "-d" || flag == "--json" || flag.starts_with("--data")) {
            if (value == "@-" && !command.input)
                throw Error(
                    "The curl command takes its body from another command, and Neartie runs nothing. Put the body after -d.");
            const std::string text = withEnvironment(value == "@-" ? command.input.value() : value);
            const bool inFile = value != "@-" && text.starts_with('@') && flag != "--data-raw";
            request.body = (request.body ? *request.body + (flag == "--json" ? "" : "&") : "") +
                           (inFile ? fileNamed(text.substr(1)) : text);
        } else if (
            isAmong(
                flag,
                " -H --header -b --cookie -x --proxy --cacert -E --cert --key -K --config --resolve --connect-to --unix-socket --url-query ") ||
            (isAmong(flag, " -X --request ") && lowercase(value) != "post")) {
            request.flagsLeftOut.push_back(flag);
        }
    }

    CurlRequest requestOf(const ShellCommand& command) const {
        CurlRequest request;
        const std::vector<std::string>& words = command.words;
        for (std::size_t index = 1; index < words.size(); ++index) {
            std::string flag = words[index];
            std::optional<std::string> attached;
            if (!flag.starts_with('-') && request.server.url.empty())
                request.server.url = withEnvironment(flag);
            else if (flag.starts_with("http"))
                request.flagsLeftOut.emplace_back("second URL");
            // Short flags run together, and the last may have its value attached: -sSXPOST.
            for (std::size_t at = 1; flag.starts_with('-') && !flag.starts_with("--") && at < flag.size(); ++at) {
                if (takesValue(std::string{'-', flag[at]})) {
                    attached = at + 1 < flag.size() ? std::optional(flag.substr(at + 1)) : std::nullopt;
                    flag = std::string{'-', flag[at]};
                    break;
                }
            }
            if (flag == "-k" || flag == "--insecure")
                request.flagsLeftOut.push_back(flag);
            if (takesValue(flag) && (attached || ++index < words.size()))
                applyFlag(flag, attached.value_or(words[index]), command, request);
        }
        return request;
    }

    const Path& m_folder;
    std::map<std::string, std::string> m_variables;
    std::size_t m_expandedBytes = 0;
};

} // namespace

bool hasCurlCommand(std::string_view paste) {
    return std::ranges::any_of(
        split(replaceAll(replaceAll(replaceAll(paste, ";", "\n"), "| ", "\n"), "&& ", "\n"), '\n'),
        [](std::string_view line) { return startsWithCurl(withoutLeadIn(line)); });
}

std::vector<CurlRequest> curlRequestsIn(std::string_view paste, const Path& folder) {
    const std::string lines = replaceAll(replaceAll(paste, "\r\n", "\n"), VariableMark, "");
    // A caret can stand in a prompt too, so only one that begins a word of the command counts.
    const bool isCmd =
        std::ranges::any_of(std::array{"curl ^\"", "curl.exe ^\"", "-H ^\"", "-d ^\"", "-raw ^\"", " ^\n"},
                            [&](const char* mark) { return contains(lines, mark); });
    static const Pattern promptOfCmd(R"((?m)^(?:\([\w.-]+\) )?[A-Za-z]:\\[^>\n]*> *curl)");
    // cmd begins each further line of a command with "More? ".
    return CurlReader(folder).read(isCmd || promptOfCmd.occursIn(lines) ? fromCmd(replaceAll(lines, "^\nMore? ", "^\n"))
                                                                        : replaceAll(lines, " `\n", " \\\n"));
}

} // namespace neartie
