#include "running/timeline.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QDateTime>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace neartie::ui {
namespace {

Timeline::Mark markOfRound(const Results& results, const Round& round) {
    const auto& found = results.findings.answers;
    int departing = 0;
    int failed = 0;
    for (const AnswerId id : round.answers) {
        const RecordedAnswer& answer = results.recording.answers[id];
        failed += !answer.background && !answer.whole() ? 1 : 0;
        departing +=
            found[id].state && found[id].baseline && found[id].state != found[*found[id].baseline].state ? 1 : 0;
    }
    QString words = shown(round.probe + ": " + describeRound(round));
    if (departing > 0)
        words += QObject::tr("\nAnswers that differ from their baseline: %1").arg(departing);
    if (failed > 0)
        words += QObject::tr("\nAnswers that failed or were cut: %1").arg(failed);
    return {.arm = results.recording.starts[round.start].arm,
            .width = std::max(round.width, 1),
            .tone = departing > 0 ? Tone::Differs
                    : failed > 0  ? Tone::Doubt
                                  : Tone::Muted,
            .explanation = words};
}

} // namespace

Timeline::Timeline() {
    setObjectName("timeline");
    setAccessibleName(tr("Timeline of starts and rounds"));
}

void Timeline::clear() {
    m_names.clear();
    m_widest = 2;
    m_marks.clear();
    m_open.reset();
    m_length = 0;
    m_left = 0;
    update();
}

void Timeline::addArm(const Arm& arm) {
    m_names << shown(arm.name);
    setFixedHeight(static_cast<int>(m_names.size()) * laneHeight() + fontMetrics().height() + 2);
    update();
}

void Timeline::setResults(const Results& results) {
    const Recording& recording = results.recording;
    m_marks.clear();
    m_open.reset();
    m_length = 0;
    auto round = recording.rounds.begin();
    for (const StartId id : recording.starts.ids()) {
        const Start& start = recording.starts[id];
        const auto at = [&](std::int64_t ms) {
            return m_length + static_cast<double>(std::max<std::int64_t>(ms - start.beganAtMs, 0)) / 1000;
        };
        const std::size_t band = m_marks.size();
        m_marks.push_back(
            {start.arm, m_length, at(start.endedAtMs), 0, start.status == Status::Failed ? Tone::Differs : Tone::Muted,
             tr("start %1, %2").arg(QString::number(recording.numberOf(id)), shown(nameOf(start.status)))});
        for (; round != recording.rounds.end() && round->start == id; ++round) {
            Mark mark = markOfRound(results, *round);
            m_widest = std::max(m_widest, mark.width);
            mark.from = at(round->beganAtMs);
            if (m_marks.back().width > 0)
                m_marks.back().to = mark.from;
            mark.to = m_marks[band].to = std::max(m_marks[band].to, mark.from);
            m_marks.push_back(mark);
        }
        if (start.status == Status::Running && id + 1 == std::ssize(recording.starts)) {
            m_open = band;
            m_openedAtMs = start.beganAtMs;
        }
        m_length = m_marks[band].to;
    }
    setAccessibleDescription(
        shown(counted(recording.starts.size(), "start") + ", " + counted(recording.rounds.size(), "round")));
    update();
}

void Timeline::setSecondsLeft(std::optional<double> seconds) {
    m_left = seconds;
    update();
}

int Timeline::laneHeight() const {
    // A sweep has many arms, and must leave room for the rest of the page.
    const int line = fontMetrics().height();
    return std::clamp(8 * line / std::max(static_cast<int>(m_names.size()), 1), 3, 2 * line);
}

double Timeline::now() const {
    if (!m_open || !m_left)
        return m_length;
    const double open = static_cast<double>(QDateTime::currentMSecsSinceEpoch() - m_openedAtMs) / 1000;
    return std::max(m_length, m_marks[*m_open].from + open);
}

QRectF Timeline::lanes() const {
    int names = 0;
    for (const QString& name : m_names)
        names = std::max(names, fontMetrics().horizontalAdvance(name));
    const int left = std::min(names + 28, width() / 6);
    return QRect(left, 0, width() - left, static_cast<int>(m_names.size()) * laneHeight());
}

QRectF Timeline::rectOf(const Mark& mark) const {
    const QRectF area = lanes();
    const double scale = area.width() / std::max(now() + m_left.value_or(0), 0.001);
    const double to = m_open && (&mark == &m_marks[*m_open] || &mark == &m_marks.back()) ? now() : mark.to;
    const double whole = laneHeight() - 2;
    const double share = mark.width == 0 ? 1 : 0.2 + 0.5 * std::min(std::log2(mark.width) / std::log2(m_widest), 1.0);
    return {area.left() + mark.from * scale, (mark.arm + 1) * laneHeight() - 1 - whole * share,
            std::max((to - mark.from) * scale - 1, 1.0), whole * share};
}

void Timeline::paintMark(QPainter& painter, const Mark& mark) const {
    const Theme& theme = Theme::of(this);
    const QRectF rect = rectOf(mark);
    const QColor color = theme.color(mark.tone);
    if (mark.width == 0) {
        painter.fillRect(rect, theme.tint(mark.tone == Tone::Muted ? theme.arm(mark.arm) : color, 0.18));
        painter.setPen(color);
        if (mark.tone != Tone::Muted)
            painter.drawText(rect, Qt::AlignCenter, "⚠");
        return;
    }
    painter.fillRect(rect, mark.tone == Tone::Muted ? theme.tint(color, 0.7) : color);
    if (mark.tone == Tone::Muted)
        return;
    const QRectF sign(rect.center().x() - 2, rect.top() - 6, 4, 4);
    painter.setPen(color);
    painter.setBrush(color);
    if (mark.tone == Tone::Differs)
        painter.drawEllipse(sign);
    else
        painter.drawLines({QLineF(sign.topLeft(), sign.bottomRight()), QLineF(sign.bottomLeft(), sign.topRight())});
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::of(this);
    const QRectF area = lanes();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (int arm = 0; arm < m_names.size(); ++arm) {
        const QRect lane(18, arm * laneHeight(), qRound(area.left()) - 24, laneHeight());
        painter.fillRect(QRectF(area.left(), lane.bottom(), area.width(), 1), theme.border);
        if (laneHeight() < fontMetrics().height())
            continue;
        paintSymbol(painter, {7, lane.center().y() + 1.0}, armSymbol(arm), theme.arm(arm));
        painter.setPen(theme.text);
        painter.drawText(lane, Qt::AlignVCenter, fontMetrics().elidedText(m_names[arm], Qt::ElideRight, lane.width()));
    }
    for (const Mark& mark : m_marks)
        paintMark(painter, mark);
    const QRectF footer(area.left(), area.bottom() + 2, area.width(), fontMetrics().height());
    painter.setPen(theme.muted);
    painter.setFont(scaledFont(font(), 0.88));
    painter.drawText(footer, Qt::AlignLeft,
                     tr("A band is a start. A bar is a round, taller if wider.   ● an answer differs   × one failed"));
    if (!m_marks.empty())
        painter.drawText(footer, Qt::AlignRight, tr("%1 measured").arg(shown(duration(now()))));
}

bool Timeline::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event); // NOLINT(cppcoreguidelines-pro-type-static-cast-downcast)
    QStringList lines;
    for (const Mark& mark : m_marks) {
        const QRectF rect = rectOf(mark);
        if (help->y() / laneHeight() == mark.arm && help->x() >= rect.left() && help->x() < rect.right() + 1 &&
            lines.size() < 6)
            lines << mark.explanation;
    }
    QToolTip::showText(help->globalPos(), lines.isEmpty() ? QString() : plainTip(lines.join('\n')), this);
    return true;
}

} // namespace neartie::ui
