#include "bench/try_strip.h"

#include "kit/strings.h"
#include "kit/widgets.h"
#include "models/results.h"
#include "wording/try_text.h"

#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace neartie::ui {
namespace {

enum TryRole { OutcomeRole = Qt::UserRole, ToneRole };

class TryDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {1, option.fontMetrics.height() + 8};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Theme& theme = Theme::of(option.widget);
        const QColor color = theme.color(static_cast<Tone>(index.data(ToneRole).toInt()));
        const int chip = option.fontMetrics.horizontalAdvance("≠ 00 of 00 drifted");
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected))
            paintChip(*painter, option.rect, {}, theme.tint(theme.accent, 0.14), theme.text);
        paintChip(*painter,
                  QRect(option.rect.right() - chip - 2, option.rect.top() + 2, chip, option.rect.height() - 4),
                  index.data(OutcomeRole).toString(), theme.tint(color, 0.16), color);
        const QRect words = option.rect.adjusted(4, 0, -chip - 8, 0);
        painter->setPen(theme.text);
        painter->drawText(words, Qt::AlignVCenter,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideRight, words.width()));
        painter->restore();
    }
};

} // namespace

TryStrip::TryStrip() {
    setObjectName("tries");
    setAccessibleName(tr("Tries"));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setItemDelegate(new TryDelegate(this));
    connect(this, &QListWidget::currentRowChanged, this, &TryStrip::chosen);
}

void TryStrip::setTries(const std::vector<Try>& tries) {
    const QSignalBlocker quiet(this);
    const bool hasOthers = count() != std::ssize(tries);
    while (count() > std::ssize(tries))
        delete takeItem(count() - 1);
    for (int place = 0; const Try& each : tries) {
        QListWidgetItem* row = place < count() ? item(place) : new QListWidgetItem(this);
        const VerdictLook look = lookOf(looksLike(each));
        row->setText(QString("%1.  %2  ·  %3")
                         .arg(QString::number(each.number + 1), shown(describe(each.settings)),
                              shown(each.settings.prompt.text.substr(0, 200))));
        row->setToolTip(plainTip(row->text()));
        row->setData(OutcomeRole, look.sign + " " + shown(briefOutcomeOf(each)));
        row->setData(Qt::AccessibleDescriptionRole, row->data(OutcomeRole));
        row->setData(ToneRole, static_cast<int>(look.tone));
        ++place;
    }
    if (hasOthers)
        setCurrentRow(count() - 1);
}

void TryStrip::mousePressEvent(QMouseEvent* event) {
    const int place = indexAt(event->pos()).row();
    if (place >= 0 && event->modifiers() != Qt::NoModifier)
        emit compared(place);
    else if (place >= 0 && place == currentRow())
        emit chosen(place);
    else
        QListWidget::mousePressEvent(event);
}

void TryStrip::keyPressEvent(QKeyEvent* event) {
    const int step = event->key() == Qt::Key_Up ? -1 : event->key() == Qt::Key_Down ? 1 : 0;
    if (step != 0 && event->modifiers().testFlag(Qt::ShiftModifier) && item(currentRow() + step) != nullptr)
        emit compared(currentRow() + step);
    else
        QListWidget::keyPressEvent(event);
}

} // namespace neartie::ui
