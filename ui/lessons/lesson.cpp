#include "lessons/lesson.h"

#include "base/clock.h"
#include "kit/strings.h"
#include "search/run.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QSlider>

namespace neartie::ui {

Lesson::Lesson(QString title, const QString& introduction, const Guess& guess, const QString& explanation,
               QWidget* shownFirst)
    : Card(16), m_title(std::move(title)), m_controls(new QHBoxLayout), m_observation(new Label) {
    setAccessibleName(m_title);
    const auto paragraph = [this](const QString& text) {
        auto* label = new Label(text);
        label->setFont(scaledFont(font(), 1.12));
        return label;
    };
    auto* name = new Label(m_title);
    name->setFont(scaledFont(font(), 1.5, true));
    m_observation->setObjectName("observation");
    m_observation->setFont(scaledFont(font(), 1.12, true));
    m_observation->hide();
    m_controls->setSpacing(10);

    auto* revealed = new QWidget;
    revealed->setObjectName("lessonResult");
    revealed->hide();
    m_result = new QVBoxLayout(revealed);
    m_result->setContentsMargins(0, 0, 0, 0);
    m_result->setSpacing(10);
    m_result->addWidget(paragraph(explanation));
    auto* row = new QHBoxLayout;
    row->addLayout(m_controls);
    row->addStretch();
    m_result->addLayout(row);
    m_result->addWidget(m_observation);

    auto* content = new QWidget;
    auto* parts = new QVBoxLayout(content);
    parts->setContentsMargins(0, 0, 4, 0);
    parts->setSpacing(10);
    parts->addWidget(name);
    parts->addWidget(paragraph(introduction));
    if (shownFirst != nullptr)
        parts->addWidget(shownFirst);
    parts->addLayout(makeGuess(guess, revealed));
    parts->addWidget(revealed, 100);
    parts->addStretch(1);
    column()->addWidget(scrolled(content));
}

QLayout* Lesson::makeGuess(const Guess& guess, QWidget* revealed) {
    auto* question = new Label(tr("Guess first: %1").arg(shown(guess.question)), Tone::Accent);
    question->setFont(scaledFont(font(), 1.12, true));
    auto* reply = new Label;
    reply->setObjectName("guessReply");
    reply->setFont(question->font());
    reply->hide();
    auto* options = new QWidget;
    auto* row = new QHBoxLayout(options);
    row->setContentsMargins(0, 0, 0, 0);
    for (std::size_t index = 0; index < guess.options.size(); ++index) {
        QPushButton* option = button(shown(guess.options[index]), "guess");
        // Long options may be squeezed, so that the page never needs more width than it has.
        option->setMinimumWidth(4 * fontMetrics().height());
        option->setToolTip(option->text());
        row->addWidget(option);
        connect(option, &QPushButton::clicked, this, [=, this] {
            reply->say(tr("You said: %1. %2").arg(option->text(), shown(replyTo(guess, index))));
            reply->setTone(index == guess.right ? Tone::Agrees : Tone::Doubt);
            revealed->show();
            setFocus();
            options->hide();
        });
    }
    row->addStretch();
    auto* column = new QVBoxLayout;
    for (QWidget* part : QList<QWidget*>{question, options, reply})
        column->addWidget(part);
    return column;
}

std::pair<QSlider*, Label*> Lesson::addSlider(const QString& text, const char* name, int least, int most, int value) {
    auto* title = new Label(text);
    auto* slider = new QSlider(Qt::Horizontal);
    auto* reading = new Label;
    for (Label* label : {title, reading})
        label->setWordWrap(false);
    reading->setFont(scaledFont(font(), 1, true));
    reading->setMinimumWidth(5 * fontMetrics().height());
    slider->setObjectName(name);
    slider->setAccessibleName(text);
    slider->setRange(least, most);
    slider->setPageStep(std::max(1, (most - least) / 8));
    slider->setValue(value);
    slider->setFixedWidth(11 * fontMetrics().height());
    m_controls->addWidget(title);
    m_controls->addWidget(slider);
    m_controls->addWidget(reading);
    return {slider, reading};
}

void Lesson::observe(const QString& text, Tone tone) {
    m_observation->say(text);
    m_observation->setTone(tone);
}

ResultsPtr measureBriefly(const Study& study, const std::stop_token& stop) {
    const TemporaryFolder folder;
    Run run(study, {.out = folder / "lesson"});
    RunObserver nobody;
    run.execute(nobody, stop);
    throwIfStopped(stop);
    auto results = std::make_shared<const Results>(resultsOf(run.snapshot(), stop));
    if (!results->findings.complete)
        throw Error(results->text.howOften);
    return results;
}

} // namespace neartie::ui
