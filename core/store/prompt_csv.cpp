#include "store/prompt_csv.h"

#include "base/error.h"
#include "base/text.h"
#include "model/prompt_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

constexpr std::size_t MostTitleRows = 30;
constexpr char NoSeparator = '\n';

struct CsvRow {
    std::size_t line = 0;
    std::vector<std::string> cells; ///< Without the empty ones at its end.
    std::string fault;
};

/// Appends a quoted cell, and moves past its closing quote. False if there is none.
bool readQuotedCell(std::string_view text, std::size_t& at, std::string& cell) {
    for (++at; at < text.size(); ++at) {
        if (text[at] == '"' && text.substr(++at, 1) != "\"")
            return true;
        cell += text[at];
    }
    return false;
}

std::vector<CsvRow> splitRows(std::string_view text, char separator, std::size_t most) {
    std::vector<CsvRow> rows;
    const std::string ends{separator, '\n'};
    for (std::size_t at = 0, line = 1; at < text.size() && rows.size() < most;) {
        CsvRow row{line};
        const std::size_t begin = at;
        do {
            std::string& cell = row.cells.emplace_back();
            at = std::min(text.find_first_not_of(' ', at), text.size());
            const bool quoted = text.substr(at, 1) == "\"";
            if (quoted && !readQuotedCell(text, at, cell))
                row.fault = "A quote is never closed. Close it, or double it if it is part of the text.";
            const std::size_t end = std::min(text.find_first_of(ends, at), text.size());
            const std::string_view rest = trim(text.substr(at, end - at));
            if (quoted && !rest.empty())
                row.fault =
                    "There is text after a closing quote. Put the whole cell in quotes, and double those inside it.";
            cell += rest;
            at = end + 1;
        } while (at <= text.size() && text[at - 1] != '\n');
        line += std::ranges::count(text.substr(begin, at - begin), '\n');
        while (!row.cells.empty() && row.cells.back().empty())
            row.cells.pop_back();
        if (!row.cells.empty())
            rows.push_back(std::move(row));
    }
    return rows;
}

std::optional<std::size_t> columnNamed(const CsvRow& header, std::string_view name) {
    for (std::size_t column = 0; column < header.cells.size(); ++column) {
        const std::string title = lowercase(trim(replaceAll(header.cells[column], "\u00A0", " ")));
        if (title == name || (!name.ends_with('s') && title == std::string(name) + "s"))
            return column;
    }
    return std::nullopt;
}

struct CsvLayout {
    char separator = ',';
    std::size_t header = 0;
    std::size_t column = 0;
    std::size_t columns = 0;
};

/// The separator that gives the header the most columns. A title row may say "Prompts" too, but has fewer.
std::optional<CsvLayout> findLayout(std::string_view text) {
    for (const char* name : {"prompt", "question", "instruction", "text", "input"}) {
        std::optional<CsvLayout> best;
        for (const char separator : {NoSeparator, ',', ';', '\t', '|'}) {
            const std::vector<CsvRow> rows = splitRows(text, separator, MostTitleRows);
            for (std::size_t index = 0; index < rows.size(); ++index) {
                const std::optional<std::size_t> column = columnNamed(rows[index], name);
                const bool belowTitle = best && best->separator == separator && best->header + 1 == index &&
                                        rows[index].cells.size() == 1 && best->columns == 1;
                if (column && (!best || rows[index].cells.size() > best->columns || belowTitle))
                    best = {separator, index, *column, rows[index].cells.size()};
            }
        }
        if (best)
            return best;
    }
    return std::nullopt;
}

} // namespace

std::vector<Prompt> promptsFromCsv(std::string_view text, const Path& file) {
    const std::optional<CsvLayout> layout = findLayout(text);
    if (!layout)
        throw Error(
            fmt::format("{}, line 1: No column is headed `prompt`. Add a header row with that name.", file.string()));
    const std::vector<CsvRow> rows = splitRows(text, layout->separator, SIZE_MAX);
    const CsvRow& header = rows[layout->header];
    const std::optional<std::size_t> system = columnNamed(header, "system");
    std::optional<std::size_t> expected;
    for (const std::string_view name : ExpectedColumns)
        expected = expected ? expected : columnNamed(header, name);
    std::vector<Prompt> prompts;
    for (const CsvRow& row : std::span(rows).subspan(layout->header)) {
        const auto refuse = [&](std::string_view why) {
            throw Error(fmt::format("{}, line {}: {}", file.string(), row.line, why));
        };
        if (!row.fault.empty())
            refuse(row.fault);
        if (&row == &header && std::ranges::count(header.cells, header.cells[layout->column]) > 1)
            refuse("Two columns have the prompts' name. Rename one.");
        if (row.cells == header.cells)
            continue;
        if (row.cells.size() > header.cells.size())
            refuse(fmt::format(
                "This row has {} cells, and the header {}. Put a prompt that has the separator in it in quotes.",
                row.cells.size(), header.cells.size()));
        if (row.cells.size() <= layout->column || trim(row.cells[layout->column]).empty())
            refuse("This row has no prompt. Fill it in, or remove the row.");
        const std::string& prompt = row.cells[layout->column];
        if (system && *system < row.cells.size() && !row.cells[*system].empty())
            prompts.push_back(conversationPrompt(Json::array(
                {{{"role", "system"}, {"content", row.cells[*system]}}, {{"role", "user"}, {"content", prompt}}})));
        else
            prompts.push_back({.text = prompt});
        if (expected && *expected < row.cells.size())
            prompts.back().expected = row.cells[*expected];
    }
    return prompts;
}

} // namespace neartie
