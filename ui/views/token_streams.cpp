#include "views/token_streams.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>

namespace neartie::ui {
namespace {

QString tokenTip(const Selection& selection, int side, qsizetype position) {
    if (selection.textOnly())
        return QObject::tr("Character %1").arg(position);
    const Payload& payload = selection.payload(side);
    const Entry& token = payload.chosen(position);
    const QByteArray bytes = QByteArray::fromStdString(std::string(payload.bytes(token)));
    return QObject::tr("Position %1: %2\nid %3, bytes %4\nlogprob %5\nlead over the runner-up %6, drift %7")
        .arg(QString::number(position), tokenLabel(payload.bytes(token)),
             token.id == NoId ? QObject::tr("unknown") : QString::number(token.id), QString(bytes.toHex(' ')),
             token.logprob.measured() ? QString::number(token.logprob.value(), 'g', 9) : QObject::tr("not measured"),
             figureText(payload.margin(position)), figureText(selection.driftAt(position, std::max(side, 1))));
}

} // namespace

TokenStreams::TokenStreams(Selection& selection) : m_selection(selection) {
    setObjectName("streams");
    setAccessibleName(tr("The selected answers, side by side"));
    setFrameShape(QFrame::NoFrame);
    setFont(fixedFont(1.1));
    setFocusPolicy(Qt::StrongFocus);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(&selection, &Selection::pairChanged, this, &TokenStreams::loadPair);
    connect(&selection, &Selection::positionChanged, this, &TokenStreams::reveal);
}

void TokenStreams::loadPair() {
    m_streams.assign(m_selection.sides(), {});
    for (int side = 0; !m_selection.empty() && side < sides(); ++side)
        m_streams[side] = Stream(m_selection.payload(side), m_selection.textOnly(), fontMetrics());
    m_overview.invalidate();
    m_unfolded = false;
    layOut();
    match();
}

void TokenStreams::setTint(StreamTint tint) {
    m_tint = tint;
    viewport()->update();
}

void TokenStreams::match() {
    m_matches.clear();
    m_matched.clear();
    for (const Stream& stream : m_streams) {
        std::vector<bool>& matched = m_matched.emplace_back(stream.size());
        for (const auto& [first, last] : stream.find(m_needle)) {
            m_matches.push_back(first);
            std::fill(matched.begin() + first, matched.begin() + last + 1, true);
        }
    }
    std::ranges::sort(m_matches);
    m_matches.erase(std::unique(m_matches.begin(), m_matches.end()), m_matches.end());
    viewport()->update();
    emit matchesChanged();
}

void TokenStreams::find(const QString& text) {
    m_needle = text.toStdString();
    match();
    if (!std::ranges::binary_search(m_matches, m_selection.position()))
        stepMatch(1);
}

void TokenStreams::stepMatch(int direction) {
    if (m_matches.empty())
        return;
    const auto after = std::ranges::lower_bound(m_matches, m_selection.position() + (direction > 0 ? 1 : 0));
    const auto index = after - m_matches.begin() - (direction > 0 ? 0 : 1);
    m_selection.setPosition(m_matches[(index + std::ssize(m_matches)) % std::ssize(m_matches)]);
}

void TokenStreams::copyText(int side) const {
    if (!m_selection.empty())
        QApplication::clipboard()->setText(QString::fromStdString(validUtf8(m_selection.payload(side).text())));
}

void TokenStreams::layOut() {
    m_rows = breakRows(m_streams, currentGeometry().pane(0).width());
    std::optional<qsizetype> firstFork;
    for (int side = 1; side < std::min(sides(), m_selection.sides()); ++side)
        if (const auto fork = m_selection.fork(side))
            firstFork = std::min(*fork, firstFork.value_or(*fork));
    if (!m_unfolded && firstFork && std::ssize(m_rows) > visibleRows())
        foldBefore(m_rows, *firstFork);
    verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(m_rows.size()) - visibleRows()));
    verticalScrollBar()->setPageStep(visibleRows());
    // Show the answer from its beginning if the position and two more rows fit. Otherwise centre on the position.
    const int row = rowOf(m_rows, m_selection.position());
    verticalScrollBar()->setValue(row + 2 < visibleRows() ? 0 : row - visibleRows() / 2);
    viewport()->update();
}

void TokenStreams::reveal() {
    viewport()->update();
    if (m_rows.empty())
        return;
    if (m_rows[rowOf(m_rows, m_selection.position())].folded) {
        m_unfolded = true;
        layOut();
    }
    const int row = rowOf(m_rows, m_selection.position());
    const int top = verticalScrollBar()->value();
    const bool near = row >= top - 1 && row <= top + visibleRows();
    verticalScrollBar()->setValue(near ? std::clamp(top, row - visibleRows() + 1, row) : row - visibleRows() / 2);
}

StreamGeometry TokenStreams::currentGeometry() const {
    return {m_streams, m_rows, viewport()->size(), fontMetrics().height() + 8, verticalScrollBar()->value()};
}

QRect TokenStreams::tokenRect(int side, qsizetype position) const {
    return currentGeometry().tokenRect(side, position);
}

void TokenStreams::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::of(this);
    QPainter painter(viewport());
    if (m_rows.empty()) {
        painter.setFont(QApplication::font());
        painter.setPen(theme.muted);
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
                         m_selection.empty() ? tr("No answer was recorded. The Notes and Log tabs say why.")
                                             : tr("Nothing of these answers arrived."));
        return;
    }
    const StreamGeometry places = currentGeometry();
    StreamPainter(*this, m_selection, places, m_tint, m_matched).paint(painter);
    m_overview.paint(painter, theme, m_selection, places);
}

void TokenStreams::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void TokenStreams::moveRows(int rows) {
    const int from = rowOf(m_rows, m_selection.position());
    int to = std::clamp(from + rows, 0, static_cast<int>(m_rows.size()) - 1);
    if (m_rows[to].folded)
        to += rows > 0 ? 1 : -1;
    m_selection.setPosition(
        std::min(m_rows[to].begin + m_selection.position() - m_rows[from].begin, m_rows[to].end - 1));
}

void TokenStreams::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (m_rows.empty())
        event->ignore();
    else if (event->matches(QKeySequence::Copy))
        copyText(m_selection.activeSide());
    else if (key == Qt::Key_Left || key == Qt::Key_Right)
        m_selection.setPosition(m_selection.position() + (key == Qt::Key_Left ? -1 : 1));
    else if (key == Qt::Key_Up || key == Qt::Key_Down)
        moveRows(key == Qt::Key_Up ? -1 : 1);
    else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown)
        moveRows(key == Qt::Key_PageUp ? -visibleRows() : visibleRows());
    else if (key == Qt::Key_Home || key == Qt::Key_End)
        m_selection.setPosition(key == Qt::Key_Home ? 0 : m_selection.positions());
    else
        QAbstractScrollArea::keyPressEvent(event);
}

void TokenStreams::mousePressEvent(QMouseEvent* event) {
    m_draggingOverview =
        event->button() == Qt::LeftButton && event->pos().x() >= currentGeometry().overview().left() - 3;
    // A right click selects too, since its menu has actions on the token.
    const auto hit = currentGeometry().hitAt(event->pos());
    if (m_draggingOverview) {
        mouseMoveEvent(event);
    } else if (hit && hit->folded) {
        m_unfolded = true;
        layOut();
        verticalScrollBar()->setValue(0);
    } else if (hit) {
        m_selection.setActiveSide(hit->side);
        m_selection.setPosition(hit->position);
    }
}

void TokenStreams::mouseMoveEvent(QMouseEvent* event) {
    const QRect strip = currentGeometry().overview();
    if (m_draggingOverview)
        m_selection.setPosition((event->pos().y() - strip.top()) * m_selection.positions() /
                                std::max(1, strip.height()));
}

bool TokenStreams::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto hit = currentGeometry().hitAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       hit && !hit->folded ? plainTip(tokenTip(m_selection, hit->side, hit->position)) : QString(),
                       this);
    return true;
}

} // namespace neartie::ui
