#include "import/curl_requests.h"

#include "base/base64.h"
#include "base/error.h"
#include "base/patterns.h"
#include "base/text.h"
#include "import/pasted_headers.h"
#include "model/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <utility>

namespace neartie {
namespace {

constexpr std::size_t LargestPaste = 64 * MiB;
constexpr int MostRepetitions = 10'000;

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

bool startsWithWord(std::string_view script, std::string_view word) {
    return script.substr(0, script.find_first_of(" \t\n;&|")) == word;
}

/// The values of a loop over 1 2 3, {1..3}, $(seq 3) or $(seq 1 3).
std::vector<std::string> valuesOfLoop(std::string_view list) {
    static const Pattern range(R"((?:\{|\$\(seq +|`seq +)(?:(\d{1,9})(?:\.\.| +))?(\d{1,9})[})`])");
    const auto bounds = range.groupsOf(trim(list));
    if (!bounds && list.find_first_of("$`*{(") != std::string_view::npos)
        throw Error(fmt::format(
            "Neartie runs nothing, so it cannot tell what the loop over {} does. Write its values out, or as {{1..8}}.",
            shortened(trim(list), 40)));
    if (!bounds)
        return splitCommand(list);
    std::vector<std::string> values;
    const int last = std::stoi(std::string(bounds->back()));
    for (int each = bounds->front().empty() ? 1 : std::stoi(std::string(bounds->front()));
         each <= last && std::ssize(values) <= MostRepetitions; ++each)
        values.push_back(std::to_string(each));
    return values;
}

class CurlReader {
public:
    explicit CurlReader(const Path& folder) : m_folder(folder) {}

    std::vector<CurlRequest> read(std::string_view script) {
        m_script = script;
        // The other lines may be prose, in which a quote need not be closed, so they are not read as commands.
        while (!(script = withoutLeadIn(script)).empty()) {
            if (startsWithCurl(script))
                takeRequest(script);
            else if (isAssignment(script.substr(0, script.find_first_of(" \n"))))
                takeAssignments(script, m_expansions);
            else if (!takeLoopWord(script))
                takeOtherCommand(script);
        }
        return std::move(m_requests);
    }

private:
    struct Loop {
        std::string variable;
        std::vector<std::string> values;
        std::string_view body; ///< Up to the end of the script.
        std::size_t next = 0;
    };

    void takeRequest(std::string_view& script) {
        const auto line = static_cast<std::size_t>(script.data() - m_script.data());
        CurlRequest& request = m_requests.emplace_back(requestOf(takeCommand(script, m_expansions)));
        request.line = line;
        request.group = m_group;
        request.at = m_secondsSlept;
        m_awaitsEnd = m_groupHasRequest = true;
    }

    void endGroup() {
        m_group += std::exchange(m_groupHasRequest, false) ? 1 : 0;
        m_secondsSlept = 0;
    }

    /// Takes off the head of a `for` loop, or goes back to its body at `done`. False if the script starts with neither.
    bool takeLoopWord(std::string_view& script) {
        static const Pattern overList(R"(^(for +\w+ +in +[^;\n]*)[;\n]\s*do\s)");
        static const Pattern counting(R"(^(for *\(\([^)\n]*\)\))[;\s]*do\s)");
        const std::string_view start = script.substr(0, 4096);
        if (startsWithWord(script, "done") && !m_loops.empty()) {
            Loop& loop = m_loops.back();
            if (loop.next == loop.values.size()) {
                m_loops.pop_back();
                return false;
            }
        } else if (const auto heads = overList.findAll(start); !heads.empty() && contains(script, "curl")) {
            const std::string_view head = heads.front();
            const std::size_t in = head.find(" in ");
            m_loops.push_back({std::string(trim(head.substr(3, in - 3))), valuesOfLoop(head.substr(in + 4)),
                               script.substr(head.size())});
        } else if (const auto counts = counting.findAll(start); !counts.empty()) {
            static const Pattern bounds(
                R"(for *\(\( *(\w+) *= *(\d{1,9}) *; *\w+ *<(=?) *(\d{1,9}) *; *(?:\w+\+\+|\+\+\w+) *\)\))");
            const auto parts = bounds.groupsOf(counts.front());
            std::vector<std::string> values =
                valuesOfLoop(parts ? fmt::format("{{{}..{}}}", (*parts)[1], (*parts)[3]) : counts.front());
            values.resize(values.size() - (parts.value()[2].empty() && !values.empty() ? 1 : 0));
            m_loops.push_back({std::string(parts.value().front()), values, script.substr(counts.front().size())});
        } else {
            return false;
        }
        Loop& loop = m_loops.back();
        if (++m_repetitions > MostRepetitions || loop.values.empty())
            throw Error("A loop of the paste runs never, or more than 10,000 times. Give it another range.");
        m_variables[loop.variable] = loop.values[loop.next++];
        script = loop.body;
        return true;
    }

    /// Takes off all up to the next separator, and that too. It says whether the last request runs in the background.
    void takeOtherCommand(std::string_view& script) {
        const std::size_t end =
            std::min(script.find_first_of(script.starts_with('#') ? "\n" : "\n;|&"), script.size() - 1);
        // The lines before the first request tell how the server was started, and most others are prose or output.
        static const Pattern program(
            R"(^((?:python[\d.]*|node|wget|https?|httpie|ab|hey|wrk|ollama|vllm|docker|bash|sh|source|sed|perl|cp|mv|kill|pkill|systemctl) |\./\S+|\w+\+=|(?:cat|echo|printf|jq) [^\n]*> *[\w./]+\.json))");
        if (!m_requests.empty() && !m_awaitsEnd)
            for (const std::string_view found : program.findAll(script.substr(0, end + 1)))
                m_requests.back().programsAfter.emplace_back(found.substr(0, found.find(' ')));
        if (startsWithWord(script, "wait"))
            endGroup();
        if (startsWithWord(script, "sleep")) {
            const std::string_view number = trim(script.substr(5, end - 4));
            double seconds = 0;
            const char* unit = std::from_chars(number.data(), number.data() + number.size(), seconds).ptr;
            seconds *= unit < number.data() + number.size() && *unit == 'm' ? 60 : 1;
            m_secondsSlept += seconds > 0 && seconds < 1e5 ? seconds : 0;
        }
        const std::string_view separator = script.substr(end, 2);
        const bool redirects = separator == "&>" || (end > 0 && script.substr(end - 1, 2) == ">&");
        const bool pipes = separator.starts_with('|') && separator != "||";
        const bool inBackground = separator.starts_with('&') && separator != "&&";
        if (!redirects && !pipes && std::exchange(m_awaitsEnd, false) && !inBackground)
            endGroup();
        script.remove_prefix(end + (separator == "&&" || separator == "||" ? 2 : 1));
    }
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
        } else if (isAmong(flag, " -X --request ")) {
            request.method = value;
        } else if (isAmong(flag, " -F --form ")) {
            request.flaw = "its body is a form";
        } else if (
            isAmong(
                flag,
                " -H --header -b --cookie -x --proxy --cacert -E --cert --key -K --config --resolve --connect-to --unix-socket --url-query ")) {
            request.flagsLeftOut.push_back(flag);
        }
    }

    CurlRequest requestOf(const ShellCommand& command) const {
        CurlRequest request;
        request.method.clear();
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
            if (flag == "--next" || flag == "-:")
                throw Error("Neartie does not read curl's --next. Write a command for each request.");
            if (flag == "-k" || flag == "--insecure")
                request.flagsLeftOut.push_back(flag);
            if (takesValue(flag) && (attached || ++index < words.size()))
                applyFlag(flag, attached.value_or(words[index]), command, request);
        }
        if (request.method.empty() || lowercase(request.method) == "post")
            request.method = request.body || !request.method.empty() ? "POST" : "GET";
        return request;
    }

    const Path& m_folder;
    const Expansions m_expansions{[this](const std::string& inside) { return variable(inside); },
                                  [this](const std::string& inside) { return outputOf(inside); }};
    std::string_view m_script;
    std::vector<CurlRequest> m_requests;
    std::vector<Loop> m_loops;
    int m_repetitions = 0;
    int m_group = 0;
    double m_secondsSlept = 0; ///< Since the group began.
    bool m_groupHasRequest = false;
    bool m_awaitsEnd = false; ///< The separator that ends the last request's pipeline has not come yet.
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
