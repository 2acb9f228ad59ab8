#include "setup/text_field.h"

#include "kit/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QKeyEvent>
#include <QMimeData>

#include <algorithm>

namespace neartie::ui {

TextField::TextField(int mostLines) {
    setAcceptRichText(false);
    // A dropped file is for the window to open.
    setAcceptDrops(false);
    setTabChangesFocus(true);
    setFont(fixedFont());
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    const auto fit = [this, mostLines] {
        const int line = fontMetrics().lineSpacing();
        const int wanted = qRound(document()->size().height());
        const int most = mostLines * line + 10;
        setVerticalScrollBarPolicy(wanted > most ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
        setFixedHeight(std::clamp(wanted, line + 8, most) + 2 * frameWidth() + 1);
    };
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this, fit);
    fit();
}

void TextField::insertFromMimeData(const QMimeData* source) {
    if (!m_receiver || !m_receiver(source->text()))
        QTextEdit::insertFromMimeData(source);
}

void TextField::keyPressEvent(QKeyEvent* event) {
    const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (m_submits && enter && !event->modifiers().testFlag(Qt::ShiftModifier))
        emit submitted();
    else
        QTextEdit::keyPressEvent(event);
}

} // namespace neartie::ui
