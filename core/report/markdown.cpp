#include "report/markdown.h"

#include "base/patterns.h"
#include "base/text.h"
#include "report/html.h"

#include <algorithm>
#include <fmt/format.h>

namespace neartie {
namespace {

constexpr std::size_t MostIssueRows = 40;
constexpr std::size_t LogTailBytes = 3000;
constexpr std::size_t RoomForLastLine = 200;

/// A joiner keeps GitHub from making a mention, a reference or a link of text that has been escaped.
std::string withoutMentions(std::string_view escaped) {
    static const Pattern mark("(@|://|(?:^|[^&])#)");
    return mark.replaceAll(
        escaped, [](std::string_view found) { return found == "://" ? ":&#8288;//" : std::string(found) + "&#8288;"; });
}

std::string inlineText(std::string_view raw) {
    const std::string text = shortened(printable(raw), 1500);
    std::string out;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        const bool startsBlock = at == 0 && contains("-+=", {&letter, 1});
        if (letter == '<' || letter == '>' || letter == '&')
            out += escapeMarkup({&letter, 1});
        else
            out +=
                startsBlock || contains("\\`*_[]|~$#!", {&letter, 1}) ? std::string{'\\', letter} : std::string{letter};
    }
    return withoutMentions(out);
}

std::string fenced(std::string_view raw) {
    const std::string text = printable(raw, true);
    std::string fence = "```";
    while (contains(text, fence))
        fence += fence;
    return fmt::format("{0}text\n{1}\n{0}\n\n", fence, trim(text));
}

/// Text between backticks stays code, in which no markup acts.
std::string withCodeSpans(std::string_view raw) {
    const std::string line = shortened(printable(raw), 1500);
    const std::vector<std::string_view> parts = split(line, '`');
    std::string text;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const bool isCode = index % 2 == 1;
        if (parts.size() % 2 == 0 || (parts[index].empty() && index > 0 && index + 1 < parts.size()))
            return inlineText(line);
        text += isCode ? fmt::format("`{}`", parts[index]) : inlineText(parts[index]);
    }
    return text;
}

std::string listOfFacts(const Facts& facts) {
    std::string text;
    for (const auto& [name, value] : facts)
        text += fmt::format("- **{}:** {}\n", name, withCodeSpans(value));
    return text + (text.empty() ? "" : "\n");
}

std::string sectionBody(const Section& section) {
    std::string text = listOfFacts(section.facts) + (section.code.empty() ? "" : fenced(section.code));
    for (const std::string& paragraph : section.paragraphs)
        text += inlineText(paragraph) + "\n\n";
    std::vector<std::string> lines;
    for (const auto& [label, common, parting, rest] : section.excerpts)
        lines.insert(
            lines.end(),
            {shortened(printable(label), 300),
             "   " + printable(parting.empty() ? common + rest : fmt::format("{}[{}]{}", common, parting, rest))});
    text += lines.empty() ? "" : fenced(join(lines, "\n"));
    for (const Table& table : section.tables)
        text += toMarkdown(table, MostIssueRows);
    for (const std::string& item : section.items)
        text += "- " + inlineText(item) + (&item == &section.items.back() ? "\n\n" : "\n");
    return text + (section.footnote.empty() ? "" : inlineText(section.footnote) + "\n\n");
}

std::string foldedBlock(std::string_view title, const std::string& body) {
    return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n",
                       withoutMentions(escapeMarkup(shortened(printable(title), 200))), body);
}

} // namespace

std::string toMarkdown(const Table& table, std::size_t mostRows) {
    const auto line = [](const std::vector<std::string>& cells) {
        std::string text = "|";
        for (const std::string& cell : cells)
            text += " " + inlineText(cell) + " |";
        return text + "\n";
    };
    const std::vector<std::vector<std::string>> rows = table.texts();
    std::string text =
        line(table.header) + "|" + join(std::vector<std::string>(table.header.size(), " --- |"), "") + "\n";
    for (std::size_t row = 0; row < std::min(table.rows.size(), mostRows); ++row)
        text += line(rows[row + 1]);
    if (table.rows.size() > mostRows)
        text += fmt::format("\nThe bundle has all {}.\n", counted(table.rows.size(), "row"));
    return text + "\n";
}

std::string toIssue(const Document& document, const std::vector<FoldedLog>& logs) {
    std::string text = fmt::format(
        "<!-- Write this yourself: what you did, what you expected, and why it matters. Then attach the ZIP. -->\n\n**{}**\n\n",
        inlineText(document.headline));
    std::size_t leftOut = 0;
    const auto add = [&](const std::string& block) {
        if (text.size() + block.size() + RoomForLastLine < LongestIssue)
            text += block;
        else
            ++leftOut;
    };
    for (const std::string& line : document.lead)
        add(withCodeSpans(line) + "\n\n");
    add(document.link.empty() ? "" : document.link + "\n\n");
    add(listOfFacts(document.lines));
    for (const Section& section : document.opening)
        add(fmt::format("### {}\n\n{}", inlineText(section.title), sectionBody(section)));
    text += "<details><summary>All that Neartie measured</summary>\n\n";
    for (const Section& section : document.sections)
        add(foldedBlock(section.title, sectionBody(section)));
    for (const FoldedLog& log : logs) {
        const std::size_t from =
            log.text.size() <= LogTailBytes ? 0 : log.text.find('\n', log.text.size() - LogTailBytes) + 1;
        add(foldedBlock(fmt::format("{} of {}", from == 0 ? "Log" : "End of the log", log.title),
                        fenced(log.text.substr(from, LogTailBytes))));
    }
    if (leftOut > 0)
        text += fmt::format("{} did not fit here; the ZIP has everything.\n\n", counted(leftOut, "part"));
    return text + "</details>\n";
}

} // namespace neartie
