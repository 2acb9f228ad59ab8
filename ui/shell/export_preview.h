#pragma once

#include "bundle/bundle.h"
#include "kit/worker.h"
#include "models/results.h"

#include <QDialog>

class QCheckBox;
class QPushButton;
class QTreeWidget;

namespace neartie::ui {

class Label;
class MaskList;

using BundlePtr = std::shared_ptr<const Bundle>;

/// Makes a bundle in memory, and shows what would leave the machine before anything is written.
class ExportPreview : public QDialog {
    Q_OBJECT
public:
    /// With `source`, the study that made the recording, a value that was never stored can be unmasked too.
    ExportPreview(Path recording, std::optional<Study> source, QWidget* parent);

signals:
    void browserRequested(const std::string& report);
    void saveRequested(const neartie::ui::BundlePtr& bundle);

private:
    void draft();
    void present(const BundlePtr& bundle);
    void fail(const QString& message);

    Path m_recording;
    BundlePtr m_bundle;
    QCheckBox* m_prompts;
    QCheckBox* m_wholeLogs;
    QTreeWidget* m_members;
    MaskList* m_masks;
    Label* m_remarks;
    Label* m_warnings;
    QPushButton* m_copy;
    QPushButton* m_browse = nullptr;
    QPushButton* m_save;
    Worker m_worker;
};

} // namespace neartie::ui
