#include "import/turns.h"

#include "base/error.h"
#include "base/json_values.h"
#include "base/text.h"
#include "engines/gateways.h"
#include "import/request_change.h"
#include "import/request_log.h"
#include "masking/masker.h"
#include "masking/shapes.h"
#include "model/prompt_json.h"
#include "model/request_body.h"
#include "replies/framing.h"
#include "replies/reply.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <deque>
#include <set>

namespace neartie {
namespace {

struct LoggedTurn {
    HttpExchange exchange;
    Json request;     ///< With its secrets masked.
    std::string path; ///< Of its URL, masked too.
};

using LoggedRun = std::vector<LoggedTurn>;

/// A reply on a route that Neartie does not know cannot be compared, and must not be passed over either.
bool mayHaveAnswer(const HttpExchange& exchange) {
    return !exchange.routeOfModel().empty() || exchange.server.url.empty() || contains(exchange.path(), "/v1/") ||
           looksLikeGeneration(parseJsonOrNull(exchange.body.value_or("")));
}

LoggedRun turnsIn(const Path& file, const Masker& masker) {
    if (isTensorDump(file))
        return {};
    const std::string text = readTextFile(file);
    if (std::ranges::none_of(std::array{"request", "request_body", "call_type", "model_parameters"},
                             [&](const char* key) { return hasJsonKey(text, key); }))
        return {};
    // A capture may be cut short, and a log may have what a logger put before each line.
    const RequestLog log = readRequestLog(trim(text).starts_with("{\"log\"") ? text : onlyJsonValuesOf(text), file);
    if (std::ranges::none_of(log.exchanges, [](const HttpExchange& each) { return each.reply && each.body; }))
        return {};
    LoggedRun run;
    for (const HttpExchange& exchange : log.exchanges)
        if (mayHaveAnswer(exchange))
            run.push_back({exchange, parseJsonOrNull(masker.maskRequest(exchange.body.value_or("{}"))),
                           masker.maskRoute(exchange.path())});
    if (log.isCut)
        run.push_back({{.reply = HttpReply{.error = "the capture is cut short here"}}});
    return run;
}

std::optional<RequestChange> changeBetween(const LoggedTurn& before, const LoggedTurn& after) {
    if (before.path != after.path)
        return RequestChange{.path = "the URL", .before = before.path, .after = after.path};
    return firstChangeBetween(before.request, after.request);
}

std::size_t likenessOf(const HttpExchange& one, const HttpExchange& other) {
    if (!one.body || !other.body)
        return 0;
    const std::string& a = *one.body;
    const std::string& b = *other.body;
    return static_cast<std::size_t>((std::ranges::mismatch(a, b).in1 - a.begin()) +
                                    (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin()));
}

/// For each turn of `other`, the place of its counterpart in `first`. Runs interleave with other traffic, and parallel
/// calls end in any order, so a place in the file says least: equal requests are paired first, then the most alike
/// among those with as many messages, and only the rest in order.
std::vector<std::optional<std::size_t>> pairTurns(const LoggedRun& first, const LoggedRun& other) {
    constexpr std::size_t MostCandidates = 64;
    using Key = std::string (*)(const LoggedTurn&);
    constexpr std::array<Key, 3> keys{[](const LoggedTurn& turn) { return dumpJson(turn.request); },
                                      [](const LoggedTurn& turn) {
                                          return std::to_string(arrayAt(turn.request, "messages").size() +
                                                                arrayAt(turn.request, "input").size());
                                      },
                                      [](const LoggedTurn&) { return std::string(); }};
    std::vector<std::optional<std::size_t>> counterparts(other.size());
    std::vector<bool> paired(first.size());
    for (std::size_t pass = 0; pass < keys.size(); ++pass) {
        std::map<std::string, std::deque<std::size_t>> unpaired;
        for (std::size_t place = 0; place < other.size(); ++place)
            if (!counterparts[place])
                unpaired[keys[pass](other[place])].push_back(place);
        for (std::size_t place = 0; place < first.size(); ++place) {
            const auto found = paired[place] ? unpaired.end() : unpaired.find(keys[pass](first[place]));
            if (found == unpaired.end() || found->second.empty())
                continue;
            std::deque<std::size_t>& candidates = found->second;
            const auto considered =
                static_cast<std::ptrdiff_t>(pass == 1 ? std::min(candidates.size(), MostCandidates) : 1);
            const auto best = std::ranges::max_element(
                candidates.begin(), candidates.begin() + considered, {},
                [&](std::size_t each) { return likenessOf(first[place].exchange, other[each].exchange); });
            counterparts[*best] = place;
            paired[place] = true;
            candidates.erase(best);
        }
    }
    return counterparts;
}

ReplyFile::Item itemOfTurn(const LoggedTurn& turn, std::string id, std::set<std::string>& forms) {
    ReplyFile::Item item{.id = std::move(id), .answer = {.error = "the log holds no reply to this request"}};
    if (!turn.exchange.flaw.empty()) {
        // Without its request, nothing says that the other run's reply answers the same.
        item.answer.error = turn.exchange.flaw;
    } else if (const std::optional<HttpReply>& reply = turn.exchange.reply) {
        const ParsedReply parsed = parseReply(reply->body, {.httpStatus = reply->status, .choice = EveryChoice});
        item.answer = parsed.answer;
        if (item.answer.whole())
            forms.insert(formOf(parsed, splitFrames(reply->body).streamed));
        // A client may hang up as soon as it has read the whole answer.
        if (!item.answer.whole() && !reply->error.empty())
            item.answer = {.error = reply->error};
        readGatewayHeaders(*reply, item.answer);
        item.source = {reply->body, EveryChoice};
    }
    try {
        item.row.prompt = promptAsItIs(dumpJson(turn.request), turn.exchange.routeOfModel());
    } catch (const Error&) {
        // Its reply can be compared all the same.
    }
    return item;
}

/// The first time that each request was sent, the second, and so on.
std::vector<LoggedRun> repeatsIn(LoggedRun whole) {
    std::vector<LoggedRun> runs;
    std::map<std::string, std::size_t> times;
    for (LoggedTurn& turn : whole) {
        const std::size_t time = times[dumpJson(turn.request)]++;
        runs.resize(std::max(runs.size(), time + 1));
        runs[time].push_back(std::move(turn));
    }
    return runs;
}

ReplyFile fileOfRun(const LoggedRun& run, const LoggedRun& first, std::size_t number) {
    ReplyFile file{.turns = true};
    std::set<std::string> forms;
    const std::vector<std::optional<std::size_t>> counterparts = pairTurns(first, run);
    for (std::size_t place = 0; place < run.size(); ++place) {
        const std::optional<std::size_t> counterpart = counterparts[place];
        ReplyFile::Item& item =
            file.items.emplace_back(itemOfTurn(run[place],
                                               counterpart ? fmt::format("turn {}", *counterpart + 1)
                                                           : fmt::format("turn {} of run {}", place + 1, number),
                                               forms));
        item.row.change = counterpart ? changeBetween(first[*counterpart], run[place]) : std::nullopt;
        if (std::optional<RequestChange>& change = item.row.change)
            change = {change->kind, change->path, maskSecretShapes(change->before), maskSecretShapes(change->after)};
    }
    file.form = "log of " + join(std::vector(forms.begin(), forms.end()), "; ");
    return file;
}

} // namespace

std::vector<ReplyFile> readTurns(std::span<const Path> files) {
    const Masker masker({});
    std::vector<LoggedRun> runs;
    std::set<std::string> requests;
    for (const Path& file : files)
        for (const LoggedTurn& turn : runs.emplace_back(turnsIn(file, masker)))
            requests.insert(dumpJson(turn.request));
    const auto lacksRequest = [](const LoggedRun& run) {
        return std::ranges::any_of(run, [](const LoggedTurn& turn) { return !turn.exchange.flaw.empty(); });
    };
    if (requests.size() < 2 && std::ranges::none_of(runs, lacksRequest))
        return {};
    if (const auto bare = std::ranges::find_if(runs, &LoggedRun::empty); bare != runs.end())
        throw Error(fmt::format(
            "{} does not hold its requests, and the replies in the other files answer different ones, so they cannot be paired. "
            "Give only logs that hold both.",
            files[bare - runs.begin()].string()));
    if (runs.size() == 1)
        runs = repeatsIn(std::move(runs.front()));
    std::vector<ReplyFile> read;
    for (const LoggedRun& run : runs) {
        read.push_back(fileOfRun(run, runs.front(), read.size() + 1));
        read.back().part = files.size() == 1 ? fmt::format("run {}", read.size()) : "";
    }
    return read;
}

} // namespace neartie
