#include "views/summary_view.h"

#include "kit/strings.h"
#include "views/findings_view.h"
#include "views/fork_figure.h"

#include <QGridLayout>
#include <QScrollArea>
#include <QToolButton>

namespace neartie::ui {
namespace {

struct SummaryLine {
    QString name, text;
    QString view, viewTitle; ///< The view that it leads to, if any.
    Tone tone = Tone::Plain;
};

std::vector<SummaryLine> summaryLinesOf(const Results& results) {
    const Findings& findings = results.findings;
    const bool isMeasured = !results.recording.saved;
    const bool hasCure = std::ranges::count(results.document.sections, Section::Topic::Cure, &Section::topic) > 0;
    const bool hasTree = results.recording.study.answers().isGenerated && !results.recording.answers.empty();
    std::vector<SummaryLine> lines;
    const auto add = [&](const Fact& line, bool leads = false, const char* view = "", const QString& title = {}) {
        lines.push_back({shown(line.name), sentence(line.value), leads ? view : "", title});
    };
    const Facts facts = results.text.lines();
    add(facts.at(0), isMeasured, "dispersion", QObject::tr("Dispersion"));
    add(facts.at(1), hasTree, "branches", QObject::tr("Tree"));
    add(facts.at(2), hasCure && findings.investigation, "cure", QObject::tr("Cases"));
    add(facts.at(3), findings.leadTrace.has_value(), "trace", QObject::tr("Trace"));
    add(facts.at(4), hasCure, "cure", QObject::tr("Trials"));
    add(facts.at(5));
    for (const Fact& note : std::span(facts).subspan(lines.size())) {
        add(note, true, "notes", QObject::tr("Notes"));
        lines.back().tone = Tone::Doubt;
    }
    return lines;
}

} // namespace

SummaryView::SummaryView(Selection& selection) : m_selection(selection) {
    QScrollArea* lines = scrolled(new QWidget);
    connect(&selection, &Selection::resultsChanged, this, [this, lines] {
        lines->setWidget(makeLines());
        lines->widget()->setAutoFillBackground(false);
    });
    auto* left = new Card(14);
    left->column()->addWidget(lines);
    auto* right = new Card(14);
    right->column()->addWidget(scrolled(makeFork()));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(8);
    row->addWidget(left, 1);
    row->addWidget(right, 1);
}

QWidget* SummaryView::makeLines() {
    auto* content = new QWidget;
    auto* grid = new QGridLayout(content);
    grid->setContentsMargins(0, 0, 4, 0);
    grid->setSpacing(fontMetrics().height() * 3 / 4);
    grid->setColumnStretch(1, 1);
    int row = 0;
    for (const SummaryLine& line : summaryLinesOf(*m_selection.results())) {
        auto* name = new Label(line.name, Tone::Muted);
        name->setFont(scaledFont(font(), 1, true));
        name->setWordWrap(false);
        auto* text = new Label(line.text, line.tone);
        text->setObjectName(line.name);
        text->setFont(scaledFont(font(), 1.08));
        text->setMinimumWidth(100);
        for (Label* label : {name, text})
            label->setAlignment(Qt::AlignTop);
        grid->addWidget(name, row, 0);
        grid->addWidget(text, row, 1);
        if (!line.view.isEmpty()) {
            QToolButton* go =
                toolButton(line.viewTitle + " ›", qPrintable("show " + line.name), tr("Show what this rests on"));
            connect(go, &QToolButton::clicked, this, [this, view = line.view] { emit viewRequested(view); });
            grid->addWidget(go, row, 2, Qt::AlignTop | Qt::AlignRight);
        }
        ++row;
    }
    grid->setRowStretch(row, 1);
    return content;
}

QWidget* SummaryView::makeFork() {
    auto* figure = new ForkFigure;
    QToolButton* tokens =
        toolButton(tr("Token by token ›"), "showAnswers", tr("Show the two answers with their logprobs"));
    connect(tokens, &QToolButton::clicked, this, [this] { emit viewRequested({}); });
    auto* findings = new FindingsView(&m_selection);
    m_findings = findings;
    Label* tried = heading(tr("What was tried"));

    auto* content = new QWidget;
    auto* title = new QHBoxLayout;
    title->addWidget(heading(tr("Two answers")), 1);
    title->addWidget(tokens);
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 4, 0);
    column->addLayout(title);
    column->addWidget(figure);
    column->addSpacing(8);
    column->addWidget(tried);
    column->addWidget(findings);
    column->addStretch(1);

    connect(&m_selection, &Selection::resultsChanged, this, [this, findings, tried] {
        findings->setResults(*m_selection.results());
        for (QWidget* part : QList<QWidget*>{tried, findings})
            part->setHidden(m_selection.results()->recording.saved.has_value());
    });
    connect(&m_selection, &Selection::pairChanged, this, [this, figure] {
        const Results& results = *m_selection.results();
        const std::optional<Pair> pair = m_selection.shownPair();
        figure->setPicture(pair ? forkPictureOf(results.recording, results.findings, *pair)
                                : ForkPicture{.remark = "No answer was recorded."});
    });
    return content;
}

} // namespace neartie::ui
