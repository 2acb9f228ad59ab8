#include "shell/documents.h"

#include "kit/strings.h"
#include "pages/figures.h"
#include "study/study_file.h"

#include <variant>

namespace neartie::ui {
namespace {

/// Paths are relative to the study's file, so in another folder they must be spelled out to mean the same.
Study movedTo(Study study, const Path& folder) {
    std::error_code unknown;
    if (study.folder.empty() || std::filesystem::equivalent(study.folder, folder, unknown))
        return study;
    const Path from = std::filesystem::absolute(study.folder);
    for (Arm& arm : study.arms) {
        if (arm.launched() && !arm.cwd.starts_with("{fresh}"))
            arm.cwd = (arm.cwd.empty() ? from : from / arm.cwd).string();
        for (std::string& file : arm.fresh)
            file = (from / file).string();
    }
    return study;
}

} // namespace

Worker::Failure Documents::reporter() {
    return [this](const QString& message) { emit failed(message); };
}

void Documents::open(const Path& path) {
    using Opened = std::variant<Study, ResultsPtr>;
    m_reader.request(
        [path](const std::stop_token&) {
            // A damaged recording should be told of as one, and not as a study with a syntax error.
            const bool evidence =
                kindOf(path) != FileKind::Other || path.extension() == RecordingExtension || path.extension() == ".zip";
            return evidence ? Opened(loadResults(path)) : Opened(loadStudy(path));
        },
        [this, path](const Opened& opened) {
            if (const auto* study = std::get_if<Study>(&opened))
                emit studyOpened(*study, path);
            else
                emit resultsOpened(std::get<ResultsPtr>(opened));
        },
        reporter());
}

void Documents::save(const Study& study, const Path& path) {
    m_saver.request(
        [study, path](const std::stop_token&) {
            writeFile(path, toToml(movedTo(study, std::filesystem::absolute(path).parent_path())), Overwrite::Yes);
            return tr("Saved the study as %1").arg(fromPath(path));
        },
        [this](const QString& news) { emit written(news); }, reporter());
}

void Documents::exportTo(const ResultsPtr& results, const Path& zip) {
    m_exporter.request(
        [source = results->path, zip, figures = renderFigures(results)](const std::stop_token& stop) {
            exportBundle(source, zip, {figures, Overwrite::Yes}, stop);
            return tr("Exported the bundle to %1").arg(fromPath(zip));
        },
        [this](const QString& news) { emit written(news); }, reporter());
}

} // namespace neartie::ui
