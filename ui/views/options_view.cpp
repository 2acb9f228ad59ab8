#include "views/options_view.h"

#include "kit/strings.h"
#include "kit/widgets.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

#include <algorithm>
#include <cmath>

namespace neartie::ui {

OptionsView::OptionsView(Selection& selection) : m_selection(selection) {
    setObjectName("options");
    setAccessibleName(tr("Options of each question, in A and B"));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    verticalScrollBar()->setSingleStep(lineHeight());
    connect(&selection, &Selection::pairChanged, this, &OptionsView::layOut);
    connect(&selection, &Selection::positionChanged, this, &OptionsView::reveal);
}

const Payload& OptionsView::lead(qsizetype position) const {
    return m_selection.payload(m_selection.placeIn(0, position) ? 0 : 1);
}

std::size_t OptionsView::leadPlace(qsizetype position) const {
    return m_selection.placeIn(0, position).value_or(m_selection.placeIn(1, position).value_or(0));
}

void OptionsView::layOut() {
    m_tops = {0};
    for (qsizetype position = 0; traitsOf(m_selection.kind()).hasOptions && position < m_selection.positions();
         ++position)
        m_tops.push_back(m_tops.back() + 6 +
                         lineHeight() * (1 + static_cast<int>(lead(position).top(leadPlace(position)).size())));
    verticalScrollBar()->setRange(0, std::max(0, m_tops.back() - viewport()->height()));
    verticalScrollBar()->setPageStep(viewport()->height());
    reveal();
}

QRect OptionsView::questionRect(qsizetype position) const {
    if (position + 1 >= std::ssize(m_tops))
        return {};
    return {0, m_tops[position] - verticalScrollBar()->value(), viewport()->width(),
            m_tops[position + 1] - m_tops[position] - 3};
}

void OptionsView::reveal() {
    const QRect rect = questionRect(m_selection.position());
    if (!rect.isNull() && !viewport()->rect().contains(rect))
        verticalScrollBar()->setValue(m_tops[m_selection.position()]);
    viewport()->update();
}

void OptionsView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    for (qsizetype position = 0; position + 1 < std::ssize(m_tops); ++position)
        if (questionRect(position).intersects(viewport()->rect()))
            paintQuestion(painter, position);
}

void OptionsView::paintQuestion(QPainter& painter, qsizetype position) const {
    const Theme& theme = Theme::of(this);
    const QRect box = questionRect(position).adjusted(1, 1, -1, 0);
    const bool changed = m_selection.choiceChanged(position);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(position == m_selection.position() ? QPen(changed ? theme.differs : theme.accent, 1.5)
                                                      : QPen(Qt::NoPen));
    painter.setBrush(changed ? theme.tint(theme.differs, 0.1) : theme.tint(theme.muted, 0.06));
    painter.drawRoundedRect(box, 4, 4);

    const auto move = m_selection.driftAt(position);
    QString remark = !move        ? QString()
                     : *move == 0 ? tr("no move")
                                  : tr("largest move in probability %1").arg(figureText(std::abs(*move)));
    if (const bool inA = m_selection.placeIn(0, position).has_value(); !inA || !m_selection.placeIn(1, position))
        remark = inA ? tr("only in A") : tr("only in B");
    if (changed)
        remark = tr("≠ the choice changed") + (move ? ";  " + remark : QString());
    const QRect title(box.left() + 8, box.top() + 1, box.width() - 16, lineHeight());
    painter.setFont(scaledFont(font(), 0.94, changed));
    painter.setPen(changed ? theme.differs : theme.muted);
    painter.drawText(title, Qt::AlignVCenter | Qt::AlignRight, remark);
    const int room = title.width() - painter.fontMetrics().horizontalAdvance(remark) - 12;
    const Payload& owner = lead(position);
    const QString label = shown(owner.label(leadPlace(position)));
    painter.setFont(scaledFont(font(), 1, true));
    painter.setPen(theme.text);
    painter.drawText(title, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(QString("%1. %2").arg(QString::number(position), label),
                                                      Qt::ElideRight, room));

    const int half = (width() - 52) / 2;
    int top = title.bottom() + 1;
    for (const Entry& option : owner.top(leadPlace(position))) {
        for (const int side : {0, 1})
            if (m_selection.placeIn(side, position))
                paintOption(painter, QRect(40 + side * half, top, half - 16, lineHeight()), side, position, option);
        top += lineHeight();
    }
}

void OptionsView::paintOption(QPainter& painter, const QRect& line, int side, qsizetype position,
                              const Entry& option) const {
    const Theme& theme = Theme::of(this);
    const Payload& owner = lead(position);
    const Payload& payload = m_selection.payload(side);
    const std::size_t place = m_selection.placeIn(side, position).value_or(0);
    const Logprob probability = lookUp(payload, place, owner, option);
    const bool chosen = sameToken(payload, payload.chosen(place), owner, option);
    painter.setFont(scaledFont(fixedFont(), 0.94, chosen));
    painter.setPen(chosen ? theme.text : theme.muted);
    const int name = line.width() * 2 / 5;
    painter.drawText(line, Qt::AlignVCenter, chosen ? "✓" : "");
    painter.drawText(line.adjusted(14, 0, 0, 0), Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(shown(owner.bytes(option)), Qt::ElideRight, name - 18));
    painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight,
                     probability.measured() ? QString::number(probability.value(), 'f', 4) : tr("unknown"));
    if (!probability.measured())
        return;
    const QRectF track(line.left() + name, line.top() + 4,
                       line.width() - name - painter.fontMetrics().horizontalAdvance("0.00000"), line.height() - 8);
    painter.fillRect(track, theme.tint(theme.muted, 0.14));
    painter.fillRect(
        QRectF(track.topLeft(), QSizeF(track.width() * std::clamp(probability.value(), 0.0, 1.0), track.height())),
        theme.tint(theme.side(side), chosen ? 1 : 0.5));
}

void OptionsView::resizeEvent(QResizeEvent* /*event*/) {
    verticalScrollBar()->setValue(0);
    layOut();
}

void OptionsView::mousePressEvent(QMouseEvent* event) {
    const auto below = std::ranges::upper_bound(m_tops, event->pos().y() + verticalScrollBar()->value());
    if (below != m_tops.end())
        m_selection.setPosition(below - m_tops.begin() - 1);
}

void OptionsView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)
        m_selection.setPosition(m_selection.position() + (event->key() == Qt::Key_Up ? -1 : 1));
    else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End)
        m_selection.setPosition(event->key() == Qt::Key_Home ? 0 : m_selection.positions());
    else
        QAbstractScrollArea::keyPressEvent(event);
}

} // namespace neartie::ui
