#include "report/html.h"

#include "base/base64.h"
#include "base/patterns.h"
#include "base/resources.h"
#include "base/sha256.h"
#include "base/text.h"
#include "report/card.h"

#include <fmt/format.h>

namespace neartie {

std::string tagged(std::string_view tag, std::string_view text, std::string_view style) {
    return fmt::format("<{0}{2}>{1}</{0}>", tag, escapeMarkup(text),
                       style.empty() ? "" : fmt::format(" class=\"{}\"", style));
}

std::string tableToHtml(const Table& table) {
    std::string html = fmt::format("<div class=\"scroll\"><table class=\"{}\">\n<tr>", escapeMarkup(table.name));
    for (const std::string& title : table.header)
        html += tagged("th", title);
    for (const auto& row : table.rows) {
        html += "</tr>\n<tr>";
        for (const TableCell& cell : row)
            html += tagged("td", cell.text(),
                           cell.mark == Mark::Differs ? "cause"
                           : cell.mark == Mark::Doubt ? "moved"
                                                      : "");
    }
    return html + "</tr>\n</table></div>\n";
}

std::string excerptsToHtml(const std::vector<Excerpt>& excerpts) {
    std::string html;
    for (const Excerpt& excerpt : excerpts)
        html +=
            fmt::format("<div>{}<pre>{}{}{}</pre></div>\n", tagged("h3", excerpt.label), escapeMarkup(excerpt.common),
                        excerpt.parting.empty() ? "" : tagged("mark", printable(excerpt.parting)),
                        tagged("span", excerpt.rest, "muted"));
    return html.empty() ? "" : "<div class=\"pair\">\n" + html + "</div>\n";
}

namespace {

std::string addressOf(const Figure& figure) {
    return fmt::format("data:image/{};base64,{}", figure.name.ends_with(".svg") ? "svg+xml" : "png",
                       toBase64(figure.bytes));
}

/// Empty unless the figures have both cards.
std::string cardToHtml(const std::vector<Figure>& figures) {
    const auto light = std::ranges::find(figures, CardFigure, &Figure::name);
    const auto dark = std::ranges::find(figures, DarkCardFigure, &Figure::name);
    return light == figures.end() || dark == figures.end()
               ? ""
               : fmt::format("<picture><source media=\"(prefers-color-scheme: dark)\" srcset=\"{}\">"
                             "<img class=\"card\" alt=\"{}\" src=\"{}\"></picture>\n",
                             addressOf(*dark), escapeMarkup(light->caption), addressOf(*light));
}

/// Neartie's own sentences put flags and commands between backticks.
std::string withCodeMarked(const std::string& html) {
    static const Pattern code("(`[^`]+`)");
    return code.replaceAll(
        html, [](std::string_view span) { return fmt::format("<code>{}</code>", span.substr(1, span.size() - 2)); });
}

std::string factsToHtml(const Facts& facts) {
    std::string html;
    for (const auto& [name, value] : facts)
        html += tagged("dt", name) + withCodeMarked(tagged("dd", value)) + "\n";
    return html.empty() ? "" : "<dl>\n" + html + "</dl>\n";
}

std::string sectionToHtml(const Section& section) {
    std::string html = factsToHtml(section.facts) + (section.code.empty() ? "" : tagged("pre", section.code) + "\n");
    for (const std::string& paragraph : section.paragraphs)
        html += tagged("p", paragraph) + "\n";
    html += excerptsToHtml(section.excerpts);
    for (const Table& table : section.tables)
        html += tableToHtml(table);
    std::string items;
    for (const std::string& item : section.items)
        items += tagged("li", item) + "\n";
    if (!items.empty())
        html += "<ul>\n" + items + "</ul>\n";
    if (!section.footnote.empty())
        html += tagged("p", section.footnote, "muted") + "\n";
    return html;
}

std::string figuresToHtml(const std::vector<Figure>& figures) {
    std::string html = "<section>\n<h2>Figures</h2>\n";
    if (figures.empty())
        html += tagged("p", "This report has no figures: drawing them needs neartie-gui, which was not available.",
                       "muted");
    for (const Figure& each : figures)
        if (each.name != CardFigure && each.name != DarkCardFigure)
            html += fmt::format("<figure><img alt=\"{}\" src=\"{}\">{}</figure>\n", escapeMarkup(each.caption),
                                addressOf(each), tagged("figcaption", each.caption));
    return html + "</section>\n";
}

} // namespace

std::string escapeMarkup(std::string_view text) {
    std::string safe = replaceAll(printable(text, true), "&", "&amp;");
    for (const auto& [letter, entity] : {std::pair{"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}})
        safe = replaceAll(safe, letter, entity);
    return safe;
}

std::string htmlPage(const std::string& title, const std::string& body, std::string_view style,
                     std::string_view script) {
    const Digest hash = sha256(script);
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'{}\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n{}\n<style>\n{}{}</style>\n</head>\n"
        "<body>\n{}{}</body>\n</html>\n",
        script.empty() ? "" : fmt::format("; script-src 'sha256-{}'", toBase64(std::string(hash.begin(), hash.end()))),
        tagged("title", title), resource("report/report.css"), style, body,
        script.empty() ? "" : fmt::format("<script>{}</script>\n", script));
}

std::string toHtml(const Document& document, const std::vector<Figure>& figures) {
    std::string html = fmt::format(
        "{}<header class=\"{}\">\n{}\n{}\n", cardToHtml(figures), nameOf(document.verdict),
        tagged("p", fmt::format("{} · {}", document.title, replaceAll(nameOf(document.verdict), "-", " ")), "verdict"),
        tagged("h1", document.headline));
    html += "</header>\n";
    for (const std::string& paragraph : document.lead)
        html += withCodeMarked(tagged("p", paragraph)) + "\n";
    if (!document.link.empty())
        html += fmt::format("<p><a href=\"{0}\">{0}</a></p>\n", escapeMarkup(document.link));
    html += factsToHtml(document.lines);
    for (const Section& section : document.opening)
        html += tagged("h2", section.title) + sectionToHtml(section);
    html += figuresToHtml(figures) + tagged("h2", "All that Neartie measured") + "\n";
    for (const Section& section : document.sections)
        html += fmt::format("<details>{}\n{}</details>\n", tagged("summary", section.title), sectionToHtml(section));
    return htmlPage("Neartie: " + document.title, html);
}

} // namespace neartie
