#include "import/curl_command.h"

#include "base/error.h"
#include "base/json.h"
#include "base/patterns.h"
#include "base/text.h"
#include "import/curl_requests.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

bool isPowerShell(std::string_view text) {
    return contains(lowercase(text), "invoke-restmethod ") || contains(lowercase(text), "invoke-webrequest ");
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
    if (std::ranges::none_of(requests, hasBody))
        throw Error("The curl command needs a URL, and a JSON body after -d or --json.");
    std::set<std::size_t> commands;
    std::set<std::string> flags;
    std::set<std::string> programs;
    for (const CurlRequest& request : requests) {
        // What follows the last request can change none of them.
        if (&request != &requests.back() || std::ranges::count(request.programsAfter, "wget") > 0)
            programs.insert(request.programsAfter.begin(), request.programsAfter.end());
        commands.insert(request.line);
        flags.insert(request.flagsLeftOut.begin(), request.flagsLeftOut.end());
        if (!hasBody(request))
            continue;
        Endpoint::parse(request.server.url);
        try {
            if (!request.routeOfModel().empty())
                parseJson(request.body.value());
        } catch (const Error& failure) {
            throw Error(
                fmt::format("The curl command's body is not valid JSON ({}). Check its quotes.", failure.what()));
        }
    }
    const auto mentions = std::ranges::count_if(split(paste, '\n'), [](std::string_view line) {
        return !trim(line).starts_with('#') && (contains(line, "curl ") && contains(line, "http"));
    });
    std::vector<std::string> leftOut;
    if (mentions > std::ssize(commands))
        leftOut.emplace_back(
            "A line that does not begin with its `curl` was left out. Begin a line with each command.");
    static const Pattern unfollowed(
        R"((?m)(?:^|[;&] *)[ \t]*((?:while|until) [^\n]*[;\n]\s*do\b|done *&(?:[^&>]|$)|sleep +"?[$`]|(?:function +\w+|\w+ *\(\))\s*\{))");
    if (unfollowed.occursIn(paste))
        leftOut.emplace_back(
            "Neartie does not follow functions, `while`, `until`, `done &` or a `sleep` of a variable, so the commands lack some of their order or overlap. Use `for`, and `&` after each command.");
    if (!programs.empty())
        leftOut.push_back(fmt::format(
            "Neartie runs nothing, so what `{}` does among the commands was left out. Record the script with neartie record.",
            join(std::vector(programs.begin(), programs.end()), "`, `")));
    for (const char* dropsRequests : {"second URL", "-K", "--config"})
        if (flags.erase(dropsRequests) > 0)
            leftOut.push_back(fmt::format("What curl's {} would send was left out. Write a command for each request.",
                                          dropsRequests));
    PastedStudy read = studyOfExchanges({requests.begin(), requests.end()}, leftOut);
    if (!flags.empty())
        read.note =
            fmt::format("Neartie does not apply curl's {}.", listed(std::vector(flags.begin(), flags.end()), "or"));
    return read;
}

} // namespace neartie
