#pragma once

#include "kit/worker.h"
#include "models/results.h"

namespace neartie::ui {

/// Opens, saves and exports on workers.
class Documents : public QObject {
    Q_OBJECT
public:
    /// A study, a recording or a bundle, told apart by content.
    void open(const Path& path);
    void save(const Study& study, const Path& path);
    void exportTo(const ResultsPtr& results, const Path& zip);

signals:
    void studyOpened(const neartie::Study& study, const neartie::Path& path);
    void resultsOpened(const neartie::ui::ResultsPtr& results);
    void written(const QString& news);
    void failed(const QString& message);

private:
    Worker::Failure reporter();

    Worker m_reader;
    Worker m_saver;
    Worker m_exporter;
};

} // namespace neartie::ui
