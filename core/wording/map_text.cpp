#include "wording/map_text.h"

#include "base/patterns.h"
#include "base/text.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

/// "MUL_MAT from 4 and 8 rows", for each kind of operator, by its lowest boundary.
std::vector<std::string> boundariesByOperator(const KernelMap& map, const MapFindings& found) {
    constexpr std::size_t MostNamed = 3;
    std::map<std::string, std::set<std::size_t>> rows;
    for (const Boundary& boundary : found.boundaries)
        if (boundary.rows)
            rows[map.lines[boundary.line].op].insert(*boundary.rows);
    std::multimap<std::size_t, std::string> ordered;
    for (const auto& [op, numbers] : rows) {
        std::vector<std::string> named;
        for (const std::size_t number : numbers)
            if (named.size() < MostNamed)
                named.push_back(grouped(number));
        ordered.emplace(*numbers.begin(), fmt::format("{} at {} rows{}", op, listed(named),
                                                      numbers.size() > MostNamed
                                                          ? fmt::format(" (and at {} more)", numbers.size() - MostNamed)
                                                          : ""));
    }
    std::vector<std::string> clauses;
    for (auto& entry : ordered)
        clauses.push_back(std::move(entry.second));
    for (const Boundary& boundary : found.boundaries)
        addOnce(clauses, boundary.rows ? "" : map.lines[boundary.line].op + " with the length of the cache");
    return clauses;
}

std::string headlineOfMap(const KernelMap& map, const MapFindings& found) {
    if (map.lines.empty())
        return fmt::format("Cannot map, because {}.", map.refusal.empty()
                                                          ? "the server ran no step with the tracer inside"
                                                          : map.refusal.substr(0, map.refusal.find(". ")));
    const std::string operators = counted(found.operators.size(), "operator");
    std::vector<std::string> unrepeatable;
    for (const std::size_t line : found.unrepeatable)
        addOnce(unrepeatable, map.lines[line].op);
    if (!found.differs())
        return found.isWhole
                   ? fmt::format("No boundary was seen in {}, up to {}.", operators, counted(found.mostRows, "row"))
                   : "No boundary was seen, but not every operator was mapped, so this is no pass.";
    return joinSentences(
        {found.wrong.empty() ? ""
                             : fmt::format("{} gives wrong results, beyond what rounding explains.",
                                           map.lines[found.wrong.front().line].op),
         found.varying.empty() ? ""
                               : fmt::format("In {} of {}, a row's bits depend on its step: {}.", found.varying.size(),
                                             operators, join(boundariesByOperator(map, found), "; ")),
         unrepeatable.empty()
             ? ""
             : fmt::format("The very same step gives other bits each time in {}.", listed(unrepeatable))});
}

} // namespace

std::string nameOfKernel(const KernelLine& line) {
    if (line.cacheLength)
        return fmt::format("{}{}, {} cells", line.op, line.op == "MUL_MAT" ? " " + line.tensor : "",
                           grouped(*line.cacheLength));
    static const Pattern layerAndEnding(R"((^blk\.\d+\.|\.weight$|-\d+$))");
    const std::string name = layerAndEnding.replaceAll(line.weights.empty() ? line.tensor : line.weights,
                                                       [](std::string_view) { return std::string(); });
    return name.starts_with("node_") ? line.op : line.op + " " + name;
}

std::string describe(const KernelResult& result) {
    return result.hasNan  ? "NaN"
           : result.error ? fmt::format("a relative error of {} against float64", figure(*result.error))
                          : "no float64 reference";
}

MapText textOfMap(const KernelMap& map, const MapFindings& found) {
    MapText text{headlineOfMap(map, found)};
    for (const WrongKernel& wrong : found.wrong) {
        const KernelLine& line = map.lines[wrong.line];
        const KernelResult& result = line.results[wrong.result];
        text.wrong.push_back(
            fmt::format("Wrong kernel: {} ({}) on {} gives {} at {}{}.", nameOfKernel(line), line.inputTypes,
                        wrong.backend, describe(result), counted(wrong.rows, "row"),
                        result.allowance && !result.hasNan
                            ? fmt::format(", where coarse rounding allows about {}", figure(*result.allowance))
                            : ""));
    }
    if (map.lines.empty()) {
        const std::size_t rest = map.refusal.find(". ");
        addOnce(text.limits, rest == std::string::npos
                                 ? ""
                                 : map.refusal.substr(rest + 2) + (map.refusal.ends_with('.') ? "" : "."));
        return text;
    }
    text.limits.push_back(fmt::format(
        "It ran {} on {}, with {} of the {} steps of up to {}, in {}. Each boundary is exact, but one between two equal steps that were run "
        "would be missed. Operators ran alone, so fused kernels are not in the map, and nor is the order of a shared cache's cells.",
        counted(found.operators.size(), "distinct operator"), listed(found.backends), grouped(found.runs),
        grouped(found.runsPossible), counted(found.mostRows, "row"), map.tracer));
    std::size_t longestCache = 0;
    for (const KernelLine& line : map.lines)
        longestCache = std::max(longestCache, line.cacheLength.value_or(0));
    addOnce(text.limits, longestCache == 0
                             ? ""
                             : fmt::format("Attention was run on caches of up to {}.", counted(longestCache, "cell")));
    std::vector<std::string> unchecked;
    for (const KernelLine& line : map.lines)
        addOnce(unchecked, line.results.empty() || line.results.front().error ? "" : line.op);
    addOnce(text.limits,
            unchecked.empty() ? "" : fmt::format("There is no float64 reference here for {}.", listed(unchecked)));
    addOnce(text.limits, map.refusal.empty() ? "" : fmt::format("The map is cut short, because {}.", map.refusal));
    for (const std::size_t index : found.unmapped) {
        const KernelLine& line = map.lines[index];
        text.limits.push_back(
            line.runs.empty() ? fmt::format("{} was not mapped, because {}.", nameOfKernel(line), line.whyUnmapped)
            : givesOnlyNan(line)
                ? fmt::format("{} gave NaN at every size.", nameOfKernel(line))
                : fmt::format("{} gave other bits by itself than in the graph, so its line may not be the server's.",
                              nameOfKernel(line)));
    }
    return text;
}

} // namespace neartie
