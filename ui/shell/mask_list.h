#pragma once

#include "masking/choices.h"

#include <QWidget>

class QLineEdit;
class QTreeWidget;
class QTreeWidgetItem;

namespace neartie::ui {

/// The values of a bundle, each with a tick that masks it, and a field for any other text to mask.
class MaskList : public QWidget {
    Q_OBJECT
public:
    /// `source` is the study that made the recording, if the window has it.
    explicit MaskList(std::optional<Study> source);

    const MaskChoices& choices() const { return m_choices; }
    void present(const std::vector<ListedValue>& values);

signals:
    void choicesChanged();

private:
    void toggle(const QTreeWidgetItem* item);
    void maskTypedText();

    MaskChoices m_choices;
    QTreeWidget* m_values;
    QLineEdit* m_text;
};

} // namespace neartie::ui
