#include "bundle/verify.h"

#include "base/error.h"
#include "base/text.h"
#include "bundle/manifest.h"
#include "bundle/members.h"
#include "replies/reply.h"
#include "report/findings_json.h"
#include "wording/pair_text.h"
#include "wording/wording.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

bool followsFromItsReply(const RecordedAnswer& stored, const Exchange& raw) {
    Answer derived = parseReply(raw.reply, {stored.httpStatus, raw.transportError, raw.maxTokens, raw.choice}).answer;
    // A decision server gives this count in a header.
    if (!derived.counts.reusedTokens)
        derived.counts.reusedTokens = stored.counts.reusedTokens;
    const bool sameOutcome =
        derived.outcome == stored.outcome || (stored.outcome == Outcome::Abandoned && !derived.whole());
    return sameOutcome && derived.payload->fingerprint() == stored.payload->fingerprint() &&
           derived.counts == stored.counts;
}

class Verifier {
public:
    explicit Verifier(const Path& zip) : m_zip(zip), m_archive(zip) {}

    Verification run() {
        checkHashes();
        m_manifest = parseManifest(m_archive.has(ManifestMember) ? m_archive.read(ManifestMember, MiB) : "");
        const RecordingFile file(m_zip);
        const Recording recording = file.load();
        checkAnswers(file, recording);
        const Findings findings = analyse(recording);
        checkFindings(findingsToJson(recording, findings));
        checkReport(derivedMembers(file, recording, findings, readFigures()));
        say("The recording shows: " + textOf(recording, findings).headline);
        return m_result;
    }

private:
    bool madeByThisBuild() const { return m_manifest.build == thisBuild(); }

    void say(std::string sentence) { m_result.sentences.push_back(std::move(sentence)); }

    [[noreturn]] void refuse(std::string_view why) const {
        throw Error(fmt::format("{} does not verify: {}. Ask for the bundle as it was exported.", m_zip.string(), why));
    }

    void checkHashes() {
        const std::string sums = m_archive.read(SumsMember, 4 * MiB);
        for (const std::string_view line : split(trim(sums), '\n'))
            m_hashes[std::string(line.substr(std::min<std::size_t>(66, line.size())))] = line.substr(0, 64);

        // Logs compress well, but no honest member inflates by more than this.
        std::size_t room = 64 * MiB + 200 * file_size(m_zip);
        for (const std::string& name : m_archive.names()) {
            if (name == SumsMember || name.ends_with('/'))
                continue;
            Sha256 hash;
            m_archive.read(name, room, [&](std::string_view block) {
                hash.update(block);
                room -= block.size();
            });
            if (!m_hashes.contains(name) || m_hashes[name] != toHex(hash.finish()))
                refuse(fmt::format("{} does not match {}", name, SumsMember));
        }
        for (const auto& entry : m_hashes)
            if (!m_archive.has(entry.first))
                refuse(entry.first + " is missing");
        say(fmt::format("{} match their hashes.", counted(m_hashes.size(), "member")));
    }

    void checkAnswers(const RecordingFile& file, const Recording& recording) {
        AnswerIds others;
        for (const AnswerId id : recording.answers.ids())
            if (!followsFromItsReply(recording.answers[id], file.exchange(id)))
                others.push_back(id);
        if (others.empty())
            return say(fmt::format("{} follow from their raw replies.", counted(recording.answers.size(), "answer")));

        const std::string first =
            fmt::format("answer {} ({})", int{others.front()}, describeAnswer(recording, others.front()));
        if (recording.parserVersion == ParserVersion)
            refuse(first + " is not what its raw reply says");
        m_result.complete = false;
        say(fmt::format(
            "Parser {} read these replies, and parser {} of this Neartie reads {} of {} differently, first {}. "
            "The findings use the stored answers.",
            recording.parserVersion, ParserVersion, grouped(others.size()), grouped(recording.answers.size()), first));
    }

    void checkFindings(const Json& computed) {
        const Json stated = parseJsonOrNull(m_archive.read(FindingsMember, 1024 * MiB));
        const std::int64_t version = integerOf(member(stated, "analysis_version")).value_or(0);
        if (version < 1 || !stated.contains("verdict") || !stated.contains("arms"))
            refuse(fmt::format("{} is not findings", FindingsMember));
        if (version > AnalysisVersion)
            throw Error(
                fmt::format("{} has findings of analysis {}, and this Neartie has {}. Update to a newer Neartie.",
                            m_zip.string(), version, AnalysisVersion));

        std::optional<std::string> mismatch = firstMismatch(withoutSentences(stated), withoutSentences(computed));
        const std::optional<std::string> inAnyValue = firstMismatch(stated, computed);
        if (!mismatch && madeByThisBuild())
            mismatch = inAnyValue ? inAnyValue : firstMismatch(computed, stated);
        if (mismatch && (version == AnalysisVersion || madeByThisBuild()))
            refuse(fmt::format("{} has another value at {} than its recording gives", FindingsMember, *mismatch));

        if (mismatch) {
            m_result.complete = false;
            say(fmt::format(
                "Analysis {} made its findings, and analysis {} of this Neartie reads the recording differently, first at {}.",
                version, AnalysisVersion, *mismatch));
        } else {
            say(fmt::format("The figures and verdicts in {} follow from the answers.", FindingsMember));
        }
        if (!inAnyValue)
            m_recomputed.insert(FindingsMember);
    }

    std::vector<Figure> readFigures() const {
        std::vector<Figure> figures = m_manifest.figures;
        for (Figure& figure : figures)
            figure.bytes = m_archive.read(FiguresFolder + figure.name, 64 * MiB);
        return figures;
    }

    void checkReport(const std::vector<ZipMember>& members) {
        for (const ZipMember& each : members) {
            // The findings hold computed doubles, so they were compared with a tolerance.
            if (each.name == FindingsMember)
                continue;
            if (const auto stated = m_hashes.find(each.name);
                stated != m_hashes.end() && stated->second == toHex(sha256(each.bytes)))
                m_recomputed.insert(each.name);
            else if (madeByThisBuild())
                refuse(each.name + (stated == m_hashes.end() ? " is missing" : " is not what its recording gives"));
        }
        for (const auto& [name, hash] : m_hashes) {
            if (m_recomputed.contains(name) || name == RecordingMember || name == ManifestMember)
                continue;
            m_result.onlyHashed.push_back(name);
            m_result.complete = m_result.complete && name.starts_with(FiguresFolder);
        }

        if (!m_recomputed.empty())
            say(fmt::format("{} were made again from the recording, and are the same.",
                            counted(m_recomputed.size(), "member")));
        if (!m_result.onlyHashed.empty())
            say(fmt::format("{}These could only be hashed, so nothing that they say was checked: {}.{}",
                            madeByThisBuild() ? "" : "Another version of Neartie made this bundle. ",
                            listed(m_result.onlyHashed),
                            m_manifest.figures.empty() ? "" : " Nor were the figures' captions."));
    }

    const Path& m_zip;
    ZipReader m_archive;
    Manifest m_manifest;
    std::map<std::string, std::string> m_hashes;
    std::set<std::string> m_recomputed;
    Verification m_result;
};

} // namespace

Verification verifyBundle(const Path& zip) {
    if (kindOf(zip) != FileKind::Bundle)
        throw Error(fmt::format("{} is not a bundle. Make one with neartie export.", zip.string()));
    return Verifier(zip).run();
}

} // namespace neartie
