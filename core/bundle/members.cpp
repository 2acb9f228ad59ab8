#include "bundle/members.h"

#include "base/text.h"
#include "bundle/issue_document.h"
#include "bundle/reproduce.h"
#include "report/csv.h"
#include "report/findings_json.h"
#include "report/html.h"
#include "report/markdown.h"
#include "store/study_toml.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {

std::string findingsText(const Json& findings) {
    return findings.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::vector<ZipMember> derivedMembers(const RecordingFile& file, const Recording& recording, const Findings& findings,
                                      const std::vector<Figure>& figures) {
    std::vector<ZipMember> logs;
    std::vector<FoldedLog> folded;
    for (const StartId id : recording.starts.ids()) {
        const Start& start = recording.starts[id];
        const std::string log = printable(file.log(id), true);
        if (!log.empty())
            logs.push_back(
                {fmt::format("{}{:02}-arm-{}-start-{}.log", LogsFolder, id + 1, start.arm + 1, recording.numberOf(id)),
                 log});
        if (!log.empty() && (start.pass == 0 || !start.error.empty()))
            folded.push_back(
                {fmt::format("{}, start {}", recording.study.arms[start.arm].name, recording.numberOf(id)), log});
    }

    const FindingsText text = textOf(recording, findings);
    const std::vector<ShownCase> cases = casesToShow(recording, findings);
    const Document document = issueDocumentOf(file, recording, findings, text, cases);
    std::vector<ZipMember> members{{ReportMember, toHtml(document, figures)},
                                   {IssueMember, toIssue(document, folded)},
                                   {FindingsMember, findingsText(findingsToJson(recording, findings, text))}};
    // Saved replies do not say what was asked.
    if (!recording.saved)
        members.insert(members.end(), {{"reproduce.py", reproduceScript(file, recording, cases)},
                                       {"study.toml", toToml(recording.study)}});
    for (const Section& section : document.sections)
        for (const Table& table : section.tables)
            members.push_back({fmt::format("tables/{}.csv", table.name), toCsv(table)});
    std::ranges::move(logs, std::back_inserter(members));
    return members;
}

} // namespace neartie
