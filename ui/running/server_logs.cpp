#include "running/server_logs.h"

#include "kit/strings.h"
#include "views/log_view.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScrollBar>
#include <QShortcut>
#include <QTabWidget>

namespace neartie::ui {

namespace {

/// Esc clears it, and so does not reach the menu's Stop.
class SearchField : public QLineEdit {
protected:
    bool event(QEvent* event) override {
        if ((event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress) ||
            static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape)
            return QLineEdit::event(event);
        clear();
        event->accept();
        return true;
    }
};

} // namespace

ServerLogs::ServerLogs()
    : Card(6), m_tabs(new QTabWidget), m_query(new SearchField), m_matches(new Label({}, Tone::Muted)) {
    m_tabs->setDocumentMode(true);
    m_tabs->setAccessibleName(tr("Server logs"));
    m_tabs->setIconSize({12, 12});
    Label* title = heading(tr("Logs"));
    title->setContentsMargins(6, 0, 0, 7);
    m_tabs->setCornerWidget(title, Qt::TopLeftCorner);
    m_query->setObjectName("logSearch");
    m_query->setAccessibleName(tr("Search the log"));
    m_query->setPlaceholderText(tr("Search the log (Ctrl+F)"));
    m_query->setToolTip(tr("Enter goes to the next match, and Shift+Enter to the one before"));
    m_query->setFixedWidth(13 * fontMetrics().height());
    m_matches->setObjectName("logMatches");
    m_matches->setWordWrap(false);
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 0, 0, 2);
    row->addWidget(m_matches);
    row->addWidget(m_query);
    m_tabs->setCornerWidget(corner);
    column()->addWidget(m_tabs);

    connect(new QShortcut(QKeySequence("Ctrl+F"), this), &QShortcut::activated, this, [this] {
        m_query->setFocus();
        m_query->selectAll();
    });
    auto* back = new QShortcut(QKeySequence("Shift+Return"), m_query);
    back->setContext(Qt::WidgetShortcut);
    connect(back, &QShortcut::activated, this, [this] { search(true); });
    connect(m_query, &QLineEdit::returnPressed, this, [this] { search(false); });
    connect(m_query, &QLineEdit::textChanged, this, [this] {
        if (QPlainTextEdit* current = log(m_tabs->currentIndex()))
            current->moveCursor(m_query->text().isEmpty() ? QTextCursor::End : QTextCursor::Start);
        search(false);
        highlight();
    });
    connect(m_tabs, &QTabWidget::currentChanged, this, &ServerLogs::highlight);
}

QPlainTextEdit* ServerLogs::log(int tab) const {
    return qobject_cast<QPlainTextEdit*>(m_tabs->widget(tab));
}

void ServerLogs::clear() {
    m_query->clear();
    while (m_tabs->count() > 0) {
        const QWidget* old = m_tabs->widget(0);
        m_tabs->removeTab(0);
        delete old;
    }
}

void ServerLogs::addArm(const Arm& arm) {
    auto* text = new TextView("serverLog", tr("Log of %1").arg(shown(arm.name)));
    text->setFont(fixedFont(0.92));
    text->setLineWrapMode(QPlainTextEdit::NoWrap);
    markErrorsIn(*text);
    text->setPlaceholderText(arm.launched() ? tr("Nothing logged yet.")
                                            : tr("Neartie did not launch this server, so it has no log."));
    m_tabs->addTab(text, armPixmap(m_tabs->count(), Theme::of(this)), shown(arm.name).replace("&", "&&"));
}

void ServerLogs::append(ArmId arm, const QString& lines) {
    // Qt stops following the end once a horizontal scroll bar has taken a line or two of the view.
    QScrollBar* bar = log(arm)->verticalScrollBar();
    const bool follows = bar->value() >= bar->maximum() - 2 && m_query->text().isEmpty();
    log(arm)->appendPlainText(lines);
    if (follows)
        bar->setValue(bar->maximum());
    if (arm == m_tabs->currentIndex() && !m_query->text().isEmpty() &&
        lines.contains(m_query->text(), Qt::CaseInsensitive))
        highlight();
}

void ServerLogs::bringForward(ArmId arm) {
    if (m_query->text().isEmpty())
        m_tabs->setCurrentIndex(arm);
}

void ServerLogs::search(bool backward) {
    QPlainTextEdit* current = log(m_tabs->currentIndex());
    const QTextDocument::FindFlags flags = backward ? QTextDocument::FindBackward : QTextDocument::FindFlags();
    if (current == nullptr || m_query->text().isEmpty() || current->find(m_query->text(), flags))
        return;
    current->moveCursor(backward ? QTextCursor::End : QTextCursor::Start);
    current->find(m_query->text(), flags);
}

void ServerLogs::highlight() {
    constexpr int most = 500;
    QPlainTextEdit* current = log(m_tabs->currentIndex());
    if (current == nullptr)
        return;
    QTextCharFormat format;
    format.setBackground(Theme::of(this).tint(Theme::of(this).doubt, 0.35));
    format.setFontUnderline(true);
    QList<QTextEdit::ExtraSelection> matches;
    for (QTextCursor at = current->document()->find(m_query->text()); !at.isNull() && matches.size() < most;
         at = current->document()->find(m_query->text(), at))
        matches.push_back({at, format});
    current->setExtraSelections(matches);
    const QString count = QString::number(matches.size()) + (matches.size() == most ? "+" : "");
    m_matches->setText(m_query->text().isEmpty() ? QString() : tr("%1 found").arg(count));
    m_matches->parentWidget()->adjustSize();
}

} // namespace neartie::ui
