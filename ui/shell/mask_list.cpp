#include "shell/mask_list.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTreeWidget>

namespace neartie::ui {
namespace {

/// Return in a plain field would also press the dialog's default button, and save a bundle that still has the text.
class MaskField : public QLineEdit {
protected:
    void keyPressEvent(QKeyEvent* event) override {
        QLineEdit::keyPressEvent(event);
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
            event->accept();
    }
};

} // namespace

MaskList::MaskList(std::optional<Study> source)
    : m_choices{.source = std::move(source)}, m_values(new QTreeWidget), m_text(new MaskField) {
    m_values->setObjectName("maskedValues");
    m_values->setAccessibleName(tr("Values, ticked where they are masked"));
    m_values->setHeaderLabels({tr("Mask"), tr("Value"), tr("In the bundle")});
    m_values->setRootIsDecorated(false);
    m_values->header()->setStretchLastSection(false);
    m_values->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_values->header()->setSectionResizeMode(1, QHeaderView::Stretch);
    m_text->setObjectName("textToMask");
    m_text->setAccessibleName(tr("Other text to mask"));
    m_text->setPlaceholderText(tr("Other text to mask, such as a project's name"));
    auto* add = button(tr("Mask"), "maskText");
    add->setAutoDefault(false);
    auto* row = new QHBoxLayout;
    row->addWidget(m_text, 1);
    row->addWidget(add);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_values, 1);
    column->addLayout(row);

    connect(m_values, &QTreeWidget::itemChanged, this, &MaskList::toggle);
    connect(m_text, &QLineEdit::returnPressed, this, &MaskList::maskTypedText);
    connect(add, &QPushButton::clicked, this, &MaskList::maskTypedText);
}

void MaskList::present(const std::vector<ListedValue>& values) {
    using State = ListedValue::State;
    const QSignalBlocker quiet(m_values);
    const int current = m_values->indexOfTopLevelItem(m_values->currentItem());
    const int scrolled = m_values->verticalScrollBar()->value();
    m_values->clear();
    for (const ListedValue& each : values) {
        const QString fate = each.state == State::Kept     ? tr("kept")
                             : each.state == State::Masked ? tr("masked")
                                                           : tr("never stored, so it cannot be unmasked");
        auto* item = new QTreeWidgetItem(
            m_values, {shown(shortened(each.name, 40)), shown(shortened(join(each.values, ", "), 200)), fate});
        item->setData(0, Qt::UserRole, QByteArray::fromStdString(each.name));
        item->setCheckState(0, each.state == State::Kept ? Qt::Unchecked : Qt::Checked);
        // A disabled row would be too faint to read the reason in.
        if (each.state == State::NeverStored)
            item->setFlags(item->flags() & ~Qt::ItemIsUserCheckable);
    }
    m_values->setCurrentItem(m_values->topLevelItem(current));
    m_values->doItemsLayout();
    m_values->verticalScrollBar()->setValue(scrolled);
}

void MaskList::toggle(const QTreeWidgetItem* item) {
    const std::string name = item->data(0, Qt::UserRole).toByteArray().toStdString();
    const bool masks = item->checkState(0) == Qt::Checked;
    // A second click takes the first one back.
    if (std::erase(masks ? m_choices.unmask : m_choices.mask, name) == 0)
        (masks ? m_choices.mask : m_choices.unmask).push_back(name);
    emit choicesChanged();
}

void MaskList::maskTypedText() {
    const std::string text = m_text->text().trimmed().toStdString();
    if (text.empty())
        return;
    m_text->clear();
    std::erase(m_choices.unmask, text);
    m_choices.mask.push_back(text);
    emit choicesChanged();
}

} // namespace neartie::ui
