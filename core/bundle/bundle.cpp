#include "bundle/bundle.h"

#include "base/error.h"
#include "base/text.h"
#include "base/zip.h"
#include "bundle/manifest.h"
#include "bundle/members.h"
#include "store/recording_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace neartie {

std::string sizeText(std::size_t bytes) {
    const auto size = static_cast<double>(bytes);
    return bytes < 999'500 ? fmt::format("{:.0f} kB", std::ceil(size / 1e3)) : fmt::format("{:.1f} MB", size / 1e6);
}

BundleDraft::BundleDraft(const Path& source, const MaskChoices& choices, const std::stop_token& stop)
    : m_masking(writeShareable(source, recording(), choices, stop)) {}

Path BundleDraft::recording() const {
    return m_folder / RecordingMember;
}

std::vector<std::string> BundleDraft::warnings() const {
    std::vector<std::string> all = m_masking.warnings;
    for (std::string& warning : all)
        warning = "Check before you share: " + uncapitalised(warning);
    return all;
}

Bundle BundleDraft::finish(const std::vector<Figure>& figures) const {
    const RecordingFile file(recording());
    const Recording loaded = file.load();
    std::vector<ZipMember> members = derivedMembers(file, loaded, analyse(loaded), figures);
    Bundle bundle{.issue = std::ranges::find(members, IssueMember, &ZipMember::name)->bytes,
                  .report = std::ranges::find(members, ReportMember, &ZipMember::name)->bytes,
                  .remarks = m_masking.remarks,
                  .warnings = warnings(),
                  .values = m_masking.values};
    members.push_back({RecordingMember, readFile(recording(), 4096 * MiB)});
    for (const Figure& figure : figures)
        members.push_back({FiguresFolder + figure.name, figure.bytes});
    members.push_back({ManifestMember, manifestText(figures)});
    std::string sums;
    for (const ZipMember& member : members)
        sums += fmt::format("{}  {}\n", toHex(sha256(member.bytes)), member.name);
    members.push_back({SumsMember, sums});

    for (const ZipMember& member : members) {
        const bool readable =
            !member.name.starts_with(FiguresFolder) && member.name != RecordingMember && member.name != ReportMember;
        bundle.members.push_back({member.name, member.bytes.size(),
                                  !readable                             ? ""
                                  : member.name.starts_with(LogsFolder) ? member.bytes
                                                                        : shortened(member.bytes, 100'000)});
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
