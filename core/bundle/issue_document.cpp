#include "bundle/issue_document.h"

#include "base/text.h"
#include "engines/engine.h"
#include "model/command_line.h"
#include "wording/terms.h"

#include <fmt/format.h>

namespace neartie {
namespace {

constexpr int FirstPort = 8080;

std::string commandOnPort(Arm arm, int port) {
    std::vector<std::string> parts;
    parts.reserve(arm.env.size() + 1);
    for (const auto& [name, value] : arm.env)
        parts.push_back(name + "=" + joinCommand(std::vector{value}));
    for (std::size_t index = 0; index < arm.command.size(); ++index)
        if (index > 0 && arm.command[index - 1] == "--port")
            arm.command[index] = "{port}";
        else if (arm.command[index].starts_with("--port="))
            arm.command[index] = "--port={port}";
    parts.push_back(arm.launched() ? joinCommand(arm.typedCommand())
                                   : "# Start the server that ran at " + arm.url + ", on port {port}.");
    // A masked home folder must stand outside the quotes, or no shell expands it.
    const std::string line = replaceAll(join(parts, " "), "'~/", "~/'");
    return printable(replaceAll(replaceAll(line, "'{port}'", "{port}"), "{port}", std::to_string(port)));
}

Section setupSection(const Recording& recording, const Pair& pair) {
    Section section{.title = "Setup"};
    const auto add = [&](const char* label, std::initializer_list<const char*> names, const std::string& first = {}) {
        std::vector<std::string> values;
        for (const AnswerId id : {pair.a, pair.b})
            for (const char* name : names)
                addOnce(values, valueOf(recording.startOf(id).facts, name));
        const std::string all = values.empty() ? "unknown" : join(values, "; ");
        section.facts.push_back({label, contains(all, first) ? all : first + " " + all});
    };
    add("Version", {"Engine version"}, recording.startOf(pair.a).engine);
    add("Model", {"Model name", "Quantisation", "Model"});
    add("Machine", {"GPU", "GPU driver", "CPU", "System", "Machine"});
    add("Libraries", {"Libraries"});
    return section;
}

Section caseSection(const RecordingFile& file, const Recording& recording, const Findings& findings,
                    const ShownCase& shown, bool isFirst) {
    const auto [a, b, position] = shown.pair;
    Section section = pairSection(recording, findings, shown.pair);
    section.title =
        "To reproduce " + (shown.cause.empty() ? "it" : factorsInWords({shown.cause}, recording.study.kind()).factor);
    const std::string& variant = recording.answers[b].variant;
    section.facts = {{"Prompt", shortened(recording.study.prompts[recording.answers[b].prompt].text, 300) +
                                    (variant.empty() ? "" : " (" + describeVariant(variant) + ")")}};

    std::vector<std::string> lines;
    std::vector<std::string> urls;
    for (const AnswerId id :
         recording.roundOf(a).start == recording.roundOf(b).start ? std::vector{a} : std::vector{a, b}) {
        const int port = FirstPort + static_cast<int>(urls.size());
        lines.push_back(commandOnPort(recording.armOf(id), port));
        urls.push_back(fmt::format("http://127.0.0.1:{}", port));
    }
    const std::vector<std::string> curls = curlCommandsOf(file, recording, shown, urls.front());
    lines.emplace_back(curls.empty() ? "# in another terminal, with reproduce.py from the ZIP:"
                                     : "# in another terminal; the first reply is A, and the last is B:");
    lines.insert(lines.end(), curls.begin(), curls.end());
    if (curls.empty())
        lines.push_back("python3 reproduce.py " + join(urls, " ") + (isFirst ? "" : " --cause " + shown.cause));
    section.code = join(lines, "\n");

    // The two likeliest tokens show the difference, and the folded part has the rest.
    section.paragraphs.resize(std::min<std::size_t>(section.paragraphs.size(), 1));
    for (Table& table : section.tables)
        table.rows.resize(std::min<std::size_t>(table.rows.size(), 2));
    return section;
}

/// Null unless the engine's manual covers every cause, and nothing looks like more than rounding.
const Engine* engineThatDocuments(const Findings& findings) {
    const ArmFindings& arm = findings.arms[worstArmOf(findings)];
    const Engine* engine = findEngine(arm.engine);
    const auto isKnown = [&](const std::string& cause) { return std::ranges::count(engine->known.factors, cause) > 0; };
    const bool beyondRounding = arm.forks.kinds.contains(ForkKind::Suspicious) ||
                                findRemark<remark::SameAnswerToOtherRequest>(arm.remarks) != nullptr;
    return engine != nullptr && !findings.leadComparison && !arm.causes.empty() && !beyondRounding &&
                   std::ranges::all_of(arm.causes, isKnown)
               ? engine
               : nullptr;
}

} // namespace

Document issueDocumentOf(const RecordingFile& file, const Recording& recording, const Findings& findings,
                         const FindingsText& text, const std::vector<ShownCase>& cases) {
    Document document = documentOf(recording, findings, text);
    if (cases.empty())
        return document;
    if (const Engine* engine = engineThatDocuments(findings)) {
        document.lead = {joinSentences(
            {findings.cure ? text.cure : "",
             fmt::format(
                 "{} documents that by default its answers can change in this way, so a report of it as a bug may be closed as known:",
                 engine->name)})};
        document.link = engine->known.url;
    }
    document.opening = {setupSection(recording, cases.front().pair)};
    for (const ShownCase& shown : cases)
        document.opening.push_back(caseSection(file, recording, findings, shown, &shown == &cases.front()));
    return document;
}

} // namespace neartie
