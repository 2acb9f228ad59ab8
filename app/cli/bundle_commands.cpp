#include "base/error.h"
#include "base/text.h"
#include "bundle/bundle.h"
#include "bundle/members.h"
#include "bundle/operator_export.h"
#include "bundle/verify.h"
#include "commands.h"
#include "hosts/one_shot.h"
#include "lessons/story_html.h"
#include "output.h"
#include "report/card.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie::cli {
namespace {

/// Only the window's program can draw. Throws Error.
std::vector<Figure> drawFigures(const Path& recording) {
    const Path painter = programFolder() / "neartie-gui";
    if (!exists(painter))
        throw Error("Drawing needs neartie-gui, which is not installed beside neartie.");
    const TemporaryFolder folder;
    runToEnd({painter.string(), absolute(recording).string(), "--figures", folder.path().string()}, Seconds(300));
    std::vector<Figure> figures;
    const std::string captions = readFile(folder / "captions.tsv");
    for (const std::string_view line : split(captions, '\n'))
        if (const std::vector<std::string_view> fields = split(line, '\t'); fields.size() == 2)
            figures.push_back({std::string(fields[0]), std::string(fields[1]), readFile(folder / fields[0])});
    return figures;
}

/// A report is of use without them.
std::vector<Figure> figuresIfPossible(const Path& recording) try {
    return drawFigures(recording);
} catch (const Error& failure) {
    printRemark(fmt::format("The bundle will have no figures. {}", failure.what()));
    return {};
}

/// Both are made from the masked recording, as a bundle is.
int exportCardOrLesson(const Arguments& arguments, const BundleDraft& draft) {
    const bool isCard = !arguments.card.empty();
    const std::string& file = isCard ? arguments.card : arguments.lesson;
    if (!isCard)
        writeFile(file, lessonPageOf(draft.recording()));
    for (const Figure& figure : isCard ? drawFigures(draft.recording()) : std::vector<Figure>())
        if (figure.name == (arguments.theme == "dark" ? DarkCardFigure : CardFigure))
            writeFile(file, figure.bytes);
    std::vector<std::string> remarks{"Wrote " + file + "."};
    std::ranges::copy(draft.warnings(), std::back_inserter(remarks));
    arguments.json ? printJson({{isCard ? "card" : "lesson", file}, {"remarks", remarks}})
                   : printDocument({.lead = remarks});
    return NoDifference;
}

/// A masked value is not printed, because this output may end in a public CI log.
Table tableOfValues(const std::vector<ListedValue>& values) {
    Table table{"values", {"name", "in the bundle"}};
    for (const ListedValue& each : values)
        table.rows.push_back({each.name, each.state == ListedValue::State::Kept ? shortened(join(each.values, ", "), 60)
                                         : each.state == ListedValue::State::Masked ? "(masked)"
                                                                                    : "(masked, and never stored)"});
    return table;
}

Json valuesToJson(const std::vector<ListedValue>& values) {
    Json list = Json::array();
    for (const ListedValue& each : values)
        list.push_back({{"name", each.name},
                        {"state", each.state == ListedValue::State::Kept     ? "kept"
                                  : each.state == ListedValue::State::Masked ? "masked"
                                                                             : "never-stored"}});
    return list;
}

int exportOperatorCommand(const Arguments& arguments) {
    const RecordingFile file(arguments.inputs.front());
    const Recording recording = file.load();
    const Findings findings = analyse(recording);
    std::optional<TraceId> trace = arguments.cause.empty() ? findings.leadTrace : std::nullopt;
    for (const TraceId id : recording.traces.ids())
        if (!arguments.cause.empty() && recording.traces[id].cause == arguments.cause && findings.traces[id].origin)
            trace = id;
    if (!trace)
        throw Error(fmt::format(
            "{} has no {}trace. `neartie show --all` lists those that it has, and `neartie trace` makes one.",
            arguments.inputs.front(), arguments.cause.empty() ? "" : "such "));
    const std::vector<std::string> remarks = exportOperator(file, findings, *trace, arguments.operatorFolder);
    arguments.json ? printJson({{"operator", arguments.operatorFolder}, {"remarks", remarks}})
                   : printDocument({.lead = remarks});
    return NoDifference;
}

} // namespace

int exportCommand(const Arguments& arguments) {
    if (!arguments.operatorFolder.empty())
        return exportOperatorCommand(arguments);
    const Path recording = arguments.inputs.front();
    const Path zip = arguments.out.empty() ? unusedPath("", recording.stem().string(), ".zip") : Path(arguments.out);
    const BundleDraft draft(recording, {.prompts = !arguments.noPrompts,
                                        .wholeLogs = arguments.wholeLogs,
                                        .mask = arguments.mask,
                                        .unmask = arguments.unmask});
    if (!arguments.card.empty() || !arguments.lesson.empty())
        return exportCardOrLesson(arguments, draft);
    const Bundle bundle = draft.finish(figuresIfPossible(draft.recording()));
    if (!arguments.dryRun)
        writeBundle(bundle, zip, Overwrite::No);
    Table members{"members", {"member", "size"}};
    for (const Bundle::Member& member : bundle.members)
        members.rows.push_back({member.name, sizeText(member.size)});
    const std::string title = arguments.dryRun ? "The bundle would have" : "Wrote " + zip.string();
    std::vector<std::string> remarks = bundle.remarks;
    remarks.insert(remarks.end(), bundle.warnings.begin(), bundle.warnings.end());
    Document document{.lead = remarks, .sections = {{.title = title, .tables = {std::move(members)}}}};
    for (const Bundle::Member& member : bundle.members)
        if (arguments.dryRun && arguments.wholeLogs && member.name.starts_with(LogsFolder))
            document.sections.push_back({.title = member.name, .paragraphs = {member.text}});
    if (!bundle.values.empty())
        document.sections.push_back(
            {.title = "Values, for --mask and --unmask", .tables = {tableOfValues(bundle.values)}});
    if (arguments.json)
        printJson({{"bundle", arguments.dryRun ? Json() : Json(zip.string())},
                   {"bytes", bundle.zip.size()},
                   {"remarks", remarks},
                   {"values", valuesToJson(bundle.values)}});
    else
        printDocument(document);
    return NoDifference;
}

int verifyCommand(const Arguments& arguments) {
    const Verification result = verifyBundle(arguments.inputs.front());
    const std::string title =
        arguments.inputs.front() + (result.complete ? " verifies" : " verifies as far as this Neartie can check it");
    if (arguments.json)
        printJson({{"verified", true},
                   {"complete", result.complete},
                   {"checked", result.sentences},
                   {"only_hashed", result.onlyHashed}});
    else
        printDocument({.sections = {{.title = title, .items = result.sentences}}});
    return NoDifference;
}

} // namespace neartie::cli
