#include "lessons/story_html.h"

#include "base/resources.h"
#include "base/text.h"
#include "lessons/story.h"
#include "report/html.h"
#include "store/recording_file.h"

#include <fmt/format.h>

#include <bit>

namespace neartie {
namespace {

std::string htmlOf(std::monostate /*nothing*/) {
    return {};
}

std::string htmlOf(const Table& table) {
    return tableToHtml(table);
}

std::string htmlOf(ForkPicture picture) {
    std::string bars;
    for (std::size_t side = 0; side < picture.answers.size(); ++side) {
        picture.answers[side].label.insert(0, side == 0 ? "A: " : "B: ");
        bars += "<div>";
        for (std::size_t index = 0; const ForkPicture::Choice& choice : picture.choices) {

            bars += fmt::format("<div class=\"choice{}\">{}<span><i style=\"width:{:.1f}%\"></i></span>{}</div>\n",
                                index++ == side ? " chosen" : "", tagged("code", printable(choice.token)),
                                100 * choice.probability.at(side).value_or(0), tagged("b", choice.percent.at(side)));
        }
        bars += "</div>";
    }
    return tagged("p", shortened(picture.prompt, 600), "question") + excerptsToHtml(picture.answers) +
           (picture.choices.empty() ? "" : "<div class=\"pair\">" + bars + "</div>\n") +
           (picture.remark.empty() ? "" : tagged("p", picture.remark, "muted"));
}

/// Every arrival is drawn, and lesson.js shows one of them.
std::string htmlOf(const BatchSketch& sketch) {
    const auto most = static_cast<double>(std::ranges::max(sketch.arrivals.front().otherRows) + 1);
    const auto share = [most](std::size_t rows) { return 100 * static_cast<double>(rows) / most; };
    std::string frames;
    for (std::size_t arrival = 0; const BatchSketch::Arrival& each : sketch.arrivals) {
        std::string steps;
        for (std::size_t step = 0; const std::size_t rows : each.otherRows) {
            steps += fmt::format("<div class=\"step{}\"><i class=\"other\" style=\"height:{:.1f}%\"></i>"
                                 "<i class=\"own\" style=\"height:{:.1f}%\"></i><span>word {}<br>{}</span></div>",
                                 step == sketch.watchedStep ? " watched" : "", share(rows), share(1), step + 1,
                                 counted(rows + 1, "row"));
            ++step;
        }
        frames += fmt::format(
            "<div class=\"frame{}\"{}><div class=\"steps\">{}<div class=\"boundary\" style=\"bottom:{:.1f}%\">boundary</div></div>{}</div>\n",
            each.crosses ? " crosses" : "", ++arrival == sketch.arrivals.size() ? "" : " hidden", steps,
            share(sketch.boundary) - share(1) / 2, tagged("p", each.sentence));
    }
    return fmt::format(
        "<div class=\"batch\"><p class=\"muted\"><i class=\"own\"></i> your answer <i class=\"other\"></i> the stranger's request</p>"
        "{0}<label>The stranger arrives <input type=\"range\" min=\"0\" max=\"{1}\" value=\"{1}\"></label></div>\n",
        frames, sketch.arrivals.size() - 1);
}

std::string htmlOf(const TwoFloats& values) {
    const auto bits = std::bit_cast<std::array<std::uint32_t, 2>>(values);
    std::string html = "<pre class=\"bits\">";
    for (const std::size_t side : {0, 1}) {
        html += side == 0 ? "A  " : "\nB  ";
        for (unsigned place = 32; place-- > 0;)
            html += tagged(((bits[0] ^ bits[1]) >> place & 1U) != 0 ? "mark" : "span",
                           std::to_string(bits.at(side) >> place & 1U));
    }
    return html + "</pre>\n";
}

std::string htmlOf(const Growth& growth) {
    std::string columns;
    for (const Growth::Stage& stage : growth.stages)
        columns += fmt::format("<div><i style=\"height:{:.1f}%\">{}</i>{}</div>", 100 * stage.height,
                               tagged("b", stage.reading), tagged("span", stage.name));
    return tagged("p", growth.title, "muted") + "<div class=\"growth\">" + columns + "</div>\n";
}

/// A guess is a group of radio buttons, and the styles alone reveal what follows it.
std::string chapterToHtml(const Chapter& chapter, std::size_t number) {
    const auto drawn = [](const Illustration& each) {
        return std::visit([](const auto& kind) { return htmlOf(kind); }, each);
    };
    std::string options;
    for (std::size_t index = 0; index < chapter.guess.options.size(); ++index)
        options += fmt::format(
            "<input type=\"radio\" name=\"guess{0}\" id=\"guess{0}-{1}\"><label for=\"guess{0}-{1}\">{2}</label>{3}\n",
            number, index, escapeMarkup(chapter.guess.options[index]),
            tagged("p", replyTo(chapter.guess, index), index == chapter.guess.right ? "reply right" : "reply"));
    return fmt::format(
        "<section>{}\n{}\n{}<div class=\"guess\">{}\n{}<div class=\"result\">{}{}</div></div></section>\n",
        tagged("h2", fmt::format("{}. {}", number, chapter.title)), tagged("p", chapter.introduction),
        drawn(chapter.shownFirst), tagged("h3", "Guess first: " + chapter.guess.question), options,
        tagged("p", chapter.explanation), drawn(chapter.result));
}

} // namespace

std::string lessonPageOf(const Path& recording) {
    const std::string title = "Why does the same question get another answer?";
    const Recording loaded = RecordingFile(recording).load();
    const Findings findings = analyse(loaded);
    std::string body = tagged("h1", title);
    for (std::size_t number = 0; const Chapter& chapter : storyOf(loaded, findings, textOf(loaded, findings)))
        body += chapterToHtml(chapter, ++number);
    body += tagged("p", "The answers and the figures are from a real recording: " + provenanceOf(loaded), "muted");
    return htmlPage(title, body, resource("report/lesson.css"), resource("report/lesson.js"));
}

} // namespace neartie
