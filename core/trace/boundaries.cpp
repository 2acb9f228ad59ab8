#include "trace/boundaries.h"

#include <algorithm>
#include <set>

namespace neartie {
namespace {

/// The allowance is for the coarsest rounding that ggml's kernels use. docs/map.md has what sound kernels reach.
constexpr double TimesTheAllowance = 4;

bool dependsOnPlace(const KernelRun& run) {
    return std::ranges::adjacent_find(run.results, std::not_equal_to()) != run.results.end();
}

/// A kernel that takes rows in groups changes the last place back and forth with every group. So only the first
/// place counts every time, and the others when they give bits that no smaller step gave.
std::vector<Boundary> boundariesOfRows(const KernelLine& line, std::size_t index) {
    std::vector<Boundary> found;
    std::set<std::size_t> seen;
    for (auto run = line.runs.begin(); run != line.runs.end(); ++run) {
        const auto isNew = std::ranges::find_if(run->results, [&](std::size_t each) { return !seen.contains(each); });
        if (const KernelRun* below = run != line.runs.begin() ? &*std::prev(run) : nullptr;
            below != nullptr && below->rows + 1 == run->rows &&
            (isNew != run->results.end() || run->results[0] != below->results[0]))
            found.push_back(
                {.line = index,
                 .rows = run->rows,
                 .backends = {below->backend, run->backend},
                 .results = {below->results[0], run->results[0] != below->results[0] ? run->results[0] : *isNew}});
        if (!found.empty() && dependsOnPlace(*run))
            found.back().dependsOnPlace = true;
        seen.insert(run->results.begin(), run->results.end());
    }
    return found;
}

std::optional<Boundary> boundaryOfLength(const KernelLine& shorter, const KernelLine& line, std::size_t index) {
    for (const KernelRun& run : line.runs) {
        const auto same = std::ranges::lower_bound(shorter.runs, run.rows, {}, &KernelRun::rows);
        if (same == shorter.runs.end() || same->rows != run.rows)
            continue;
        if (const auto [before, now] = std::ranges::mismatch(same->results, run.results);
            before != same->results.end() && now != run.results.end())
            return Boundary{index, std::nullopt, line.cacheLength, {same->backend, run.backend}, {*before, *now}};
    }
    return std::nullopt;
}

std::optional<WrongKernel> firstWrongIn(const KernelLine& line, std::size_t index) {
    for (const KernelRun& run : line.runs)
        for (const std::size_t result : run.results)
            if (isWrong(line, result))
                return WrongKernel{index, result, run.rows, run.backend};
    return std::nullopt;
}

void addOperator(std::vector<std::size_t>& operators, std::size_t firstLine) {
    if (operators.empty() || operators.back() != firstLine)
        operators.push_back(firstLine);
}

} // namespace

bool givesOnlyNan(const KernelLine& line) {
    return std::ranges::all_of(line.results, &KernelResult::hasNan);
}

bool isWrong(const KernelLine& line, std::size_t result) {
    const KernelResult& own = line.results[result];
    // Without a reference, a NaN may have come in with the inputs. Then every result has one.
    if (!own.error)
        return own.hasNan && !givesOnlyNan(line);
    return own.hasNan || *own.error > TimesTheAllowance * own.allowance.value_or(0);
}

std::optional<std::size_t> MapFindings::rowsUnderEveryBoundary() const {
    std::optional<std::size_t> most;
    for (const Boundary& boundary : boundaries)
        if (boundary.rows)
            most = std::min(most.value_or(SIZE_MAX), *boundary.rows - 1);
    return most;
}

MapFindings analyseMap(const KernelMap& map) {
    MapFindings found;
    std::size_t first = 0;
    std::set<std::size_t> rowsListed;
    for (std::size_t index = 0; index < map.lines.size(); ++index) {
        const KernelLine& line = map.lines[index];
        // Attention has a line for each length of cache, and the real cache comes first.
        if (const KernelLine& head = map.lines[first];
            index == 0 || !line.cacheLength || line.op != head.op || line.tensor != head.tensor) {
            found.operators.push_back(first = index);
            rowsListed.clear();
        }
        // All NaNs have the same bits, so they hide any boundary.
        if (line.runs.empty() || !line.asInGraph || givesOnlyNan(line))
            addOperator(found.unmapped, first);
        if (line.runs.empty())
            continue;
        found.mostRows = std::max(found.mostRows, line.runs.back().rows);
        found.runs += line.runs.size();
        found.runsPossible += line.runs.back().rows;
        for (const KernelRun& run : line.runs)
            if (std::ranges::count(found.backends, run.backend) == 0)
                found.backends.push_back(run.backend);
        if (const std::optional<WrongKernel> wrong = firstWrongIn(line, index);
            wrong && (found.wrong.empty() || found.wrong.back().line < first))
            found.wrong.push_back(*wrong);
        // Where one step gives other bits each time, a change between two steps says nothing.
        if (!line.repeats) {
            addOperator(found.unrepeatable, first);
            continue;
        }
        if (line.results.size() > 1)
            addOperator(found.varying, first);
        for (Boundary& boundary : boundariesOfRows(line, index)) {
            boundary.cacheLength = index != first ? line.cacheLength : std::nullopt;
            if (rowsListed.insert(boundary.rows.value()).second)
                found.boundaries.push_back(std::move(boundary));
        }
        if (const auto boundary =
                line.continuesLast ? boundaryOfLength(map.lines[index - 1], line, index) : std::nullopt)
            found.boundaries.push_back(*boundary);
    }
    found.isWhole = map.refusal.empty() && !map.lines.empty() && found.unmapped.empty();
    return found;
}

} // namespace neartie
