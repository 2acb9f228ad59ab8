#include "views/trace_view.h"

#include "base/text.h"
#include "bundle/operator_export.h"
#include "kit/dialogs.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "views/layer_map_view.h"
#include "views/schedule_view.h"
#include "wording/terms.h"
#include "wording/trace_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace neartie::ui {

TraceView::TraceView(Selection& selection, Dialogs& dialogs)
    : m_selection(selection), m_dialogs(dialogs), m_choice(new QComboBox), m_headline(new Label),
      m_detail(new Label({}, Tone::Muted)),
      m_export(toolButton(tr("Export the operator…"), "exportOperator",
                          tr("Write its inputs, which hold weights, and a C program that shows both results"))),
      m_figures{new ScheduleView(selection), new LayerMapView(selection)} {
    m_choice->setObjectName("traceChoice");
    m_choice->setAccessibleName(tr("Trace"));
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_headline->setObjectName("traceHeadline");
    m_headline->setFont(scaledFont(font(), 1, true));
    m_headline->limitLines(2);
    m_detail->setObjectName("traceDetail");
    m_detail->setFont(scaledFont(font(), 0.9));
    m_detail->limitLines(2);
    auto* bar = new QHBoxLayout;
    bar->addWidget(m_choice);
    bar->addWidget(m_headline, 1);
    bar->addWidget(m_export);
    auto* pictures = new QHBoxLayout;
    for (TraceFigure* picture : m_figures)
        pictures->addWidget(picture, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 4, 0, 0);
    column->setSpacing(3);
    column->addLayout(bar);
    column->addWidget(m_detail);
    column->addLayout(pictures, 1);

    connect(&selection, &Selection::resultsChanged, this, &TraceView::listTraces);
    connect(&selection, &Selection::pairChanged, this, &TraceView::followSelection);
    connect(m_export, &QToolButton::clicked, this, &TraceView::exportShownOperator);
    connect(m_choice, &QComboBox::activated, this, [this](int index) {
        const auto [a, b] = m_selection.results()->findings.traces[TraceId{index}].answers;
        m_selection.selectPair(a, b);
        showTrace(TraceId{index});
    });
}

void TraceView::listTraces() {
    const Results& results = *m_selection.results();
    m_choice->clear();
    for (const RecordedTrace& trace : results.recording.traces)
        m_choice->addItem(QString("%1. %2")
                              .arg(m_choice->count() + 1)
                              .arg(trace.cause.empty() ? tr("chosen pair") : shown(shortened(trace.cause, 20))));
    m_choice->setCurrentIndex(results.findings.leadTrace.value_or(TraceId{-1}));
    m_choice->setVisible(m_choice->count() > 1);
    for (TraceFigure* picture : m_figures)
        picture->setTrace(std::nullopt);
}

void TraceView::followSelection() {
    const Findings& findings = m_selection.results()->findings;
    TraceId id{m_choice->currentIndex()};
    for (const TraceId each : findings.traces.ids())
        id = m_selection.holdsPair(findings.traces[each].answers) ? each : id;
    // A pair may have been traced in both orders. The trace whose A and B are those on screen is the one to show.
    if (const std::optional<Pair> pair = m_selection.shownPair())
        id = traceWithOriginOf(findings, *pair).value_or(id);
    if (id >= 0)
        showTrace(id);
}

void TraceView::showTrace(TraceId id) {
    const Results& results = *m_selection.results();
    const TraceFindings& found = results.findings.traces[id];
    const TraceText& text = results.text.traces[id];
    m_choice->setCurrentIndex(id);
    m_headline->setText(shown(text.headline));
    m_headline->setTone(found.wasRead() ? Tone::Plain : Tone::Doubt);
    QString notice;
    if (found.wasRead() && !m_selection.holdsPair(found.answers))
        notice = tr("This trace belongs to a different pair than the selected one; click a picture to select it. ");
    else if (found.wasRead() && found.answers[0] != m_selection.id(0))
        notice = tr("This trace has A and B the other way round from the selected pair. ");
    m_detail->say((notice + shown(joinSentences({text.inside, text.detail, text.evidence}))).trimmed());
    m_export->setVisible(found.origin && results.resumable);
    setAccessibleDescription(m_headline->text() + " " + shown(text.detail));
    for (TraceFigure* picture : m_figures)
        picture->setTrace(id);
}

void TraceView::exportShownOperator() {
    const ResultsPtr results = m_selection.results();
    const TraceId id{m_choice->currentIndex()};
    if (!m_dialogs.goAhead(window(), tr("Export the operator"), OperatorHoldsWeights, tr("Choose a folder…")))
        return;
    if (const QString folder = m_dialogs.folderToUse(window(), tr("A folder for the operator")); !folder.isEmpty())
        m_writer.request(
            [results, id, folder](const std::stop_token&) {
                return shown(exportOperator(*results->file, results->findings, id, toPath(folder)).front());
            },
            [this](const QString& news) { emit told(news, Tone::Agrees); },
            [this](const QString& error) { emit told(error, Tone::Differs); });
}

} // namespace neartie::ui
