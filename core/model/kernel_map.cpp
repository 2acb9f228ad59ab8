#include "model/kernel_map.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

// A map may come from a stranger.
constexpr std::size_t MostKernelLines = 2000, MostKernelResults = 4000;
constexpr std::int64_t MostRowsOfKernel = 1'000'000;

void requireOfMap(bool holds) {
    if (!holds)
        throw Error("the map of kernels is damaged");
}

std::string labelIn(const Json& record, std::string_view key) {
    return shortened(textOf(member(record, key)), 200);
}

std::optional<std::size_t> sizeOfKernel(const Json& value) {
    const std::optional<std::int64_t> size = integerOf(value);
    requireOfMap(!size || (size > 0 && size <= MostRowsOfKernel));
    return size;
}

/// Results are numbered in the order in which they first come, so that the one for a lone row is always 0.
std::size_t numberOfResult(const std::string& hash, const Json& results, KernelLine& line) {
    const std::size_t number = std::ranges::find(line.results, hash, &KernelResult::hash) - line.results.begin();
    if (const Json& result = member(results, hash); number == line.results.size()) {
        requireOfMap(result.is_object() && number < MostKernelResults);
        line.results.push_back({hash, member(result, "nan") == true, numberOf(member(result, "error")),
                                numberOf(member(result, "allowance"))});
    }
    return number;
}

KernelLine kernelLineOf(const Json& record, const KernelLine* last) {
    KernelLine line{.op = labelIn(record, "kernel"),
                    .tensor = labelIn(record, "tensor"),
                    .inputTypes = labelIn(record, "inputs"),
                    .weights = labelIn(record, "weights"),
                    .weightsLayout = labelIn(record, "layout"),
                    .cacheLength = sizeOfKernel(member(record, "cache_length")),
                    .cellsSeen = sizeOfKernel(member(record, "cells_seen")),
                    .whyUnmapped = labelIn(record, "unmapped"),
                    .asInGraph = member(record, "as_in_graph") == true,
                    .repeats = member(record, "repeats") == true};
    line.continuesLast = last != nullptr && line.cellsSeen && last->cellsSeen == line.cellsSeen &&
                         last->op == line.op && last->tensor == line.tensor && last->cacheLength < line.cacheLength;
    if (line.continuesLast)
        line.results = last->results;
    for (const Json& each : arrayAt(record, "runs")) {
        KernelRun run{sizeOfKernel(element(each, 0)).value_or(0), shortened(textOf(element(each, 1)), 200)};
        for (const Json& hash : element(each, 2))
            run.results.push_back(numberOfResult(textOf(hash), member(record, "results"), line));
        requireOfMap(!run.results.empty() && run.rows > (line.runs.empty() ? 0 : line.runs.back().rows));
        line.runs.push_back(std::move(run));
    }
    requireOfMap(line.runs.empty() != line.whyUnmapped.empty());
    return line;
}

} // namespace

KernelMapPtr parseKernelMap(std::string records, std::string refusal) {
    KernelMap map{.refusal = std::move(refusal)};
    // A last line that is cut short is one that was still being written.
    records.erase(records.rfind('\n') + 1);
    for (const std::string_view text : split(records, '\n')) {
        const Json record = parseJsonOrNull(text);
        requireOfMap((text.empty() || record.is_object()) && map.lines.size() < MostKernelLines);
        if (record.contains("trace"))
            map.tracer = labelIn(record, "tracer");
        else if (record.contains("kernel"))
            map.lines.push_back(kernelLineOf(record, map.lines.empty() ? nullptr : &map.lines.back()));
    }
    map.records = std::move(records);
    return std::make_shared<const KernelMap>(std::move(map));
}

} // namespace neartie
