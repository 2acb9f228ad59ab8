#include "store/prompt_csv.h"

#include "base/error.h"
#include "base/text.h"
#include "model/prompt_json.h"
#include "model/scoring.h"

#include <csv.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <memory>

namespace neartie {
namespace {

constexpr std::size_t MostTitleRows = 30;
/// For a table of one column: no text has this character.
constexpr char NoSeparator = '\x1F';
constexpr std::array PromptColumns{"prompt", "question", "instruction", "messages", "text", "input"};

struct CsvRow {
    std::size_t line = 1;
    std::vector<std::string> cells; ///< Without the empty ones at its end.
    std::string fault;              ///< A row that has one is the last.
};

std::vector<CsvRow> splitRows(std::string_view text, char separator, std::size_t most) {
    csv_parser parser{};
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
    csv_set_delim(&parser, separator);
    struct Table {
        std::vector<CsvRow> rows;
        CsvRow row;
        std::size_t line = 1;
    } table;
    const auto addCell = [](void* bytes, std::size_t size, void* into) {
        static_cast<Table*>(into)->row.cells.emplace_back(static_cast<const char*>(bytes), size);
    };
    const auto endRow = [](int, void* into) {
        auto& [rows, row, line] = *static_cast<Table*>(into);
        while (!row.cells.empty() && row.cells.back().empty())
            row.cells.pop_back();
        if (!row.cells.empty())
            rows.push_back(std::move(row));
        row = {line + 1};
    };
    for (; !text.empty() && table.rows.size() < most && table.row.fault.empty(); text.remove_prefix(1)) {
        // A quote within a cell that does not begin with one is a letter, as spreadsheets read it.
        csv_set_opts(&parser, (parser.quoted != 0 ? CSV_STRICT : 0) | CSV_REPALL_NL);
        if (csv_parse(&parser, text.data(), 1, addCell, endRow, &table) == 0)
            table.row.fault =
                "There is text after a closing quote. Put the whole cell in quotes, and double those inside it.";
        table.line += text.front() == '\n' ? 1 : 0;
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (table.row.fault.empty() && csv_fini(&parser, addCell, endRow, &table) != 0)
        table.row.fault = "A quote is never closed. Close it, or double it if it is part of the text.";
    if (!table.row.fault.empty())
        table.rows.push_back(std::move(table.row));
    return std::move(table.rows);
}

/// A column's title as a key: "Prompts" is `prompt`.
std::string keyOfTitle(std::string_view title) {
    const std::string key = lowercase(trim(replaceAll(title, "\u00A0", " ")));
    const std::string singular = key.substr(0, key.size() - (key.ends_with('s') ? 1 : 0));
    return std::ranges::count(PromptColumns, singular) + std::ranges::count(ExpectedColumns, singular) > 0 ? singular
                                                                                                           : key;
}

struct CsvLayout {
    char separator = ',';
    std::size_t header = 0;
    std::string promptKey;
    std::size_t columns = 0;
};

/// The separator that gives the header the most columns. A title row may say "Prompts" too, but has fewer.
std::optional<CsvLayout> findLayout(std::string_view text) {
    for (const char* name : PromptColumns) {
        std::optional<CsvLayout> best;
        for (const char separator : {NoSeparator, ',', ';', '\t', '|'}) {
            const std::vector<CsvRow> rows = splitRows(text, separator, MostTitleRows);
            for (std::size_t index = 0; index < rows.size(); ++index) {
                const std::vector<std::string>& cells = rows[index].cells;
                const bool belowTitle = best && best->separator == separator && best->header + 1 == index &&
                                        cells.size() == 1 && best->columns == 1;
                if (std::ranges::count(cells, name, keyOfTitle) > 0 &&
                    (!best || cells.size() > best->columns || belowTitle))
                    best = {separator, index, name, cells.size()};
            }
        }
        if (best)
            return best;
    }
    return std::nullopt;
}

Json objectOf(const CsvRow& row, const CsvRow& header, const CsvLayout& layout) {
    if (row.cells.size() > header.cells.size())
        throw Error(fmt::format(
            "This row has {} cells, and the header {}. Put a prompt that has the separator in it in quotes.",
            row.cells.size(), header.cells.size()));
    Json object = Json::object();
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        const std::string key = keyOfTitle(header.cells[column]);
        const std::string& cell = row.cells[column];
        const bool expected = std::ranges::count(ExpectedColumns, key) > 0;
        // Where semicolons part the cells, the comma is mostly the decimal point.
        if (expected && layout.separator == ';' && hasAmbiguousMark(cell) && contains(cell, ","))
            throw Error(fmt::format(
                "The expected answer \"{}\" could be read in two ways. Write it with a decimal point, and with no "
                "mark between its thousands.",
                cell));
        // Text stays text, even if it reads as a number. A field of a request, such as `stop`, is JSON.
        const bool isText =
            expected || key.starts_with("system") || (key != "messages" && std::ranges::count(PromptColumns, key) > 0);
        const Json value = isText ? Json() : parseJsonOrNull(cell);
        if (!trim(cell).empty())
            object[key.empty() ? fmt::format("column {}", column + 1) : key] = value.is_null() ? Json(cell) : value;
    }
    if (!object.contains(layout.promptKey))
        throw Error("This row has no prompt. Fill it in, or remove the row.");
    return object;
}

} // namespace

void forEachCsvRow(std::string_view text, const Path& file, const std::function<void(const Json&)>& use) {
    const std::optional<CsvLayout> layout = findLayout(text);
    if (!layout)
        throw Error(
            fmt::format("{}, line 1: No column is headed `prompt`. Add a header row with that name.", file.string()));
    const std::vector<CsvRow> rows = splitRows(text, layout->separator, SIZE_MAX);
    const CsvRow& header = rows[layout->header];
    for (const CsvRow& row : std::span(rows).subspan(layout->header)) {
        try {
            if (!row.fault.empty())
                throw Error(row.fault);
            if (&row == &header && std::ranges::count(header.cells, layout->promptKey, keyOfTitle) > 1)
                throw Error("Two columns have the prompts' name. Rename one.");
            if (row.cells != header.cells)
                use(objectOf(row, header, *layout));
        } catch (const Error& failure) {
            throw Error(fmt::format("{}, line {}: {}", file.string(), row.line, failure.what()));
        }
    }
}

} // namespace neartie
