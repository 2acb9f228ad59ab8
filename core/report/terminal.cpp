#include "report/terminal.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace neartie {
namespace {

constexpr std::size_t WidestColumn = 72;

class TerminalWriter {
public:
    explicit TerminalWriter(const TerminalStyle& style) : m_style(style) {}

    std::string write(const Document& document) {
        for (const Section& section : document.sections) {
            if (section.reference && !m_style.everything)
                continue;
            m_out += painted(printable(section.title), "1") + "\n";
            write(section);
            m_out += "\n";
        }
        // The verdict comes last, where the eye lands.
        const char* colour = document.verdict == Verdict::Differs        ? "1;31"
                             : document.verdict == Verdict::Inconclusive ? "1;33"
                                                                         : "1;32";
        if (!document.headline.empty()) {
            m_out += painted(fmt::format("Verdict: {}", replaceAll(nameOf(document.verdict), "-", " ")), colour) + "\n";
            wrap(document.headline, "  ", "  ");
        }
        for (const std::string& line : document.lead)
            wrap(line, "  ", "  ");
        return m_out;
    }

private:
    void write(const Section& section) {
        for (const std::string& paragraph : section.paragraphs)
            wrap(paragraph, "  ", "  ");
        for (const Excerpt& excerpt : section.excerpts) {
            std::string common = printable(excerpt.common);
            while (characterCount(common) > m_style.columns / 2)
                common = "…" + common.substr(characterLength(common) +
                                             characterLength(common.substr(characterLength(common))));
            m_out += fmt::format("  {}\n    {}{}{}\n", printable(excerpt.label), common,
                                 excerpt.parting.empty() ? "" : painted("[" + printable(excerpt.parting) + "]", "7"),
                                 painted(shortened(printable(excerpt.rest), m_style.columns / 4), "2"));
        }
        for (const Table& table : section.tables)
            write(table);
        for (const std::string& item : section.items)
            wrap(item, "  - ", "    ");
        if (!section.footnote.empty())
            wrap(section.footnote, "  ", "  ");
    }

    void write(const Table& table) {
        std::vector<std::vector<std::string>> rows = table.rows;
        rows.insert(rows.begin(), table.header);
        std::vector<std::size_t> widths(table.header.size());
        for (auto& row : rows) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                row[column] = printable(row[column]);
                if (column + 1 < row.size())
                    row[column] = shortened(row[column], WidestColumn);
                widths[column] = std::max(widths[column], characterCount(row[column]));
            }
        }
        for (const auto& row : rows) {
            std::string line;
            for (std::size_t column = 0; column < row.size(); ++column)
                line += "  " + row[column] + std::string(widths[column] - characterCount(row[column]), ' ');
            line.erase(line.find_last_not_of(' ') + 1);
            m_out += (&row == &rows.front() ? painted(line, "2") : line) + "\n";
        }
    }

    void wrap(std::string_view text, std::string indent, const std::string& nextIndent) {
        const std::string safe = printable(text, true);
        for (const std::string_view line : split(safe, '\n')) {
            std::string row = std::exchange(indent, nextIndent);
            for (const std::string_view word : split(line, ' ')) {
                if (characterCount(row) + characterCount(word) > m_style.columns && row.size() > nextIndent.size()) {
                    row.back() = '\n';
                    m_out += std::exchange(row, nextIndent);
                }
                row.append(word).append(" ");
            }
            row.back() = '\n';
            m_out += row;
        }
    }

    std::string painted(const std::string& text, const char* code) const {
        return m_style.colour ? fmt::format("\x1B[{}m{}\x1B[0m", code, text) : text;
    }

    const TerminalStyle& m_style;
    std::string m_out;
};

} // namespace

std::string toTerminal(const Document& document, const TerminalStyle& style) {
    return TerminalWriter(style).write(document);
}

} // namespace neartie
