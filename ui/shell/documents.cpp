#include "shell/documents.h"

#include "base/json_values.h"
#include "base/text.h"
#include "bundle/verify.h"
#include "import/reply_file.h"
#include "import/request_log.h"
#include "import/saved_replies.h"
#include "import/study_file.h"
#include "kit/strings.h"
#include "lessons/story_html.h"

#include <algorithm>
#include <optional>

namespace neartie::ui {
namespace {

/// A study's paths are relative to its file. To save it in another folder, this makes them absolute.
Study movedTo(Study study, const Path& folder) {
    std::error_code unknown;
    if (study.folder.empty() || std::filesystem::equivalent(study.folder, folder, unknown))
        return study;
    const Path from = std::filesystem::absolute(study.folder);
    for (Arm& arm : study.arms) {
        if (arm.launched() && arm.ssh.empty() && !arm.cwd.starts_with("{fresh}"))
            arm.cwd = (arm.cwd.empty() ? from : from / arm.cwd).string();
        for (std::string& file : arm.fresh)
            if (arm.ssh.empty() || exists(from / file, unknown))
                file = (from / file).string();
    }
    return study;
}

struct Opened {
    std::optional<Study> study;
    ResultsPtr results;
    std::vector<Path> replies;
    std::optional<PastedStudy> workload;
};

/// Empty unless the file is a log of requests.
std::optional<PastedStudy> workloadIn(const Path& file) {
    try {
        if (const RequestLog log = isTensorDump(file) ? RequestLog() : readRequestLog(readLines(file), file);
            !log.exchanges.empty())
            return studyOfLog(log);
    } catch (const Error&) {
        // The reader of replies has the better message.
    }
    return std::nullopt;
}

/// The extension counts too, so that a damaged recording is not reported as a study with a syntax error.
bool isEvidence(const Path& path) {
    return kindOf(path) != FileKind::Other || path.extension() == RecordingExtension || path.extension() == ".zip";
}

bool isReply(const Path& path) {
    // The reader of replies says how to convert one. It may be a ZIP, which would pass for a bundle.
    if (is_regular_file(path) && isTensorDump(path))
        return true;
    if (isEvidence(path) || path.extension() == ".toml")
        return false;
    try {
        loadStudy(path);
        return false;
    } catch (const Error&) {
        return true;
    }
}

Opened openFiles(const std::vector<Path>& given, std::vector<Path> replies, const std::stop_token& stop) {
    if (given.size() == 2 &&
        std::ranges::all_of(given, [](const Path& path) { return !isReply(path) && isEvidence(path); }))
        return {.results = loadComparison(given[0], given[1], stop)};
    for (const Path& path : given) {
        if (isReply(path))
            continue;
        if (given.size() > 1)
            throw Error(
                path.string() +
                " is a study, a recording or a bundle, so open it on its own. Only two recordings, or saved replies, are opened together.");
        return isEvidence(path) ? Opened{.results = loadResults(path, stop)} : Opened{.study = loadStudy(path)};
    }
    std::erase_if(replies, [](const Path& path) { return !exists(path) || !isReply(path); });
    try {
        ResultsPtr results = loadReplies(replies);
        // Nothing can join a trainer's dump, so the next file begins a new set.
        const bool isWhole = replies.size() == 1 && results->findings.mismatch;
        return {.results = std::move(results), .replies = isWhole ? std::vector<Path>() : replies};
    } catch (const OnlyOneReply&) {
        return {.replies = replies, .workload = workloadIn(given.front())};
    } catch (const Error&) {
        // A log may have no replies at all.
        if (std::optional<PastedStudy> workload =
                given.size() == 1 && replies.size() == 1 ? workloadIn(given.front()) : std::nullopt)
            return {.workload = std::move(workload)};
        throw;
    }
}

} // namespace

Worker::Failure Documents::reporter() {
    return [this](const QString& message) { emit failed(message); };
}

void Documents::open(const std::vector<Path>& paths) {
    const std::vector<Path> before = m_replies;
    if (paths.size() > 1)
        m_replies = paths;
    else if (std::ranges::count(m_replies, paths.at(0)) == 0)
        m_replies.push_back(paths[0]);
    m_reader.request(
        [paths, replies = m_replies](const std::stop_token& stop) { return openFiles(paths, replies, stop); },
        [this, path = paths[0]](const Opened& opened) {
            setOpening(false);
            m_replies = m_repliesRead = opened.replies;
            if (opened.study)
                emit studyOpened(*opened.study, path);
            else if (opened.results)
                emit resultsOpened(opened.results);
            else if (opened.workload)
                emit workloadOpened(*opened.workload, path);
            else
                emit firstReplyOpened(path);
        },
        [this, before](const QString& message) {
            setOpening(false);
            m_replies = before;
            emit failed(message);
        });
    setOpening(true);
}

void Documents::openAsWorkload(const Path& path) {
    cancelOpening();
    m_reader.request([path](const std::stop_token&) { return studyOfRequestsFile(path); },
                     [this, path](const PastedStudy& read) { emit workloadOpened(read, path); }, reporter());
}

void Documents::cancelOpening() {
    m_reader.cancel();
    m_replies = m_repliesRead;
    setOpening(false);
}

void Documents::forgetReplies() {
    m_replies.clear();
    m_repliesRead.clear();
}

void Documents::setOpening(bool opening) {
    m_opening = opening;
    emit openingChanged();
}

void Documents::rename(const Path& recording, ArmId arm, const std::string& name) {
    m_saver.request([=](const std::stop_token&) { renameArm(recording, arm, name); },
                    [this, recording] { open({recording}); }, reporter());
}

void Documents::save(const Study& study, const Path& path) {
    m_saver.request(
        [study, path](const std::stop_token&) {
            writeFile(path, toToml(movedTo(study, std::filesystem::absolute(path).parent_path())), Overwrite::Yes);
            return tr("Saved the study as %1").arg(fromPath(path));
        },
        [this, study](const QString& news) {
            emit studySaved(study);
            emit written(news);
        },
        reporter());
}

void Documents::exportTo(const std::shared_ptr<const Bundle>& bundle, const Path& zip) {
    m_exporter.request(
        [bundle, zip](const std::stop_token&) {
            writeBundle(*bundle, zip, Overwrite::Yes);
            return tr("Exported the bundle to %1").arg(fromPath(zip));
        },
        [this, bundle](const QString& news) {
            emit written(news);
            emit bundleWritten(bundle->report);
        },
        reporter());
}

void Documents::exportLesson(const Path& recording, const Path& page) {
    m_saver.request(
        [recording, page](const std::stop_token&) {
            const BundleDraft masked(recording);
            writeFile(page, lessonPageOf(masked.recording()), Overwrite::Yes);
            return (tr("Saved the lesson as %1. ").arg(fromPath(page)) + shown(join(masked.warnings(), " "))).trimmed();
        },
        [this](const QString& news) { emit written(news); }, reporter());
}

void Documents::verify(const Path& bundle) {
    m_reader.request(
        [bundle](const std::stop_token&) {
            const Verification result = verifyBundle(bundle);
            return (result.complete ? tr("%1 verifies. %2") : tr("%1 verifies as far as this Neartie can check it. %2"))
                .arg(fromPath(bundle.filename()), shown(join(result.sentences, " ")));
        },
        [this](const QString& news) { emit written(news); }, reporter());
    setOpening(false);
}

void Documents::openSample() {
    m_reader.request(
        loadSampleResults, [this](const ResultsPtr& sample) { emit sampleOpened(sample); }, reporter());
    setOpening(false);
}

} // namespace neartie::ui
