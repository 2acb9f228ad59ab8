#include "views/pair_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "views/options_view.h"
#include "views/token_streams.h"
#include "views/vectors_view.h"
#include "wording/pair_text.h"
#include "wording/terms.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QToolButton>

#include <QEvent>
#include <QTimer>
#include <algorithm>

namespace neartie::ui {
namespace {

/// Says which answer a side shows.
class SideTitle : public QWidget {
public:
    SideTitle(Selection& selection, int side) : m_selection(selection), m_side(side) {
        setFixedHeight(2 * fontMetrics().height() + 4);
        connect(&selection, &Selection::pairChanged, this, [this] {
            setAccessibleName(absent() ? QString() : m_selection.results()->describe(m_selection.id(m_side)));
            setToolTip(plainTip(accessibleName()));
            update();
        });
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        if (absent())
            return;
        const Theme& theme = Theme::of(this);
        const Results& results = *m_selection.results();
        const AnswerId answer = m_selection.id(m_side);
        const ArmId arm = results.armOf(answer);
        const int line = height() / 2;
        QPainter painter(this);
        painter.setPen(theme.muted);
        painter.drawText(QRect(32, line, width() - 32, line), Qt::AlignVCenter,
                         fontMetrics().elidedText(results.recording.saved
                                                      ? shown(results.findings.arms[arm].engine)
                                                      : shown(describeAnswer(results.recording, answer)),
                                                  Qt::ElideRight, width() - 36));
        int right = width() - 16;
        if (const auto state = results.findings.answers[answer].state; state && width() > 120) {
            const QString text = (width() > 230 ? tr("output %1") : "%1").arg(results.stateName(answer));
            const int wide = fontMetrics().horizontalAdvance(text) + 12;
            right -= wide;
            paintChip(painter, QRect(right, 0, wide, line), text, theme.state(*state), theme.text);
        }
        painter.setFont(scaledFont(font(), 1, true));
        paintSideBadge(painter, QRect(0, line - 13, 26, 26), m_side, theme);
        paintSymbol(painter, QPointF(37, line / 2.0), armSymbol(arm), theme.arm(arm));
        // With too little room for a readable name, the arm's symbol is enough.
        if (right < 100)
            return;
        painter.setPen(theme.text);
        painter.drawText(QRect(47, 0, right - 50, line), Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(results.armName(arm), Qt::ElideMiddle, right - 50));
    }

private:
    bool absent() const { return m_selection.empty() || m_side >= m_selection.sides(); }

    Selection& m_selection;
    int m_side;
};

/// The legend: the first bit, the tint and the fork, each drawn as in the streams.
class StreamKey : public QWidget {
public:
    StreamKey(Selection& selection, const TokenStreams& streams) : m_selection(selection), m_streams(streams) {
        setFont(scaledFont(font(), 0.88));
        setFixedHeight(fontMetrics().height() + 7);
        setAccessibleName(tr("Key to the marks in the answers"));
        connect(&selection, &Selection::pairChanged, this, qOverload<>(&QWidget::update));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = Theme::of(this);
        QPainter painter(this);
        QRect box(-7, 1, 0, height() - 4);
        const auto chip = [&](const QString& text, const QColor& fill, const QColor& ink) {
            box = QRect(box.right() + 9, box.top(), fontMetrics().horizontalAdvance(text) + 12, box.height());
            // Only whole chips are shown.
            painter.setOpacity(box.right() < width() ? 1 : 0);
            paintChip(painter, box, text, fill, ink);
        };
        if (const auto bit = m_selection.firstBit()) {
            chip(tr("first bit: %1").arg(*bit), theme.tint(theme.muted, 0.1), theme.text);
            painter.fillRect(box.left(), box.bottom(), box.width(), 3, theme.accent);
        }
        std::optional<double> largest;
        for (int side = 1; side < m_selection.sides(); ++side)
            largest = std::max(largest, m_selection.pair(side).comparison.maxDrift);
        if (m_streams.tint() == StreamTint::Margin && !m_selection.textOnly())
            chip(tr("tint: margins below 1"), theme.tint(theme.accent, 0.35), theme.text);
        else if (largest > 0)
            chip(tr("tint: chosen token's drift, up to %1").arg(figureText(largest)), theme.tint(theme.drift, 0.45),
                 theme.text);
        if (const auto fork = m_selection.fork()) {
            chip((m_selection.textOnly() ? tr("first differing character: %1") : tr("fork: %1")).arg(*fork),
                 theme.tint(theme.differs, 0.2), theme.text);
            painter.setPen(QPen(theme.differs, 2));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(box, 3, 3);
            if (!m_selection.textOnly())
                chip(tr("other words"), theme.tint(theme.differs, 0.1), theme.differs);
        }
    }

private:
    Selection& m_selection;
    const TokenStreams& m_streams;
};

/// Enter steps on, Shift+Enter steps back, and Esc closes.
class FindField : public QLineEdit {
public:
    explicit FindField(TokenStreams& streams) : m_streams(streams) {
        setObjectName("findText");
        setAccessibleName(tr("Find in the answers"));
        setPlaceholderText(tr("Find in the answers"));
        connect(this, &QLineEdit::textChanged, &streams, &TokenStreams::find);
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
            m_streams.stepMatch(event->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
        } else if (event->key() == Qt::Key_Escape) {
            clear();
            m_streams.setFocus();
            parentWidget()->hide();
        } else {
            QLineEdit::keyPressEvent(event);
        }
    }

private:
    TokenStreams& m_streams;
};

QString sideSummaries(const Selection& selection) {
    if (selection.sides() == 2)
        return selection.summary();
    QStringList parts;
    for (int side = 1; side < selection.sides(); ++side) {
        const auto fork = selection.fork(side);
        const Comparison& comparison = selection.pair(side).comparison;
        parts << (fork                   ? QObject::tr("%1 forks at %2").arg(Selection::letter(side)).arg(*fork)
                  : comparison.differs() ? QObject::tr("%1 differs without a fork").arg(Selection::letter(side))
                  : comparison.relation == Relation::CutShort
                      ? QObject::tr("%1 is cut short").arg(Selection::letter(side))
                      : QObject::tr("%1 is identical").arg(Selection::letter(side)));
    }
    return QObject::tr("Against A: %1.").arg(parts.join("; "));
}

QString failureText(const Answer& answer) {
    if (answer.whole())
        return {};
    const QString cause = answer.error.empty() ? QString() : ": " + shown(shortened(answer.error, 240));
    return "⚠ " + shown(nameOf(answer.outcome)) + cause;
}

} // namespace

void paintSideBadge(QPainter& painter, const QRect& rect, int side, const Theme& theme) {
    paintChip(painter, rect, Selection::letter(side), theme.side(side), theme.card);
}

PairView::PairView(Selection& selection)
    : m_selection(selection), m_streams(new TokenStreams(selection)), m_promptRow(new QHBoxLayout),
      m_key(new StreamKey(selection, *m_streams)) {
    auto* prompt = new Label;
    prompt->elide();
    Label* promptTitle = heading(tr("Prompt"));
    m_promptRow->addWidget(promptTitle);
    m_promptRow->addWidget(prompt, 1);
    m_promptRow->addStretch();
    column()->addLayout(m_promptRow);
    addTitles();
    setFocusProxy(m_streams);
    column()->addWidget(m_streams, 1);
    auto* options = new OptionsView(selection);
    options->hide();
    column()->addWidget(options, 1);
    auto* vectors = new VectorsView(selection);
    vectors->hide();
    column()->addWidget(vectors, 1);
    auto* summary = new Label;
    summary->limitLines(2);
    column()->addWidget(summary);
    column()->addWidget(m_key);
    connect(&selection, &Selection::pairChanged, this, [this, options, vectors] {
        // Without any question or input to show, the streams say that nothing arrived.
        const AnswerKind kind = m_selection.positions() > 0 ? m_selection.kind() : AnswerKind::Tokens;
        const std::array<QWidget*, std::variant_size_v<Content>> views{m_streams, options, vectors};
        QWidget* current = views.at(static_cast<std::size_t>(kind));
        for (QWidget* view : views)
            view->setHidden(view != current);
        m_key->setHidden(!traitsOf(kind).isGenerated);
        setFocusProxy(current);
    });

    connect(&selection, &Selection::pairChanged, this, [&selection, promptTitle, prompt, summary] {
        const auto& prompts = selection.results()->recording.study.prompts;
        const std::string variant = selection.empty() ? "" : selection.answer(1).variant;
        const QString derived =
            variant.empty() ? QString() : tr("(B: %1) ").arg(shown(shortened(describeVariant(variant), 50)));
        prompt->say(selection.prompt() < std::ssize(prompts) ? derived + promptName(prompts[selection.prompt()], 1000)
                                                             : QString());
        promptTitle->setHidden(prompt->text().isEmpty());
        summary->setText(sideSummaries(selection));
    });
}

void PairView::addTitles() {
    auto* titles = new QGridLayout;
    titles->setContentsMargins(40, 2, 12, 0);
    titles->setSpacing(0);
    for (int side = 0; side < Selection::MostSides; ++side) {
        auto* title = new SideTitle(m_selection, side);
        auto* failure = new Label({}, Tone::Differs);
        failure->setObjectName("failure" + Selection::letter(side));
        failure->setMinimumWidth(60);
        failure->setContentsMargins(0, 4, 12, 0);
        titles->addWidget(title, 0, side);
        titles->addWidget(failure, 1, side, Qt::AlignTop);
        connect(&m_selection, &Selection::pairChanged, this, [this, titles, title, failure, side] {
            const bool present = side < m_selection.sides();
            title->setVisible(present);
            titles->setColumnStretch(side, present ? 1 : 0);
            failure->say(m_selection.empty() || !present || m_selection.results()->isArriving
                             ? QString()
                             : failureText(m_selection.answer(side)));
        });
    }
    column()->addLayout(titles);
}

void PairView::changeEvent(QEvent* event) {
    Card::changeEvent(event);
    // The painted views of a selection measure their text when its pair changes. They must all have the new font first.
    if (event->type() == QEvent::FontChange && m_selection.results())
        QTimer::singleShot(0, this, [this] { emit m_selection.pairChanged(); });
}

void PairView::addTools(QWidget* page, QWidget* extra) {
    auto* tools = new QHBoxLayout;
    tools->setSpacing(2);
    m_promptRow->addLayout(tools);
    const auto tool = [tools](const QString& text, const char* name, const QString& tip) {
        QToolButton* made = toolButton(text, name, tip);
        tools->addWidget(made);
        return made;
    };
    QToolButton* drop = tool(tr("Only A and B"), "dropExtras", tr("Take the extra answers away"));
    connect(drop, &QToolButton::clicked, &m_selection, &Selection::dropExtras);
    connect(tool("↑", "previousDifference", tr("Previous difference (Alt+Up)")), &QToolButton::clicked, this,
            [this] { m_selection.stepDifference(-1); });
    connect(tool("↓", "nextDifference", tr("Next difference (Alt+Down)")), &QToolButton::clicked, this,
            [this] { m_selection.stepDifference(1); });
    QToolButton* tint = tool(tr("Tint: drift"), "tint", tr("Tint the tokens by drift or by margin (Ctrl+M)"));
    const auto retint = [this, tint] {
        const bool margins = m_streams->tint() == StreamTint::Drift;
        m_streams->setTint(margins ? StreamTint::Margin : StreamTint::Drift);
        tint->setText(margins ? tr("Tint: margin") : tr("Tint: drift"));
        m_key->update();
    };
    connect(tint, &QToolButton::clicked, this, retint);
    page->addAction(tr("Tint by drift or by margin"), QKeySequence("Ctrl+M"), this, retint);
    QToolButton* find = tool(tr("Find"), "find", tr("Find in the answers (Ctrl+F)"));
    tools->addWidget(extra);
    addFind(page);
    connect(find, &QToolButton::clicked, actions().front(), &QAction::trigger);
    for (const int side : {0, 1})
        addAction(tr("Copy the text of %1").arg(Selection::letter(side)), this,
                  [this, side] { m_streams->copyText(side); });
    connect(&m_selection, &Selection::pairChanged, this, [this, drop, tint, find] {
        drop->setVisible(m_selection.sides() > 2);
        tint->setHidden(!traitsOf(m_selection.kind()).isGenerated || m_selection.textOnly());
        find->setHidden(m_streams->isHidden());
    });
}

void PairView::addFind(QWidget* page) {
    auto* bar = new QWidget;
    auto* field = new FindField(*m_streams);
    auto* count = new Label({}, Tone::Muted);
    count->setObjectName("findCount");
    count->setWordWrap(false);
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(field, 1);
    row->addWidget(count);
    column()->insertWidget(1, bar);
    bar->hide();
    page->addAction(addAction(tr("&Find…"), QKeySequence("Ctrl+F"), this, [this, bar, field] {
        bar->setHidden(m_streams->isHidden());
        field->setFocus();
        field->selectAll();
    }));
    page->addAction(tr("Next match"), QKeySequence("F3"), this, [this] { m_streams->stepMatch(1); });
    page->addAction(tr("Previous match"), QKeySequence("Shift+F3"), this, [this] { m_streams->stepMatch(-1); });
    const auto recount = [this, field, count] {
        const std::vector<qsizetype>& matches = m_streams->matches();
        const auto passed = std::ranges::upper_bound(matches, m_selection.position()) - matches.begin();
        count->setText(field->text().isEmpty() ? tr("Enter: next. Esc: close.")
                       : matches.empty()       ? tr("no match")
                                               : tr("%1 of %2").arg(passed).arg(matches.size()));
    };
    connect(m_streams, &TokenStreams::matchesChanged, this, recount);
    connect(&m_selection, &Selection::positionChanged, this, recount);
}

} // namespace neartie::ui
