#include "import/curl_command.h"

#include "base/error.h"
#include "base/text.h"
#include "http/endpoint.h"
#include "model/command_line.h"
#include "model/prompt_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

struct CurlRequest {
    std::string url;
    std::optional<std::string> data;
    std::string authorization;
    std::vector<std::string> otherHeaders;
};

/// From the word curl on, past any code fence, comment or shell prompt.
std::string_view fromCurlOn(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
        std::string_view rest = trim(line);
        for (const std::string_view prompt : {"$ ", "> ", "% ", "time "})
            rest = rest.starts_with(prompt) ? trim(rest.substr(prompt.size())) : rest;
        if (rest.starts_with("curl ") || rest.starts_with("curl.exe ") || rest.starts_with("curl\\"))
            return text.substr(rest.data() - text.data());
    }
    return {};
}

/// Takes a here-document off the command, and gives its text.
std::string takeHereDocument(std::string& command) {
    const std::size_t at = command.find("<<", command.find("@-"));
    const std::size_t lineEnd = command.find('\n', at);
    if (at == std::string::npos || lineEnd == std::string::npos)
        return {};
    const std::vector<std::string> words = splitCommand(command.substr(at + 2, lineEnd - at - 2));
    const std::size_t end = words.empty() ? std::string::npos : command.find("\n" + words.front(), lineEnd);
    if (end == std::string::npos || end == lineEnd)
        throw Error("The here-document has no end, or is empty. Paste the whole command.");
    std::string text = command.substr(lineEnd + 1, end - lineEnd - 1);
    command.resize(at);
    return text;
}

/// Where the command ends: at a line break, pipe or semicolon that is outside quotes.
std::size_t endOfCommand(std::string_view text) {
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '\\' && quote != '\'')
            ++at;
        else if (quote == 0 && (letter == '\'' || letter == '"'))
            quote = letter == '\'' && at > 0 && text[at - 1] == '$' ? '$' : letter;
        else if (letter == (quote == '$' ? '\'' : quote))
            quote = 0;
        // Pasting often loses the backslashes, and then the next line starts with a flag.
        else if (quote == 0 &&
                 (contains("|;>", text.substr(at, 1)) || (letter == '\n' && !trim(text.substr(at)).starts_with('-'))))
            return at;
    }
    return text.size();
}

bool takesValue(std::string_view flag) {
    return contains(
        " -X -H -d -o -u -A -e -m -w -b -c -x -D -F --request --header --data --data-raw --data-binary --data-ascii --json --url "
        "--output --user --user-agent --referer --max-time --connect-timeout --write-out --cookie --proxy --noproxy --retry "
        "--cacert --oauth2-bearer --form ",
        fmt::format(" {} ", flag));
}

CurlRequest readCurlWords(const std::vector<std::string>& words, const std::string& hereDocument, const Path& folder) {
    CurlRequest request;
    for (std::size_t index = 1; index < words.size(); ++index) {
        std::string flag = words[index];
        std::optional<std::string> attached;
        if (!flag.starts_with('-')) {
            request.url = request.url.empty() ? flag : request.url;
            continue;
        }
        // Short flags run together, and the last may have its value attached: -sSXPOST.
        for (std::size_t at = 1; !flag.starts_with("--") && at < flag.size(); ++at) {
            if (takesValue(std::string{'-', flag[at]})) {
                attached = at + 1 < flag.size() ? std::optional(flag.substr(at + 1)) : std::nullopt;
                flag = std::string{'-', flag[at]};
                break;
            }
        }
        if (!takesValue(flag) || (!attached && ++index == words.size()))
            continue;
        const std::string value = attached.value_or(words[index]);
        if (flag == "--url")
            request.url = value;
        else if (flag == "--oauth2-bearer")
            request.authorization = value;
        else if ((flag == "-H" || flag == "--header") && lowercase(value).starts_with("authorization:") &&
                 contains(lowercase(value), "bearer"))
            request.authorization = trim(std::string_view(value).substr(lowercase(value).find("bearer") + 6));
        else if (const std::string name(split(value, ':').front()); (flag == "-H" || flag == "--header") &&
                                                                    lowercase(name) != "content-type" &&
                                                                    lowercase(name) != "accept")
            request.otherHeaders.push_back(shortened(name, 40));
        else if (flag == "-d" || flag == "--json" || flag.starts_with("--data"))
            request.data = value == "@-" ? hereDocument
                           : value.starts_with('@') && flag != "--data-raw"
                               ? readTextFile(folder / value.substr(1), 64 * MiB)
                               : value;
    }
    return request;
}

/// The settings that make the prompt and its length. Those that choose among tokens are left neutral.
RequestSettings neutralSettings(const Json& body, const std::string& route) {
    RequestSettings settings = checkStudy({}).request;
    for (const Json* table :
         {&body, &member(body, "options"), &member(body, "sampling_params"), &member(body, "parameters")})
        for (const char* key : {"max_tokens", "max_completion_tokens", "n_predict", "num_predict", "max_new_tokens"})
            if (const auto limit = integerOf(member(*table, key)); limit > 0 && limit <= 1'000'000)
                settings.maxTokens = static_cast<int>(*limit);
    settings.chat = body.contains("messages") || (route.ends_with("/api/generate") && member(body, "raw") != true);
    Json extra = Json::object();
    for (const char* key :
         {"tools", "tool_choice", "response_format", "chat_template_kwargs", "reasoning_effort", "stop", "think"})
        if (!member(body, key).is_null())
            extra[key] = member(body, key);
    settings.extra = extra.empty() ? "" : dumpJson(extra);
    return settings;
}

CurlRequest readCurl(std::string_view command, const Path& folder) {
    std::string text = replaceAll(fromCurlOn(command), "\r\n", "\n");
    if (text.empty())
        throw Error("There is no curl command in this. Paste one that starts with `curl`.");
    for (const char* continuation : {" ^\n", " `\n", " \\ \n"})
        text = replaceAll(text, continuation, " \\\n");
    const std::string hereDocument = takeHereDocument(text);
    return readCurlWords(splitCommand(text.substr(0, endOfCommand(text))), hereDocument, folder);
}

} // namespace

std::string caveatOfCurl(std::string_view command, const Path& folder) {
    const std::vector<std::string> headers = readCurl(command, folder).otherHeaders;
    return headers.empty()
               ? ""
               : fmt::format("Of the headers only a bearer key is sent, and not {}.", listed(headers, "or"));
}

bool looksLikeCurl(std::string_view text) {
    return !fromCurlOn(text).empty();
}

Study studyFromCurl(std::string_view command, const Path& folder) {
    const CurlRequest request = readCurl(command, folder);
    if (request.url.empty() || !request.data)
        throw Error("The curl command needs a URL, and a JSON body after -d or --json.");
    if (contains(request.url, "$"))
        throw Error("The curl command's URL has a shell variable in it, and no shell runs it. Write the address out.");
    Json body;
    try {
        body = parseJson(*request.data);
    } catch (const Error& failure) {
        throw Error(fmt::format(
            "The curl command's body is not valid JSON ({}). Check its quotes; shell variables are not expanded.",
            failure.what()));
    }
    const std::string route = Endpoint::routeOf(request.url);
    const Prompt asItIs = promptAsItIs(*request.data, route);
    Study study = checkStudy(request.url);
    study.request = neutralSettings(body, route);
    study.prompts = {{asItIs.text, asItIs.messages}, asItIs};
    if (asItIs.kind() == AnswerKind::Choices)
        study.prompts = {asItIs};
    Arm& arm = study.arms.front();
    arm.model = textOf(member(body, "model"));
    if (request.authorization.starts_with('$'))
        std::ranges::copy_if(request.authorization, std::back_inserter(arm.apiKeyEnv), [](char letter) {
            return !contains("${}", {&letter, 1});
        });
    else
        arm.pastedKey = request.authorization;
    return study;
}

} // namespace neartie
