#include "trace/ranks.h"

#include "base/error.h"
#include "base/json.h"
#include "base/sha256.h"
#include "trace/trace_file.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace neartie {
namespace {

TraceFile headerOf(std::string_view file) {
    return parseTrace(file.substr(0, file.find('\n') + 1));
}

std::string hashOfBoth(std::string_view a, std::string_view b) {
    return toHex(sha256(std::string(a).append(b))).substr(0, DigitsOfTraceHash);
}

/// Only the first rank gets the logits, so the others' graphs may lack its last nodes.
void joinRank(Json& record, const TraceFile& first, const TraceFile& other) {
    if (const std::optional<std::int64_t> graph = integerOf(member(record, "graph"));
        graph && *graph < std::ssize(other.graphs)) {
        for (std::size_t place = 0; place < std::min(record["nodes"].size(), other.graphs[*graph].size()); ++place)
            if (Json& weights = record["nodes"][place]["weights"]; weights.is_object())
                weights["hash"] = hashOfBoth(textOf(weights["hash"]), other.graphs[*graph][place].weightsHash);
    } else if (const std::optional<std::int64_t> row = integerOf(member(record, "row"))) {
        if (*row >= std::ssize(other.rows) || other.rows[*row].hashes.empty())
            return void(record = Json());
        std::string hashes = textOf(record["hashes"]);
        const TraceGraph& own = first.graphOf(*row);
        const TraceGraph& theirs = other.graphOf(*row);
        for (std::size_t place = 0; place < std::min(own.size(), theirs.size()); ++place)
            if (own[place].key == theirs[place].key && !first.rows[*row].hashOf(place).empty())
                hashes.replace(place * DigitsOfTraceHash, DigitsOfTraceHash,
                               hashOfBoth(hashes.substr(place * DigitsOfTraceHash, DigitsOfTraceHash),
                                          other.rows[*row].hashOf(place)));
        record["hashes"] = hashes;
    }
}

std::string joinedReplica(const std::map<std::int64_t, std::string>& byRank) {
    std::vector<TraceFile> ranks;
    ranks.reserve(byRank.size());
    for (const auto& entry : byRank)
        ranks.push_back(parseTrace(entry.second));
    if (std::ssize(ranks) != ranks.front().ranks)
        throw Error(
            "some of its tensor-parallel ranks run on another machine, where the tracer cannot be read. Measure on one machine");
    std::string joined;
    forEachTraceRecord(byRank.begin()->second, [&](std::string_view, Json record) {
        for (std::size_t rank = 1; rank < ranks.size(); ++rank)
            joinRank(record, ranks.front(), ranks[rank]);
        // A row that some rank has not written yet is left without hashes.
        if (!record.is_null())
            joined += dumpJson(record) + "\n";
    });
    return joined;
}

} // namespace

std::vector<std::string> withRanksJoined(std::vector<std::string> files) {
    std::vector<std::string> joined;
    std::map<std::int64_t, std::map<std::int64_t, std::string>> byReplica;
    for (std::string& file : files) {
        if (const TraceFile header = headerOf(file); header.ranks > 1)
            byReplica[header.replica][header.rank] = std::move(file);
        else
            joined.push_back(std::move(file));
    }
    for (const auto& entry : byReplica)
        joined.push_back(joinedReplica(entry.second));
    return joined;
}

} // namespace neartie
