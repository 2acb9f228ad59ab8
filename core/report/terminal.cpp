#include "report/terminal.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace neartie {
namespace {

constexpr std::size_t WidestColumn = 72;

class TerminalWriter {
public:
    explicit TerminalWriter(const TerminalStyle& style) : m_style(style) {}

    std::string write(const Document& document) {
        std::string all = verdictOf(document);
        for (const Section& section : document.sections) {
            m_out += (all.empty() ? "" : "\n") + painted(printable(section.title), "1") + "\n";
            write(section);
            // A section needs a blank line, its title and a little of its own. The last two lines point to --all.
            constexpr std::size_t FewestLines = 5;
            constexpr std::size_t MostLines = 16;
            const std::size_t room =
                MostBriefLines - 2 - std::min<std::size_t>(std::ranges::count(all, '\n'), MostBriefLines - 2);
            all += takeLines(section.leading && room >= FewestLines ? std::min(room, MostLines) : 0);
        }
        return all +
               (m_leftOut
                    ? "\n" +
                          painted("Add --all for the rest, or see it later with `neartie show RECORDING --all`.", "2") +
                          "\n"
                    : "");
    }

private:
    std::string verdictOf(const Document& document) {
        const char* colour = document.verdict == Verdict::Differs        ? "1;31"
                             : document.verdict == Verdict::Inconclusive ? "1;33"
                                                                         : "1;32";
        if (!document.headline.empty()) {
            m_out += painted(fmt::format("Verdict: {}", replaceAll(nameOf(document.verdict), "-", " ")), colour) + "\n";
            wrap(document.headline, "  ", "  ");
        }
        for (const std::string& line : document.lead)
            wrap(line, "  ", "  ");
        write(document.lines);
        return takeLines(MostBriefLines - 2);
    }

    void write(const Facts& facts) {
        constexpr std::size_t RoomForLabel = 15;
        for (const auto& [label, value] : facts)
            wrap(value, fmt::format("  {:{}}", label + ":", RoomForLabel), std::string(2 + RoomForLabel, ' '));
    }

    /// What was written since the last call, or if the style is brief, at most so many lines of it.
    std::string takeLines(std::size_t most) {
        std::string text = std::exchange(m_out, {});
        if (!m_style.brief || std::cmp_less_equal(std::ranges::count(text, '\n'), most))
            return text;
        m_leftOut = true;
        std::size_t end = 0;
        for (std::size_t line = 1; line < most; ++line)
            end = text.find('\n', end) + 1;
        return most == 0 ? "" : text.substr(0, end) + "  …\n";
    }

    void write(const Section& section) {
        // The excerpts follow the first paragraph, so that a brief report keeps them.
        const std::span paragraphs(section.paragraphs);
        const std::size_t leading = std::min<std::size_t>(paragraphs.size(), 1);
        for (const std::string& paragraph : paragraphs.first(leading))
            wrap(paragraph, "  ", "  ");
        for (const Excerpt& excerpt : section.excerpts) {
            std::string common = printable(excerpt.common);
            while (columnCount(common) > m_style.columns / 2)
                common = "…" + common.substr(characterLength(common) +
                                             characterLength(common.substr(characterLength(common))));
            m_out += fmt::format("  {}\n    {}{}{}\n", printable(excerpt.label), common,
                                 excerpt.parting.empty() ? "" : painted("[" + printable(excerpt.parting) + "]", "7"),
                                 painted(shortened(printable(excerpt.rest), m_style.columns / 4), "2"));
        }
        for (const std::string& paragraph : paragraphs.subspan(leading))
            wrap(paragraph, "  ", "  ");
        for (const Table& table : section.tables)
            write(table);
        for (const std::string& item : section.items)
            wrap(item, "  - ", "    ");
        if (!section.footnote.empty())
            wrap(section.footnote, "  ", "  ");
    }

    void write(const Table& table) {
        std::vector<std::vector<std::string>> rows = table.texts();
        std::vector<std::size_t> widths(table.header.size());
        for (auto& row : rows) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                row[column] = printable(row[column]);
                if (column + 1 < row.size())
                    row[column] = shortened(row[column], WidestColumn);
                widths[column] = std::max(widths[column], columnCount(row[column]));
            }
        }
        for (const auto& row : rows) {
            std::string line;
            for (std::size_t column = 0; column < row.size(); ++column)
                line += "  " + row[column] + std::string(widths[column] - columnCount(row[column]), ' ');
            line.erase(line.find_last_not_of(' ') + 1);
            if (m_style.brief)
                line = shortened(line, m_style.columns);
            m_out += (&row == &rows.front() ? painted(line, "2") : line) + "\n";
        }
    }

    void wrap(std::string_view text, std::string indent, const std::string& nextIndent) {
        const std::string safe = printable(text, true);
        for (const std::string_view line : split(safe, '\n')) {
            std::string row = std::exchange(indent, nextIndent);
            for (const std::string_view word : split(line, ' ')) {
                if (columnCount(row) + columnCount(word) > m_style.columns && row.size() > nextIndent.size()) {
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
    bool m_leftOut = false;
};

} // namespace

std::string toTerminal(const Document& document, const TerminalStyle& style) {
    return TerminalWriter(style).write(document);
}

} // namespace neartie
