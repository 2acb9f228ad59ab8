#include "bundle/verify.h"

#include "base/error.h"
#include "base/text.h"
#include "base/zip.h"
#include "bundle/bundle.h"
#include "store/recording_file.h"
#include "replies/reply.h"
#include "report/findings_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>

namespace neartie {
namespace {

[[noreturn]] void refuseBundle(const Path& zip, std::string_view why) {
    throw Error(fmt::format("{} does not verify: {}. Ask for the bundle as it was exported.", zip.string(), why));
}

std::size_t checkHashes(const ZipReader& archive, const Path& zip) {
    const std::string sums = archive.read(SumsMember, 4 * MiB);
    std::map<std::string, std::string_view> listed;
    for (const std::string_view line : split(trim(sums), '\n'))
        listed[std::string(line.substr(std::min<std::size_t>(66, line.size())))] = line.substr(0, 64);
    // Logs compress well, but no honest member inflates by more than this.
    std::size_t room = 64 * MiB + 200 * file_size(zip);
    for (const std::string& name : archive.names()) {
        if (name == SumsMember || name.ends_with('/'))
            continue;
        Sha256 hash;
        archive.read(name, room, [&](std::string_view block) {
            hash.update(block);
            room -= block.size();
        });
        if (!listed.contains(name) || listed[name] != toHex(hash.finish()))
            refuseBundle(zip, fmt::format("{} does not match {}", name, SumsMember));
    }
    for (const auto& entry : listed)
        if (!archive.has(entry.first))
            refuseBundle(zip, entry.first + " is missing");
    return listed.size();
}

void checkAnswers(const RecordingFile& file, const Recording& recording, const Path& zip) {
    for (int id = 0; id < std::ssize(recording.answers); ++id) {
        const RecordedAnswer& stored = recording.answers[id];
        const Exchange raw = file.exchange(id);
        Answer derived =
            parseReply(raw.reply, {stored.httpStatus, raw.transportError, raw.maxTokens, raw.choice}).answer;
        // A decision server gives this count in a header.
        if (!derived.counts.reusedTokens)
            derived.counts.reusedTokens = stored.counts.reusedTokens;
        const bool sameOutcome =
            derived.outcome == stored.outcome || (stored.outcome == Outcome::Abandoned && !derived.whole());
        if (derived.payload->fingerprint() != stored.payload->fingerprint() || !sameOutcome ||
            derived.counts != stored.counts)
            refuseBundle(
                zip, fmt::format("answer {} ({}) is not what its raw reply says", id, describeAnswer(recording, id)));
    }
}

/// The path of the first stated value that is not the computed one. Keys that later releases add are no fault.
std::optional<std::string> firstMismatch(const Json& stated, const Json& computed, const std::string& path) {
    if (!stated.is_structured() || stated.type() != computed.type() ||
        (stated.is_array() && stated.size() != computed.size()))
        return stated == computed ? std::nullopt : std::optional(path);
    for (std::size_t index = 0; const auto& item : stated.items()) {
        const Json& other = stated.is_array() ? computed[index++] : member(computed, item.key());
        if (auto found = firstMismatch(item.value(), other, path + "/" + item.key()))
            return found;
    }
    return std::nullopt;
}

} // namespace

std::vector<std::string> verifyBundle(const Path& zip) {
    if (kindOf(zip) != FileKind::Bundle)
        throw Error(fmt::format("{} is not a bundle. Make one with neartie export.", zip.string()));
    const ZipReader archive(zip);
    std::vector<std::string> checked{
        fmt::format("{} match their hashes.", counted(checkHashes(archive, zip), "member"))};
    const RecordingFile file(zip);
    const Recording recording = file.load();
    checkAnswers(file, recording, zip);
    checked.push_back(fmt::format("{} follow from their raw replies.", counted(recording.answers.size(), "answer")));

    const Findings findings = analyse(recording);
    const Json stated = parseJsonOrNull(archive.read(FindingsMember, 1024 * MiB));
    const std::optional<std::int64_t> version = integerOf(member(stated, "analysis_version"));
    if (!version || *version < 1 || !stated.contains("verdict") || !stated.contains("arms"))
        refuseBundle(zip, fmt::format("{} is not findings", FindingsMember));
    if (*version > AnalysisVersion)
        throw Error(fmt::format("{} has findings of analysis {}, and this Neartie has {}. Update to a newer Neartie.",
                                zip.string(), *version, AnalysisVersion));
    if (*version < AnalysisVersion) {
        checked.push_back(
            fmt::format("Its findings are of analysis {}, so they were not compared. Analysis {} says: {}", *version,
                        AnalysisVersion, findings.headline));
        return checked;
    }
    if (const auto path = firstMismatch(stated, parseJson(dumpJson(findingsToJson(recording, findings))), ""))
        refuseBundle(zip, fmt::format("{} has another value at {} than its recording gives", FindingsMember, *path));
    checked.push_back("The findings follow from the answers: " + findings.headline);
    return checked;
}

} // namespace neartie
