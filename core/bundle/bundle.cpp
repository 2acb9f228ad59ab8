#include "bundle/bundle.h"

#include "base/error.h"
#include "base/text.h"
#include "base/zip.h"
#include "bundle/reproduce.h"
#include "bundle/shareable.h"
#include "store/recording_file.h"
#include "report/csv.h"
#include "report/findings_json.h"
#include "report/html.h"
#include "report/markdown.h"
#include "import/study_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace neartie {

std::string sizeText(std::size_t bytes) {
    const auto size = static_cast<double>(bytes);
    return bytes < 999'500 ? fmt::format("{:.0f} kB", std::ceil(size / 1e3)) : fmt::format("{:.1f} MB", size / 1e6);
}

BundleDraft::BundleDraft(const Path& source, bool keepPrompts, const std::stop_token& stop)
    : m_remarks(writeShareable(source, recording(), keepPrompts, stop)) {}

Path BundleDraft::recording() const {
    return m_folder / RecordingMember;
}

Bundle BundleDraft::finish(const std::vector<Figure>& figures) const {
    const RecordingFile file(recording());
    const Recording loaded = file.load();
    const Findings findings = analyse(loaded);
    const Document document = documentOf(loaded, findings);
    std::vector<ZipMember> logs;
    std::vector<FoldedLog> folded;
    for (int id = 0; id < std::ssize(loaded.starts); ++id) {
        const Start& start = loaded.starts[id];
        const std::string log = printable(file.log(id), true);
        if (!log.empty())
            logs.push_back({fmt::format("logs/{:02}-arm-{}-start-{}.log", id + 1, start.arm + 1, start.pass + 1), log});
        if (!log.empty() && (start.pass == 0 || !start.error.empty()))
            folded.push_back({fmt::format("{}, start {}", loaded.study.arms[start.arm].name, start.pass + 1), log});
    }
    Bundle bundle{.issue = toIssue(document, folded), .remarks = m_remarks};
    std::vector<ZipMember> members{
        {"report.html", toHtml(document, figures)},
        {"issue.md", bundle.issue},
        {"reproduce.py", reproduceScript(file, loaded, findings)},
        {FindingsMember, findingsToJson(loaded, findings).dump(2, ' ', true, Json::error_handler_t::replace) + "\n"},
        {"study.toml", toToml(loaded.study)},
        {RecordingMember, readFile(recording(), 4096 * MiB)}};
    for (const Figure& figure : figures)
        members.push_back({"figures/" + figure.name, figure.bytes});
    for (const Section& section : document.sections)
        for (const Table& table : section.tables)
            members.push_back({fmt::format("tables/{}.csv", table.name), toCsv(table)});
    std::ranges::move(logs, std::back_inserter(members));
    std::string sums;
    for (const ZipMember& member : members)
        sums += fmt::format("{}  {}\n", toHex(sha256(member.bytes)), member.name);
    members.push_back({SumsMember, sums});

    for (const ZipMember& member : members) {
        const bool readable =
            !member.name.starts_with("figures/") && member.name != RecordingMember && member.name != "report.html";
        bundle.members.push_back({member.name, member.bytes.size(), readable ? shortened(member.bytes, 100'000) : ""});
    }
    bundle.zip = makeZip(members);
    bundle.remarks.insert(
        bundle.remarks.begin(),
        bundle.zip.size() <= GitHubLimit
            ? fmt::format("The bundle is {}, within GitHub's limit of 25 MB.", sizeText(bundle.zip.size()))
            : fmt::format(
                  "The bundle is {}, over GitHub's limit of 25 MB. Attach report.html by itself, or measure fewer "
                  "prompts or tokens.",
                  sizeText(bundle.zip.size())));
    return bundle;
}

void writeBundle(const Bundle& bundle, const Path& zip, Overwrite overwrite) {
    if (std::error_code ignored; is_regular_file(zip, ignored) && kindOf(zip) == FileKind::Recording)
        throw Error(fmt::format("{} is a recording, and will not be replaced. Choose another name for the bundle.",
                                zip.string()));
    writeFile(zip, bundle.zip, overwrite);
}

} // namespace neartie
