#pragma once

#include "bundle/bundle.h"
#include "import/workload_study.h"
#include "kit/worker.h"
#include "models/results.h"

namespace neartie::ui {

/// Opens, saves and exports on workers.
class Documents : public QObject {
    Q_OBJECT
public:
    /// One file is a study, a recording, a bundle, or a saved reply that joins those opened before it. A lone log of
    /// requests is also offered as a workload. Several files are two recordings to compare, or a new set of replies.
    void open(const std::vector<Path>& paths);
    /// A file of requests, whether or not it has replies to compare.
    void openAsWorkload(const Path& path);
    bool opening() const { return m_opening; }
    /// Stops reading and analysing. No signal reports the outcome.
    void cancelOpening();
    void forgetReplies();
    /// Renames an arm of a recording, and opens that again.
    void rename(const Path& recording, ArmId arm, const std::string& name);
    void save(const Study& study, const Path& path);
    void exportTo(const std::shared_ptr<const Bundle>& bundle, const Path& zip);
    void exportLesson(const Path& recording, const Path& page);
    /// The outcome is a `written` or a `failed`.
    void verify(const Path& bundle);
    /// The built-in recording.
    void openSample();
    bool exporting() const { return m_exporter.busy(); }
    bool writing() const { return m_exporter.busy() || m_saver.busy(); }

signals:
    void openingChanged();
    void studyOpened(const neartie::Study& study, const neartie::Path& path);
    void workloadOpened(const neartie::PastedStudy& read, const neartie::Path& path);
    void resultsOpened(const neartie::ui::ResultsPtr& results);
    void sampleOpened(const neartie::ui::ResultsPtr& sample);
    /// There is nothing to compare it with yet.
    void firstReplyOpened(const neartie::Path& path);
    void studySaved(const neartie::Study& study);
    void written(const QString& news);
    void bundleWritten(const std::string& report);
    void failed(const QString& message);

private:
    Worker::Failure reporter();
    void setOpening(bool opening);

    /// The saved replies opened so far. Files that are still being read are included, even if they turn out not to be
    /// replies, so that none is lost when the user drops several in quick succession.
    std::vector<Path> m_replies;
    std::vector<Path> m_repliesRead; ///< What `m_replies` goes back to if an opening is cancelled.
    bool m_opening = false;
    Worker m_reader;
    Worker m_saver;
    Worker m_exporter;
};

} // namespace neartie::ui
