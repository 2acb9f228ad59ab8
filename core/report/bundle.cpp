#include "report/bundle.h"

#include "base/clock.h"
#include "base/zip.h"
#include "recording/recording_file.h"
#include "report/findings_json.h"
#include "report/html.h"
#include "study/study_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie {

void exportBundle(const Path& recording, const Path& zip, const ExportOptions& options, const std::stop_token& stop) {
    if (std::error_code ignored;
        std::filesystem::equivalent(recording, zip, ignored) && kindOf(zip) != FileKind::Bundle)
        throw Error(fmt::format("{} is the recording itself. Choose another name for the bundle.", zip.string()));
    const RecordingFile file(recording);
    const Recording loaded = file.load();
    const Findings findings = analyse(loaded);
    throwIfStopped(stop);

    std::vector<ZipMember> members{{"report.html", toHtml(documentOf(loaded, findings), options.figures)},
                                   {"findings.json", dumpJson(findingsToJson(loaded, findings), 2) + "\n"},
                                   {"study.toml", toToml(loaded.study)}};
    for (const Figure& figure : options.figures)
        members.push_back({"figures/" + figure.name, figure.bytes});
    const TemporaryFolder folder;
    file.copyTo(folder / RecordingMember);
    members.push_back({RecordingMember, readFile(folder / RecordingMember, 4096 * MiB)});
    const std::string bytes = makeZip(members);
    throwIfStopped(stop);
    writeFile(zip, bytes, options.overwrite);
}

} // namespace neartie
