#include "lessons/lesson.h"

#include "base/text.h"
#include "kit/strings.h"
#include "lessons/answer_lines.h"
#include "lessons/lessons.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QPainter>
#include <QSlider>

#include <cmath>

namespace neartie::ui {
namespace {

constexpr double NatsAStep = 0.002;

/// A position's top-k as bars of probability, with a tick where each was recorded.
class TieBars : public QWidget {
public:
    TieBars() {
        setAccessibleName(tr("The likeliest tokens"));
        setMinimumHeight(6 * fontMetrics().height());
    }

    void setTop(PayloadPtr payload, std::size_t position, std::vector<double> values, std::size_t winner) {
        m_payload = std::move(payload);
        m_position = position;
        m_values = std::move(values);
        m_winner = winner;
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = Theme::of(this);
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const int unit = fontMetrics().height();
        const double step = 1.0 * height() / std::max<int>(m_values.size(), 1);
        for (std::size_t rank = 0; rank < m_values.size(); ++rank) {
            const std::span<const Entry> top = m_payload->top(m_position);
            const auto lengthOf = [&](double logprob) {
                return (width() - 21 * unit) * std::exp(logprob - top[0].logprob.value() - 0.3);
            };
            const QRectF row(0, step * static_cast<double>(rank), width(), step);
            const QRectF bar(10 * unit, row.top() + step * 0.15, lengthOf(m_values[rank]), step * 0.7);
            const bool wins = rank == m_winner;
            paintChip(painter, bar, {}, wins ? theme.side(rank == 0 ? 0 : 1) : theme.tint(theme.muted, 0.3),
                      theme.text);
            painter.setPen(QPen(theme.text, 1, Qt::DotLine));
            const double recorded = bar.left() + lengthOf(top[rank].logprob.value());
            painter.drawLine(QPointF(recorded, row.top() + 1), QPointF(recorded, row.bottom() - 1));
            painter.setPen(wins ? theme.text : theme.muted);
            painter.setFont(scaledFont(fixedFont(), 1.1, wins));
            painter.drawText(row, Qt::AlignVCenter, tokenLabel(m_payload->bytes(top[rank])));
            painter.drawText(row.adjusted(width() - 10 * unit, 0, 0, 0), Qt::AlignVCenter,
                             QString::number(m_values[rank], 'f', 4) + (wins ? tr("  ✓ chosen") : ""));
        }
    }

private:
    PayloadPtr m_payload;
    std::size_t m_position = 0;
    std::vector<double> m_values;
    std::size_t m_winner = 0;
};

class TieLesson : public Lesson {
public:
    TieLesson()
        : Lesson(
              tr("A near-tie"),
              tr("Servers report each chance as a score called its logprob: 0 is certain, -0.7 is one half, and -2.3 is one tenth. "
                 "Its unit is called the nat. The gap between the winner's score and the runner-up's is the margin. How far a score "
                 "moves from one run to the next is the drift."),
              {"How many tokens of an answer can a small drift flip?",
               {"Only the few with a small margin", "About half", "All of them"},
               0},
              tr("These logprobs are real. Move the slider to let the winner drift down and the runner-up drift up. The dotted ticks mark what was recorded.")) {
        m_place->setObjectName("tiePlace");
        m_place->setAccessibleName(tr("Position"));
        m_bf16->setObjectName("bf16");
        m_bf16->setToolTip(plainTip(tr("Rounds as bfloat16 does near a logit of 20: to steps of 1/8.")));
        controls()->addWidget(m_place);
        std::tie(m_drift, m_reading) = addSlider(tr("Drift"), "driftSlider", 0, 150, 0);
        controls()->addWidget(m_bf16);
        result()->addWidget(m_bars, 100);
        result()->addWidget(heading(tr("What the server went on to write")));
        result()->addWidget(m_lines);
        connect(m_place, &QComboBox::currentIndexChanged, this, [this] { compute(); });
        connect(m_drift, &QSlider::valueChanged, this, [this] { compute(); });
        connect(m_bf16, &QCheckBox::toggled, this, [this] { compute(); });
        setFocusProxy(m_drift);
    }

    void begin(const ResultsPtr& sample) override {
        m_sample = sample;
        m_forks = runnerUpForks(sample->recording, sample->findings);
        for (const Pair& fork : m_forks)
            m_place->addItem(tr("Position %1, margin %2")
                                 .arg(fork.position)
                                 .arg(figureText(sample->recording.payloadOf(fork.a).margin(fork.position))));
        m_place->setCurrentIndex(m_place->count() - 1);
    }

private:
    void compute() {
        if (m_place->currentIndex() < 0)
            return;
        const Pair& fork = m_forks[m_place->currentIndex()];
        const PayloadPtr solo = m_sample->recording.answers[fork.a].payload;
        const double drift = m_drift->value() * NatsAStep;
        const std::vector<double> top = topAfterDrift(*solo, fork.position, drift, m_bf16->isChecked());
        // An exact tie goes to the lower id, as argmax finds it first.
        const bool flipped =
            top[1] > top[0] || (top[1] == top[0] && solo->top(fork.position)[1].id < solo->top(fork.position)[0].id);
        std::size_t inReach = 0;
        for (std::size_t position = 0; position < solo->size(); ++position) {
            const std::vector<double> other = topAfterDrift(*solo, position, drift, m_bf16->isChecked());
            inReach += other.size() > 1 && other[1] >= other[0] ? 1 : 0;
        }
        m_reading->setText(tr("%1 nats").arg(drift, 0, 'f', 3));
        m_bars->setTop(solo, fork.position, top, flipped ? 1 : 0);
        m_lines->setLines(
            {{tr("alone"), solo, {}, fork.position, flipped},
             {tr("in a batch"), m_sample->recording.answers[fork.b].payload, {}, fork.position, !flipped}});
        const QString what = top[0] == top[1] ? tr("An exact tie, which the lower token id wins.")
                             : flipped        ? tr("The runner-up wins, and the answer forks.")
                                              : tr("The winner holds, by %1.").arg(figureText(top[0] - top[1]));
        observe(tr("%1 This drift could flip %2 of the answer's %3.")
                    .arg(what, QString::number(inReach), shown(counted(solo->size(), "token"))),
                flipped ? Tone::Differs : Tone::Agrees);
    }

    ResultsPtr m_sample;
    std::vector<Pair> m_forks;
    QComboBox* m_place = new QComboBox;
    QSlider* m_drift = nullptr;
    Label* m_reading = nullptr;
    QCheckBox* m_bf16 = new QCheckBox(tr("bf16 logits"));
    TieBars* m_bars = new TieBars;
    AnswerLines* m_lines = new AnswerLines;
};

} // namespace

Lesson* makeTieLesson() {
    return new TieLesson;
}

} // namespace neartie::ui
