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
#include <tuple>

namespace neartie {
namespace {

Answer readAgain(const RecordedAnswer& stored, const Exchange& raw) {
    Answer derived = parseReply(raw.reply, {stored.httpStatus, raw.transportError, raw.maxTokens, raw.choice}).answer;
    // A decision server gives this count in a header.
    if (!derived.counts.reusedTokens)
        derived.counts.reusedTokens = stored.counts.reusedTokens;
    return derived;
}

bool isAsStored(const Answer& derived, const Answer& stored, Versions versions) {
    const bool sameOutcome =
        derived.outcome == stored.outcome || (stored.outcome == Outcome::Abandoned && !derived.whole());
    // The first parser kept no stamps. The responder's names are not compared, because masking may have changed them.
    const bool sameStamp =
        versions.parser < 2 || (derived.stamp.id == stored.stamp.id && derived.stamp.created == stored.stamp.created);
    return sameOutcome && sameStamp && derived.payload->fingerprint() == stored.payload->fingerprint() &&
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
        const Recording reread = checkAnswers(file, recording);
        const Findings findings = analyse(recording);
        checkFindings(findingsToJson(recording, findings, textOf(recording, findings)));
        checkReport(derivedMembers(file, recording, findings, readFigures()));
        say("The study, the requests, the times and the facts about the server are taken as the recording states them.");
        if (!recording.traces.empty())
            say("So are the hashes in its traces, and that the traced answers had the bits of untraced ones.");
        if (recording.map)
            say("So are the results in its map of kernels.");
        const FindingsText shown = textOf(reread, analyse(reread));
        say(fmt::format("The raw replies show: {} Cause: {}", shown.headline, shown.cause));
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
            // Some programs add an empty entry for each folder when they pack a ZIP again.
            if (name == SumsMember || (name.ends_with('/') && m_archive.read(name, MiB).empty()))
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

    /// Gives the recording with its answers as this Neartie reads their raw replies.
    Recording checkAnswers(const RecordingFile& file, const Recording& recording) {
        const int parser = recording.versions.parser;
        if (parser < 1 || parser > ParserVersion)
            throw Error(fmt::format(
                "{} says that parser {} read its replies, and this Neartie knows 1 to {}. Update to a newer Neartie.",
                m_zip.string(), parser, ParserVersion));
        Recording reread = recording;
        AnswerIds others;
        std::size_t withoutReply = 0;
        for (const AnswerId id : recording.answers.ids()) {
            RecordedAnswer& answer = reread.answers[id];
            if (const Exchange raw = file.exchange(id); recording.saved && raw.reply.empty()) {
                ++withoutReply;
            } else if (const Answer derived = readAgain(answer, raw);
                       !isAsStored(derived, answer, recording.versions)) {
                others.push_back(id);
                std::tie(answer.outcome, answer.error, answer.payload, answer.counts) =
                    std::tie(derived.outcome, derived.error, derived.payload, derived.counts);
            }
        }
        if (withoutReply > 0) {
            m_result.complete = false;
            say(fmt::format(
                "{} came from files that hold no server's reply, and are taken as the recording states them.",
                counted(withoutReply, "answer")));
        }
        if (others.empty()) {
            say(fmt::format("{} follow from their raw replies.",
                            counted(recording.answers.size() - withoutReply, "answer")));
            return reread;
        }

        const std::string first =
            fmt::format("answer {} ({})", int{others.front()}, describeAnswer(recording, others.front()));
        if (parser == ParserVersion)
            refuse(first + " is not what its raw reply says");
        m_result.complete = false;
        say(fmt::format(
            "It says that parser {} read its replies. Parser {} of this Neartie reads {} of {} differently, first {}. "
            "The bundle's findings and report rest on the stored answers.",
            parser, ParserVersion, grouped(others.size()), grouped(recording.answers.size()), first));
        return reread;
    }

    void checkFindings(const Json& computed) {
        const std::string text = m_archive.read(FindingsMember, 1024 * MiB);
        const Json stated = parseJsonOrNull(text);
        const std::int64_t version = integerOf(member(stated, "analysis_version")).value_or(0);
        if (version < 1 || !stated.contains("verdict") || !stated.contains("arms"))
            refuse(fmt::format("{} is not findings", FindingsMember));
        if (version > AnalysisVersion)
            throw Error(
                fmt::format("{} has findings of analysis {}, and this Neartie has {}. Update to a newer Neartie.",
                            m_zip.string(), version, AnalysisVersion));

        std::optional<std::string> mismatch = firstMismatch(withoutSentences(stated), withoutSentences(computed));
        std::optional<std::string> inAnyValue = firstMismatch(stated, computed);
        inAnyValue = inAnyValue ? inAnyValue : firstMismatch(computed, stated);
        // A key that stands twice would be read in one way here, and in another by a person.
        if (!inAnyValue && text != findingsText(stated))
            inAnyValue = "a key that stands twice, or in its layout,";
        if (!mismatch && madeByThisBuild())
            mismatch = inAnyValue;
        if (mismatch && (version == AnalysisVersion || madeByThisBuild()))
            refuse(fmt::format("{} has another value at {} than its recording gives", FindingsMember, *mismatch));

        if (mismatch) {
            m_result.complete = false;
            say(fmt::format(
                "It says that analysis {} made its findings. Analysis {} of this Neartie reads the recording differently, first at {}. "
                "The bundle's verdict is \"{}\", and today's is \"{}\".",
                version, AnalysisVersion, *mismatch, shortened(textOf(member(stated, "verdict")), 30),
                textOf(member(computed, "verdict"))));
        } else {
            say(fmt::format("The figures and verdicts that {} states follow from the answers.", FindingsMember));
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
        if (madeByThisBuild() && m_archive.read(ManifestMember, MiB) != manifestText(m_manifest.figures))
            refuse(fmt::format("{} is not as Neartie writes it", ManifestMember));
        std::vector<std::string> missing;
        for (const ZipMember& each : members) {
            // The findings hold computed doubles, so they were compared with a tolerance.
            if (each.name == FindingsMember)
                continue;
            if (const auto stated = m_hashes.find(each.name);
                stated != m_hashes.end() && stated->second == toHex(sha256(each.bytes)))
                m_recomputed.insert(each.name);
            else if (madeByThisBuild())
                refuse(each.name + (stated == m_hashes.end() ? " is missing" : " is not what its recording gives"));
            else if (stated == m_hashes.end())
                missing.push_back(each.name);
        }
        m_result.complete = m_result.complete && missing.empty();
        if (!missing.empty())
            say(fmt::format("This Neartie would also write {}, which the bundle lacks.", listed(missing)));
        for (const auto& [name, hash] : m_hashes) {
            if (m_recomputed.contains(name) || name == RecordingMember || name == ManifestMember)
                continue;
            m_result.onlyHashed.push_back(name);
            const auto isThis = [&member = name](const Figure& figure) {
                return FiguresFolder + figure.name == member;
            };
            m_result.complete = m_result.complete && std::ranges::any_of(m_manifest.figures, isThis);
        }

        if (!m_recomputed.empty())
            say(fmt::format("Made again from the recording, and found the same: {}.",
                            counted(m_recomputed.size(), "member")));
        if (!m_result.onlyHashed.empty())
            say(fmt::format(
                "{}These could only be hashed, so nothing that they say was checked: {}.{}",
                madeByThisBuild()
                    ? ""
                    : "The bundle does not claim to come from this build of Neartie, whose report may be worded otherwise. ",
                listed(m_result.onlyHashed), m_manifest.figures.empty() ? "" : " Nor were the figures' captions."));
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

std::string doubtAbout(const Path& file) try {
    if (kindOf(file) == FileKind::Bundle)
        verifyBundle(file);
    return {};
} catch (const Error& failure) {
    return replaceAll(failure.what(), file.string(), "This bundle");
}

} // namespace neartie
