#include "pages/isolate_page.h"

#include "kit/strings.h"
#include "kit/widgets.h"
#include "setup/arm_editor.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>

namespace neartie::ui {

IsolatePage::IsolatePage()
    : m_armColumn(new QVBoxLayout), m_title(new Label), m_origin(new Label({}, Tone::Muted)),
      m_candidates(new QPlainTextEdit), m_start(button(tr("Start"), "startIsolate", true)) {
    auto* arm = new QWidget;
    arm->setLayout(m_armColumn);
    m_armColumn->setContentsMargins(0, 0, 0, 0);
    m_armColumn->addStretch();
    auto* body = new QHBoxLayout;
    body->addWidget(scrolled(arm), 1);
    body->addWidget(makeCandidates(), 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addWidget(makeTitle());
    column->addLayout(body, 1);
    setFocusProxy(m_candidates);
}

QWidget* IsolatePage::makeTitle() {
    m_title->setFont(scaledFont(font(), 1.35, true));
    m_title->elide();
    m_origin->setObjectName("isolateOrigin");
    m_origin->setMinimumWidth(200);
    m_start->setShortcut(QKeySequence("Ctrl+R"));
    m_start->setToolTip("Ctrl+R");
    connect(m_start, &QPushButton::clicked, this, &IsolatePage::requestSearch);
    auto* words = new QVBoxLayout;
    words->addWidget(m_title);
    words->addWidget(m_origin);
    auto* row = new QHBoxLayout;
    row->addLayout(words, 1);
    row->addWidget(m_start);
    auto* card = new Card(12);
    card->column()->addLayout(row);
    return card;
}

QWidget* IsolatePage::makeCandidates() {
    m_candidates->setObjectName("candidates");
    m_candidates->setAccessibleName(tr("Switches to try"));
    m_candidates->setFont(fixedFont());
    m_candidates->setTabChangesFocus(true);
    m_candidates->setPlaceholderText("-np 1\nOMP_NUM_THREADS=1");
    auto* card = new Card(12);
    card->column()->addWidget(heading(tr("Switches to try")));
    card->column()->addWidget(new Label(
        tr("One a line: flags, or NAME=value for the environment. They are also tried together. With none, the engine's own switches are tried."),
        Tone::Muted));
    card->column()->addWidget(m_candidates, 1);
    card->column()->addWidget(
        new Label(tr("If the arm is left as it is, what its recording has found is not measured again."), Tone::Muted));
    return card;
}

void IsolatePage::setStudy(const Study& study, const Path& recording, const QString& origin) {
    m_study = study;
    m_recording = recording;
    delete m_arm;
    m_arm = new ArmEditor(m_study.arms.front(), 0, ArmEditor::Place::Alone);
    m_armColumn->insertWidget(0, m_arm);
    m_title->setText(tr("Find the switches that make %1 repeat").arg(shown(m_study.arms.front().name)));
    m_origin->setText(origin);
}

void IsolatePage::setBusy(bool busy) {
    m_start->setEnabled(!busy);
}

void IsolatePage::requestSearch() {
    std::vector<StudyProblem> problems;
    const Arm arm = m_arm->arm(problems);
    m_arm->showProblems(problems);
    if (!problems.empty())
        return;
    m_study.arms.front() = arm;
    std::vector<std::string> candidates;
    for (const QString& line : m_candidates->toPlainText().split('\n'))
        if (!line.trimmed().isEmpty())
            candidates.push_back(line.trimmed().toStdString());
    emit searchRequested({.study = m_study,
                          .investigation = {{limitsOfPlan(m_study), candidates, InvestigationOptions::Goal::Cure}},
                          .earlier = m_recording});
}

} // namespace neartie::ui
