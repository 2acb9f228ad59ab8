#include "lessons/lessons_page.h"

#include "lessons/lesson.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QPushButton>
#include <QStackedWidget>

namespace neartie::ui {

LessonsPage::LessonsPage()
    : m_list(new QListWidget), m_lessons(new QStackedWidget), m_notice(new Notice),
      m_toSample(button(tr("The built-in lessons"), "builtInLessons")) {
    auto* right = new QVBoxLayout;
    right->addWidget(m_notice);
    right->addWidget(m_lessons, 1);
    right->addLayout(makeBackAndNext());
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(makeSide());
    row->addLayout(right, 1);
    setFocusProxy(m_list);
    connect(m_list, &QListWidget::currentRowChanged, this, &LessonsPage::beginCurrent);
}

QWidget* LessonsPage::makeSide() {
    m_list->setObjectName("lessons");
    m_list->setAccessibleName(tr("Lessons"));
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setSpacing(5);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* explore = button(tr("Open the recording"), "explore");
    explore->setToolTip(tr("The answers and the figures of these lessons are from a real recording"));
    auto* save = button(tr("Save as a web page…"), "saveLesson");
    save->setToolTip(tr("The story as one file, which needs no network"));
    const auto withTold = [this](auto signal) {
        return [this, signal] {
            if (m_told)
                emit(this->*signal)(m_told);
        };
    };
    connect(explore, &QPushButton::clicked, this, withTold(&LessonsPage::exploreRequested));
    connect(save, &QPushButton::clicked, this, withTold(&LessonsPage::exportRequested));
    connect(m_toSample, &QPushButton::clicked, this, &LessonsPage::tellSample);
    m_toSample->hide();
    auto* side = new Card;
    side->setFixedWidth(16 * fontMetrics().height());
    side->column()->addWidget(heading(tr("Lessons")));
    side->column()->addWidget(m_list, 1);
    for (QPushButton* each : {m_toSample, explore, save})
        side->column()->addWidget(each);
    return side;
}

QLayout* LessonsPage::makeBackAndNext() {
    QPushButton* back = button(tr("Back"), "lessonBack");
    QPushButton* next = button(tr("Next"), "lessonNext", true);
    back->setShortcut(QKeySequence("Alt+Left"));
    connect(m_list, &QListWidget::currentRowChanged, this, [this, back, next](int row) {
        back->setEnabled(row > 0);
        const auto* following = static_cast<Lesson*>(m_lessons->widget(row + 1));
        next->setText(following == nullptr ? tr("Open the recording") : tr("Next: %1").arg(following->title()));
        // Setting the text clears the shortcut.
        next->setShortcut(QKeySequence("Alt+Right"));
    });
    connect(back, &QPushButton::clicked, this, [this] { m_list->setCurrentRow(m_list->currentRow() - 1); });
    connect(next, &QPushButton::clicked, this, [this] {
        if (m_list->currentRow() + 1 < m_list->count())
            m_list->setCurrentRow(m_list->currentRow() + 1);
        else if (m_told)
            emit exploreRequested(m_told);
    });
    auto* row = new QHBoxLayout;
    row->addWidget(back);
    row->addStretch();
    row->addWidget(next);
    return row;
}

void LessonsPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    if (!m_told && !m_reader.busy())
        tellSample();
}

void LessonsPage::tellSample() {
    m_reader.request(
        loadSampleResults, [this](const ResultsPtr& sample) { setLessons(sample, true); },
        [this](const QString& error) { m_notice->tell(error, Tone::Differs); });
}

void LessonsPage::tell(const ResultsPtr& results) {
    m_reader.cancel();
    setLessons(results, false);
}

void LessonsPage::setLessons(const ResultsPtr& results, bool isSample) {
    m_list->clear();
    while (m_lessons->count() > 0)
        delete m_lessons->widget(0);
    m_told = results;
    for (const Chapter& chapter : storyOf(results->recording, results->findings, results->text)) {
        add(makeStoryLesson(chapter));
        if (isSample && chapter.topic == Chapter::Topic::TwoAnswers)
            add(makeTokenLesson());
        if (isSample && chapter.topic == Chapter::Topic::Word)
            add(makeTieLesson());
    }
    if (isSample) {
        add(makeBatchLesson());
        add(makeBugLesson());
    }
    m_toSample->setHidden(isSample);
    m_begun.assign(m_lessons->count(), false);
    m_list->setCurrentRow(0);
}

void LessonsPage::add(Lesson* lesson) {
    m_lessons->addWidget(lesson);
    m_list->addItem(QString("%1  %2").arg(m_lessons->count()).arg(lesson->title()));
}

void LessonsPage::beginCurrent() {
    const int row = m_list->currentRow();
    if (row < 0 || row >= std::ssize(m_begun))
        return;
    m_lessons->setCurrentIndex(row);
    if (m_begun[row])
        return;
    m_begun[row] = true;
    static_cast<Lesson*>(m_lessons->currentWidget())->begin(m_told);
}

} // namespace neartie::ui
