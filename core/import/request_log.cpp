#include "import/request_log.h"

#include "base/error.h"
#include "base/json_values.h"
#include "base/text.h"
#include "import/curl_command.h"
#include "import/log_entries.h"
#include "masking/harmless.h"
#include "model/request_body.h"
#include "store/prompt_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

/// On a busy server every request overlaps the next, and a round must end some time.
constexpr int LargestGroup = 64;

/// A capture has an entry a line. If the last one is cut, this gives the file without it.
std::optional<std::string> withoutCutEntry(std::string_view text) {
    const std::size_t firstLine = text.find('\n');
    if (firstLine == std::string_view::npos || !text.substr(0, firstLine).ends_with("\"entries\":[") ||
        trim(text).ends_with("\n]}}"))
        return std::nullopt;
    return std::string(text.substr(0, std::max(firstLine, trim(text).rfind('\n')))) + "]}}";
}

/// Empty for a URL that is only a route.
std::string originOf(const HttpExchange& exchange) {
    return exchange.server.url.substr(0, exchange.server.url.size() - exchange.path().size());
}

/// A page or an agent sends much else: it reads lists and files, counts tokens, and reports to other hosts.
bool changesServer(const HttpExchange& exchange, const std::string& origin) {
    const std::string& url = exchange.server.url;
    const auto has = [&](std::initializer_list<const char*> words) {
        return std::ranges::any_of(words, [&](const char* word) { return contains(url, word); });
    };
    if ((originOf(exchange) != origin && !url.starts_with('/')) ||
        has({"tokenize", "count_tokens", "/api/show", "/apply-template"}))
        return false;
    return !isAmong(exchange.method, " GET HEAD OPTIONS ") || has({"/flush_cache", "/reset_"});
}

/// Requests that overlapped share a group. The pauses between groups are not kept.
std::vector<HttpExchange> inGroups(std::vector<LogEntry> entries) {
    if (std::ranges::all_of(entries, [](const LogEntry& each) { return each.began.has_value(); }))
        std::ranges::stable_sort(entries, {}, &LogEntry::began);
    std::vector<HttpExchange> exchanges;
    int group = -1;
    int size = 0;
    double groupBegan = 0;
    double groupEnds = 0;
    for (LogEntry& entry : entries) {
        // Logs round their times, so a turn can seem to begin just before the one that it answers has ended.
        constexpr double Rounding = 0.002;
        const bool overlaps = group >= 0 && entry.began >= groupBegan && *entry.began < groupEnds - Rounding;
        if (!overlaps || size == LargestGroup) {
            ++group;
            size = 0;
            groupBegan = groupEnds = entry.began.value_or(0);
        }
        ++size;
        groupEnds = std::max(groupEnds, entry.began ? *entry.began + std::min(entry.seconds, 1e5) : 0);
        entry.exchange.group = group;
        entry.exchange.at = std::round((entry.began.value_or(groupBegan) - groupBegan) * 1e3) / 1e3;
        exchanges.push_back(std::move(entry.exchange));
    }
    return exchanges;
}

} // namespace

RequestLog readRequestLog(std::string_view text, const Path& file) {
    if (!trim(text).starts_with('{') && !trim(text).starts_with('['))
        return {};
    const std::optional<std::string> mended = withoutCutEntry(text);
    std::vector<LogEntry> entries;
    forEachJsonValue(mended ? *mended : text, file, [&](const Json& value) {
        std::vector<LogEntry> found = logEntriesIn(value);
        if (found.empty())
            found.push_back({{.flaw = "its line of the log holds no request"}});
        std::ranges::move(found, std::back_inserter(entries));
    });
    const auto asksModel = [](const LogEntry& each) { return !each.exchange.routeOfModel().empty(); };
    const auto first = std::ranges::find_if(entries, asksModel);
    if (first == entries.end())
        return {};
    const std::string origin = originOf(first->exchange);
    std::erase_if(entries, [&](const LogEntry& each) {
        return !asksModel(each) && !each.exchange.server.url.empty() && !changesServer(each.exchange, origin) &&
               !looksLikeGeneration(parseJsonOrNull(each.exchange.body.value_or("")));
    });
    RequestLog log{.isCut = mended.has_value()};
    for (const LogEntry& entry : entries) {
        log.maskedHeaders.insert(entry.maskedHeaders.begin(), entry.maskedHeaders.end());
        if (entry.routeIsGuessed)
            log.guessedRoutes.insert(entry.exchange.server.url);
    }
    log.exchanges = inGroups(std::move(entries));
    return log;
}

PastedStudy studyOfLog(const RequestLog& log) {
    std::vector<std::string> keys;
    std::vector<std::string> otherHeaders;
    for (const std::string& name : log.maskedHeaders)
        (namesSecret(name) ? keys : otherHeaders).push_back(name);
    std::vector<std::string> leftOut;
    if (log.isCut)
        leftOut.emplace_back("The last entry of the capture is cut short, so it was left out.");
    if (!otherHeaders.empty())
        leftOut.push_back(fmt::format(
            "The file has {} masked, so the requests went without. Put the values into the file, or take those headers out of it.",
            listed(otherHeaders)));
    PastedStudy read = studyOfExchanges(log.exchanges, leftOut);
    std::vector<std::string> notes;
    if (!keys.empty())
        notes.push_back(fmt::format(
            "The file does not hold the value of {}. If the server needs a key, name its variable with --api-key-env.",
            listed(keys, "or")));
    if (!log.guessedRoutes.empty())
        notes.push_back(
            fmt::format("The log names no route, so its requests go to {}. A line's `url` can name another.",
                        listed(std::vector(log.guessedRoutes.begin(), log.guessedRoutes.end()))));
    read.note = join(notes, " ");
    return read;
}

PastedStudy studyOfRequestsFile(const Path& file) {
    const std::string text = readLines(file);
    const RequestLog log = readRequestLog(text, file);
    if (!log.exchanges.empty())
        return studyOfLog(log);
    if (hasJsonKey(text, "entries") && hasJsonKey(text, "log"))
        throw Error(
            file.string() +
            " holds no request to a model. Record while the app asks one, on a route such as /v1/chat/completions.");
    if (!trim(text).starts_with('{') && !trim(text).starts_with('[') && looksLikeCurl(text))
        return studyFromCurl(text, file.parent_path());
    PromptSet set = loadPrompts(file);
    Study study = checkStudy({});
    study.prompts = std::move(set.prompts);
    return {std::move(study), set.note};
}

} // namespace neartie
