#include "report/map_section.h"

#include "base/text.h"
#include "report/json_values.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>

namespace neartie {
namespace {

Json kernelToJson(const KernelLine& line) {
    return {{"op", line.op},
            {"tensor", line.tensor},
            {"weights", line.weights.empty() ? Json() : Json(line.weights)},
            {"inputs", line.inputTypes}};
}

Json boundaryToJson(const KernelLine& line, const Boundary& boundary) {
    Json json = kernelToJson(line);
    json.update({{"backend", boundary.backends[1]},
                 {"backend_below", boundary.backends[0]},
                 {"rows", orNull(boundary.rows)},
                 {"cache_length", orNull(boundary.cacheLength)},
                 {"depends_on_place", boundary.dependsOnPlace},
                 {"float64_error", Json::array({orNull(line.results[boundary.results[0]].error),
                                                orNull(line.results[boundary.results[1]].error)})}});
    return json;
}

TableCell errorCell(const KernelLine& line, std::size_t result) {
    TableCell cell = line.results[result].hasNan ? TableCell("NaN") : TableCell(line.results[result].error);
    cell.mark = isWrong(line, result) ? Mark::Differs : Mark::Plain;
    return cell;
}

} // namespace

Section mapSection(const KernelMap& map, const MapFindings& found, const MapText& text) {
    // A device's library may have dozens of kernels for one product.
    constexpr std::size_t MostOfLine = 4;
    Table table{"boundaries",
                {"operator", "inputs", "at rows", "backend", "error below", "error from there", "by place"}};
    std::map<std::size_t, std::size_t> listed;
    for (const Boundary& boundary : found.boundaries) {
        const KernelLine& line = map.lines[boundary.line];
        const auto& [below, from] = boundary.backends;
        if (++listed[boundary.line] <= MostOfLine)
            table.add({nameOfKernel(line), line.inputTypes + (line.weightsLayout.empty() ? "" : ", repacked"),
                       boundary.rows ? TableCell(*boundary.rows) : TableCell("(the length)"),
                       below == from ? from : fmt::format("{} to {}", below, from),
                       errorCell(line, boundary.results[0]), errorCell(line, boundary.results[1]),
                       boundary.dependsOnPlace ? "yes" : "no"});
    }
    Section section{.title = "Map of kernels", .paragraphs = text.wrong, .items = text.limits};
    if (table.rows.empty())
        return section;
    section.footnote =
        "Errors are relative L2 errors against float64. By place: a row's bits also depend on where it lies in the step.";
    if (table.rows.size() < found.boundaries.size())
        section.footnote += fmt::format(" These are each operator's first {}; the JSON has all {}.", MostOfLine,
                                        grouped(found.boundaries.size()));
    section.tables.push_back(std::move(table));
    return section;
}

Json mapToJson(const KernelMap& map, const MapFindings& found, const MapText& text) {
    Json boundaries = Json::array();
    for (const Boundary& boundary : found.boundaries)
        boundaries.push_back(boundaryToJson(map.lines[boundary.line], boundary));
    Json wrong = Json::array();
    for (const WrongKernel& each : found.wrong) {
        const KernelResult& result = map.lines[each.line].results[each.result];
        wrong.emplace_back(kernelToJson(map.lines[each.line]))
            .update({{"backend", each.backend},
                     {"rows", each.rows},
                     {"nan", result.hasNan},
                     {"float64_error", orNull(result.error)},
                     {"allowance", orNull(result.allowance)}});
    }
    const auto kernelsAt = [&](const std::vector<std::size_t>& lines) {
        Json kernels = Json::array();
        for (const std::size_t line : lines)
            kernels.push_back(kernelToJson(map.lines[line]));
        return kernels;
    };
    return {{"boundaries", map.lines.empty() ? Json() : boundaries},
            {"map",
             {{"whole", found.isWhole},
              {"operators", found.operators.size()},
              {"most_rows", found.mostRows},
              {"steps_run", shareToJson({found.runs, found.runsPossible})},
              {"backends", found.backends},
              {"wrong_kernels", wrong},
              {"unrepeatable", kernelsAt(found.unrepeatable)},
              {"unmapped", kernelsAt(found.unmapped)},
              {"headline", text.headline}}}};
}

} // namespace neartie
