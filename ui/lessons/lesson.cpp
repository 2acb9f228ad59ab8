#include "lessons/lesson.h"

#include "base/clock.h"
#include "search/run.h"

#include <QBoxLayout>
#include <QSlider>

namespace neartie::ui {

Lesson::Lesson(QString title, const QString& point, const QString& introduction)
    : Card(16), m_title(std::move(title)), m_controls(new QHBoxLayout), m_observation(new Label) {
    setAccessibleName(m_title);
    auto* name = new Label(m_title);
    name->setFont(scaledFont(font(), 1.45, true));
    m_observation->setObjectName("observation");
    m_observation->setFont(scaledFont(font(), 1.15, true));
    m_controls->setSpacing(10);
    column()->setSpacing(10);
    column()->addWidget(name);
    auto* lead = new Label(point, Tone::Accent);
    lead->setFont(scaledFont(font(), 1.15));
    column()->addWidget(lead);
    column()->addWidget(new Label(introduction));
    auto* row = new QHBoxLayout;
    row->addLayout(m_controls);
    row->addStretch();
    column()->addLayout(row);
    column()->addWidget(m_observation);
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
    slider->setFixedWidth(14 * fontMetrics().height());
    m_controls->addWidget(title);
    m_controls->addWidget(slider);
    m_controls->addWidget(reading);
    return {slider, reading};
}

void Lesson::observe(const QString& text, Tone tone) {
    m_observation->setText(text);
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
