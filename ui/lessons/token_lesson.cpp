#include "lessons/lesson.h"

#include "kit/strings.h"
#include "lessons/column_chart.h"

#include <QBoxLayout>
#include <QSlider>

#include <cmath>

namespace neartie::ui {
namespace {

class TokenLesson : public Lesson {
public:
    TokenLesson()
        : Lesson(
              tr("How a word is chosen"),
              tr("A model writes one token at a time: a word, or a piece of one. At each step it gives every token a chance. With "
                 "randomness switched off, it always takes the likeliest."),
              {"How sure is the model of the tokens that it writes?",
               {"Always very sure", "Sometimes it is nearly a toss-up"},
               1},
              tr("This is a real answer. Move the slider to watch it being written, and look for a step at which two bars are nearly level.")) {
        std::tie(m_position, m_reading) = addSlider(tr("Token"), "tokenSlider", 0, 0, 0);
        m_written->setFont(fixedFont(1.1));
        m_written->setMinimumHeight(3 * m_written->fontMetrics().height());
        result()->addWidget(m_written);
        result()->addWidget(m_chart, 1);
        connect(m_position, &QSlider::valueChanged, this, [this] { present(); });
        setFocusProxy(m_position);
    }

    void begin(const ResultsPtr& sample) override {
        m_answer = sample->recording.answers[pairToShow(sample->recording, sample->findings).value().a].payload;
        m_position->setMaximum(static_cast<int>(m_answer->size()) - 1);
        present();
    }

private:
    void present() {
        const auto position = static_cast<std::size_t>(m_position->value());
        std::string written;
        for (std::size_t before = 0; before < position; ++before)
            written += m_answer->bytes(m_answer->chosen(before));
        m_written->setText(tr("So far: %1▁").arg(shownLines(written).simplified()));
        m_reading->setText(QString::number(position));
        const auto percent = [](const Entry& entry) {
            return QString::number(100 * std::exp(entry.logprob.value()), 'f', 1) + "%";
        };
        std::vector<ColumnChart::Column> columns;
        for (const Entry& entry : m_answer->top(position))
            columns.push_back(
                {tokenLabel(m_answer->bytes(entry)), percent(entry), std::exp(entry.logprob.value()), columns.empty()});
        m_chart->setColumns(columns);
        const bool close = m_answer->margin(position) < 0.2;
        observe((close ? tr("“%1” wins with %2, but only just: “%3” has %4.")
                       : tr("“%1” wins with %2. The runner-up, “%3”, has %4."))
                    .arg(columns.at(0).name, percent(m_answer->top(position)[0]), columns.at(1).name,
                         percent(m_answer->top(position)[1])),
                close ? Tone::Doubt : Tone::Plain);
    }

    PayloadPtr m_answer;
    QSlider* m_position = nullptr;
    Label* m_reading = nullptr;
    Label* m_written = new Label;
    ColumnChart* m_chart = new ColumnChart(tr("The five likeliest next tokens"));
};

} // namespace

Lesson* makeTokenLesson() {
    return new TokenLesson;
}

} // namespace neartie::ui
