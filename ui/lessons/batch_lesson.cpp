#include "lessons/lesson.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/worker.h"
#include "lessons/answer_lines.h"
#include "lessons/lessons.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QSlider>

#include <algorithm>

namespace neartie::ui {
namespace {

class BatchLesson : public Lesson {
public:
    BatchLesson()
        : Lesson(
              tr("Try it on a small server"),
              tr("Each change here starts the lab, the small real server in Neartie, and asks it once alone and then in identical copies."),
              {"Will eight copies that are sent together match the answer alone?",
               {"Yes, they are identical", "Not all of them"},
               1},
              tr("Answers with one letter are the same to the bit. Change the number of copies, and then switch the cure on. "
                 "These are the results of the lab, and another engine may behave otherwise.")) {
        std::tie(m_width, m_reading) = addSlider(tr("Copies"), "copies", 1, 12, 8);
        m_invariant->setObjectName("invariant");
        controls()->addWidget(m_invariant);
        result()->addWidget(m_lines, 1);
        connect(m_width, &QSlider::valueChanged, this, [this] { measure(); });
        connect(m_invariant, &QCheckBox::toggled, this, [this] { measure(); });
        setFocusProxy(m_width);
    }

    void begin(const ResultsPtr& /*sample*/) override { measure(); }

private:
    void measure() {
        m_reading->setText(QString::number(m_width->value()));
        observe(tr("Asking the lab…"), Tone::Muted);
        m_worker.request([study = labWidthStudy(m_width->value(), m_invariant->isChecked())](
                             const std::stop_token& stop) { return measureBriefly(study, stop); },
                         [this](const ResultsPtr& results) { present(*results); },
                         [this](const QString& error) { observe(error, Tone::Differs); });
    }

    void present(const Results& results) {
        const Recording& recording = results.recording;
        const auto lineOf = [&](const QString& name, AnswerId id) {
            const AnswerFindings& found = results.findings.answers[id];
            return AnswerLines::Line{name, recording.answers[id].payload, found.state, found.against.fork};
        };
        const auto staggered = std::ranges::find(recording.rounds, step::Staggered, &Round::step);
        AnswerIds ids =
            (staggered != recording.rounds.end() ? *staggered
                                                 : *std::ranges::find(recording.rounds, step::Between, &Round::step))
                .answers;
        std::ranges::sort(ids, {}, [&](AnswerId id) { return recording.answers[id].copy; });
        std::vector lines{lineOf(tr("alone"), results.findings.answers[ids.front()].baseline.value_or(AnswerId{0}))};
        int otherBits = 0;
        int otherText = 0;
        for (const AnswerId id : ids) {
            lines.push_back(lineOf(tr("copy %1").arg(lines.size()), id));
            otherBits += results.findings.answers[id].against.differs() ? 1 : 0;
            otherText += results.findings.answers[id].against.firstChar ? 1 : 0;
        }
        m_lines->setLines(std::move(lines));
        if (otherBits > 0)
            observe(tr("%1 of %2 copies have different bits from the answer alone, and %3 a different text.")
                        .arg(otherBits)
                        .arg(ids.size())
                        .arg(otherText),
                    Tone::Differs);
        else
            observe(ids.size() == 1 ? tr("Alone, it repeats. Now add copies.")
                                    : tr("All %1 copies match the answer alone, to the bit.").arg(ids.size()),
                    Tone::Agrees);
    }

    QSlider* m_width = nullptr;
    Label* m_reading = nullptr;
    QCheckBox* m_invariant = new QCheckBox(tr("Batch-invariant kernels"));
    AnswerLines* m_lines = new AnswerLines;
    Worker m_worker;
};

} // namespace

Lesson* makeBatchLesson() {
    return new BatchLesson;
}

} // namespace neartie::ui
