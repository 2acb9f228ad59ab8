#include "import/curl_command.h"

#include "base/error.h"
#include "base/text.h"
#include "http/endpoint.h"
#include "import/curl_requests.h"
#include "model/prompt_json.h"
#include "model/request_body.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

bool isPowerShell(std::string_view text) {
    return contains(lowercase(text), "invoke-restmethod ") || contains(lowercase(text), "invoke-webrequest ");
}

/// The settings that make the prompt and its length, and that choose who computes it. Those that choose among tokens
/// are left neutral.
RequestSettings neutralSettings(const Json& body, const Prompt& asItIs) {
    RequestSettings settings = checkStudy({}).request;
    if (!asItIs.answers().isGenerated)
        return settings;
    settings.maxTokens = limitOfAnswer(body).value_or(settings.maxTokens);
    settings.chat =
        !asItIs.messages.empty() || (asItIs.route.ends_with("/api/generate") && member(body, "raw") != true);
    Json extra = Json::object();
    const auto keep = [&](const Json& table, std::initializer_list<const char*> keys) {
        for (const char* key : keys)
            if (!member(table, key).is_null())
                extra[key] = member(table, key);
    };
    // The Responses and Messages APIs lay these out in ways of their own.
    if (!asItIs.route.ends_with("/responses") && !asItIs.route.ends_with("/messages"))
        keep(body,
             {"tools", "tool_choice", "response_format", "chat_template_kwargs", "reasoning_effort", "stop", "think"});
    keep(body, {"provider", "lora", "lora_path", "keep_alive"});
    // Ollama reloads the model whenever one of these changes.
    keep(member(body, "options"), {"num_ctx", "num_batch", "num_gpu", "main_gpu", "num_thread", "use_mmap"});
    settings.extra = extra.empty() ? "" : dumpJson(extra);
    return settings;
}

Study studyOfRequest(const CurlRequest& request) {
    Json body;
    try {
        body = parseJson(request.body.value());
    } catch (const Error& failure) {
        throw Error(fmt::format("The curl command's body is not valid JSON ({}). Check its quotes.", failure.what()));
    }
    const std::string route = Endpoint::parse(request.server.url).route;
    if (route.empty())
        throw Error(
            "Neartie does not know this URL's route. It should end as /v1/chat/completions, /v1/responses, /v1/messages or /v1/embeddings does.");
    const Prompt asItIs = promptAsItIs(*request.body, route);
    Study study = checkStudy({});
    study.request = neutralSettings(body, asItIs);
    study.prompts = {asItIs};
    // Token ids have no text that could be asked in another form.
    if (const bool hasIds = parseJsonOrNull(asItIs.text).is_array() && asItIs.messages.empty();
        asItIs.answers().isGenerated)
        study.prompts.insert(study.prompts.begin(),
                             hasIds ? defaultPrompts().front() : Prompt{asItIs.text, asItIs.messages});
    Arm& arm = study.arms.front();
    const std::string name = arm.name;
    arm = request.server;
    arm.name = name;
    arm.model = textOf(member(body, "model"));
    return study;
}

} // namespace

bool looksLikeCurl(std::string_view text) {
    return hasCurlCommand(text) || isPowerShell(text);
}

PastedStudy studyFromCurl(std::string_view paste, const Path& folder) {
    std::vector<CurlRequest> requests = curlRequestsIn(paste, folder);
    if (requests.empty())
        throw Error(
            isPowerShell(paste)
                ? "This is a PowerShell command, which Neartie cannot read. Paste the same request as a curl command; in a browser, choose Copy as cURL."
                : "There is no curl command in this. Paste one that starts with `curl`.");
    const auto hasBody = [](const CurlRequest& request) { return !request.server.url.empty() && request.body; };
    const auto first = std::ranges::find_if(requests, hasBody);
    if (first == requests.end())
        throw Error("The curl command needs a URL, and a JSON body after -d or --json.");
    Study study = studyOfRequest(*first);
    std::vector<std::string> caveats;
    if (!first->flagsLeftOut.empty())
        caveats.push_back(fmt::format("Neartie does not apply curl's {}.", listed(first->flagsLeftOut, "or")));
    for (std::size_t index = 0; index < requests.size(); ++index) {
        const Study other = hasBody(requests[index]) ? studyOfRequest(requests[index]) : Study();
        if (other.arms != study.arms || other.request.extra != study.request.extra)
            caveats.push_back(fmt::format(
                "Command {} was left out, because {}.", index + 1,
                other.arms.empty()
                    ? "it has no body"
                    : "its URL, headers, model or settings, such as tools and stop, are not the first one's. Check it on its own"));
        else if (std::ranges::count(study.prompts, other.prompts.back()) == 0)
            study.prompts.push_back(other.prompts.back());
    }
    const auto mentions = std::ranges::count_if(split(paste, '\n'), [](std::string_view line) {
        return !trim(line).starts_with('#') && (contains(line, "curl ") && contains(line, "http"));
    });
    if (mentions > std::ssize(requests))
        caveats.emplace_back("A line that does not begin with its `curl` was left out. Check it on its own.");
    return {std::move(study), join(caveats, " ")};
}

} // namespace neartie
