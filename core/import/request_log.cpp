#include "import/request_log.h"

#include "base/error.h"
#include "base/json_values.h"
#include "base/text.h"
#include "import/curl_command.h"
#include "import/log_entries.h"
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

std::string originOf(std::string_view url) {
    return std::string(url.substr(0, url.find('/', std::min(url.find("://"), url.size()) + 3)));
}

/// A page or an agent sends much else: it reads lists and files, counts tokens, and reports to other hosts.
bool changesServer(const HttpExchange& exchange, const std::string& origin) {
    const std::string& url = exchange.server.url;
    const auto has = [&](std::initializer_list<const char*> words) {
        return std::ranges::any_of(words, [&](const char* word) { return contains(url, word); });
    };
    if (originOf(url) != origin || has({"tokenize", "count_tokens", "/api/show", "/apply-template"}))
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
    std::size_t otherRows = 0;
    forEachJsonValue(mended ? *mended : text, file, [&](const Json& value) {
        std::vector<LogEntry> found = logEntriesIn(value);
        otherRows += found.empty() ? 1 : 0;
        if (found.empty())
            found.push_back(
                {{.server = {.url = "/v1/chat/completions"}, .flaw = "that line of the log holds no request"}});
        std::ranges::move(found, std::back_inserter(entries));
    });
    const auto asksModel = [](const LogEntry& each) { return !each.exchange.routeOfModel().empty(); };
    const auto first = std::ranges::find_if(entries, asksModel);
    if (first == entries.end() || otherRows == entries.size())
        return {};
    const std::string origin = originOf(first->exchange.server.url);
    std::erase_if(entries,
                  [&](const LogEntry& each) { return !asksModel(each) && !changesServer(each.exchange, origin); });
    std::set<std::string> masked;
    for (const LogEntry& entry : entries)
        masked.insert(entry.maskedHeaders.begin(), entry.maskedHeaders.end());
    return {inGroups(std::move(entries)), mended.has_value(), {masked.begin(), masked.end()}};
}

PastedStudy studyOfRequestsFile(const Path& file) {
    const std::string text = readLines(file);
    const RequestLog log = readRequestLog(text, file);
    if (!log.exchanges.empty()) {
        PastedStudy read =
            studyOfExchanges(log.exchanges, "Request",
                             std::vector<std::string>(
                                 log.isCut ? 1 : 0, "The last entry of the capture is cut short, so it was left out."));
        if (!log.maskedHeaders.empty())
            read.note = fmt::format(
                "The file does not hold the value of {}. If the server needs a key, name its variable with --api-key-env.",
                listed(log.maskedHeaders, "or"));
        return read;
    }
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
