#include "views/pair_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "views/options_view.h"
#include "views/token_streams.h"

#include <QBoxLayout>
#include <QPainter>

namespace neartie::ui {
namespace {

/// Says which answer a side shows.
class SideTitle : public QWidget {
public:
    SideTitle(Selection& selection, int side) : m_selection(selection), m_side(side) {
        setFixedHeight(2 * fontMetrics().height() + 4);
        connect(&selection, &Selection::pairChanged, this, [this] {
            setAccessibleName(m_selection.empty() ? QString()
                                                  : m_selection.results()->describe(m_selection.id(m_side)));
            setToolTip(plainTip(accessibleName()));
            update();
        });
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        if (m_selection.empty())
            return;
        const Theme& theme = Theme::of(this);
        const Results& results = *m_selection.results();
        const int answer = m_selection.id(m_side);
        const int arm = results.armOf(answer);
        const int line = height() / 2;
        QPainter painter(this);
        painter.setPen(theme.muted);
        painter.drawText(QRect(32, line, width() - 32, line), Qt::AlignVCenter,
                         fontMetrics().elidedText(results.replies ? shown(results.findings.arms[arm].engine)
                                                                  : shown(describeAnswer(results.recording, answer)),
                                                  Qt::ElideRight, width() - 36));
        int right = width() - 16;
        if (const auto state = results.findings.answers[answer].state) {
            const QString text = tr("state %1").arg(shown(stateLetter(*state)));
            const int wide = fontMetrics().horizontalAdvance(text) + 12;
            right -= wide;
            paintChip(painter, QRect(right, 0, wide, line), text, theme.state(*state), theme.text);
        }
        painter.setFont(scaledFont(font(), 1, true));
        paintSideBadge(painter, QRect(0, line - 13, 26, 26), m_side, theme);
        paintSymbol(painter, QPointF(37, line / 2.0), armSymbol(arm), theme.arm(arm));
        painter.setPen(theme.text);
        painter.drawText(QRect(47, 0, right - 50, line), Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(results.armName(arm), Qt::ElideMiddle, right - 50));
    }

private:
    Selection& m_selection;
    int m_side;
};

/// The marks, each drawn as the streams draw it.
class StreamKey : public QWidget {
public:
    explicit StreamKey(Selection& selection) : m_selection(selection) {
        setFont(scaledFont(font(), 0.88));
        setFixedHeight(fontMetrics().height() + 7);
        connect(&selection, &Selection::pairChanged, this, qOverload<>(&QWidget::update));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = Theme::of(this);
        QPainter painter(this);
        QRect box(-7, 1, 0, height() - 4);
        const auto chip = [&](const QString& text, const QColor& fill, const QColor& ink) {
            box = QRect(box.right() + 9, box.top(), fontMetrics().horizontalAdvance(text) + 12, box.height());
            paintChip(painter, box, text, fill, ink);
        };
        if (const auto bit = m_selection.firstBit()) {
            chip(tr("first bit: %1").arg(*bit), theme.tint(theme.muted, 0.1), theme.text);
            painter.fillRect(box.left(), box.bottom(), box.width(), 3, theme.accent);
        }
        if (const auto largest = m_selection.pair().comparison.maxDrift; largest > 0)
            chip(tr("tint: drift, up to %1").arg(figureText(largest)), theme.tint(theme.drift, 0.45), theme.text);
        if (const auto fork = m_selection.fork()) {
            chip((m_selection.textOnly() ? tr("first differing character: %1") : tr("fork: %1")).arg(*fork),
                 theme.tint(theme.differs, 0.2), theme.text);
            painter.setPen(QPen(theme.differs, 2));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(box, 3, 3);
            chip(tr("after it: not compared"), theme.tint(theme.muted, 0.05), theme.muted);
        }
    }

private:
    Selection& m_selection;
};

QString failureText(const Answer& answer) {
    if (answer.whole())
        return {};
    const QString cause = answer.error.empty() ? QString() : ": " + shown(shortened(answer.error, 240));
    return "⚠ " + shown(nameOf(answer.outcome)) + cause;
}

} // namespace

void paintSideBadge(QPainter& painter, const QRect& rect, int side, const Theme& theme) {
    paintChip(painter, rect, side == 0 ? "A" : "B", theme.side(side), theme.card);
}

PairView::PairView(Selection& selection) {
    auto* prompt = new Label;
    prompt->elide();
    auto* promptRow = new QHBoxLayout;
    Label* promptTitle = heading(tr("Prompt"));
    promptRow->addWidget(promptTitle);
    promptRow->addWidget(prompt, 1);
    column()->addLayout(promptRow);

    auto* titles = new QGridLayout;
    titles->setContentsMargins(40, 2, 12, 0);
    titles->setSpacing(0);
    for (const int side : {0, 1}) {
        auto* failure = new Label({}, Tone::Differs);
        failure->setObjectName(side == 0 ? "failureA" : "failureB");
        failure->setMinimumWidth(60);
        failure->setContentsMargins(0, 4, 12, 0);
        titles->addWidget(new SideTitle(selection, side), 0, side);
        titles->addWidget(failure, 1, side, Qt::AlignTop);
        titles->setColumnStretch(side, 1);
        connect(&selection, &Selection::pairChanged, this, [&selection, failure, side] {
            failure->say(selection.empty() ? QString() : failureText(selection.answer(side)));
        });
    }
    column()->addLayout(titles);
    auto* streams = new TokenStreams(selection);
    setFocusProxy(streams);
    column()->addWidget(streams, 1);
    auto* options = new OptionsView(selection);
    options->hide();
    column()->addWidget(options, 1);
    auto* summary = new Label;
    column()->addWidget(summary);
    auto* key = new StreamKey(selection);
    column()->addWidget(key);
    connect(&selection, &Selection::pairChanged, this, [this, &selection, streams, options, key] {
        const bool decisions = selection.decisions();
        options->setVisible(decisions);
        streams->setHidden(decisions);
        key->setHidden(decisions);
        setFocusProxy(decisions ? static_cast<QWidget*>(options) : streams);
    });

    connect(&selection, &Selection::pairChanged, this, [&selection, promptTitle, prompt, summary] {
        const auto& prompts = selection.results()->recording.study.prompts;
        prompt->say(selection.prompt() < std::ssize(prompts) ? shown(shortened(prompts[selection.prompt()].text, 1000))
                                                             : QString());
        promptTitle->setHidden(prompt->text().isEmpty());
        summary->setText(shown(selection.pair().summary));
    });
}

} // namespace neartie::ui
