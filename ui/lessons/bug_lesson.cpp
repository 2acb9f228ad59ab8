#include "lessons/lesson.h"

#include "kit/strings.h"
#include "kit/worker.h"
#include "lessons/lessons.h"
#include "views/inspector.h"
#include "views/pair_view.h"
#include "wording/pair_text.h"

#include <QBoxLayout>
#include <QRadioButton>

namespace neartie::ui {
namespace {

class BugLesson : public Lesson {
public:
    BugLesson()
        : Lesson(
              tr("Rounding, or a bug?"),
              tr("Not every difference is rounding, and not every difference shows in the text."),
              {"Which of these suggests a bug?",
               {"Equal text, with other numbers", "A sure token is replaced", "A swap at a near-tie"},
               1},
              tr("Here are three pairs of answers, each to one request. Choose one, and click a token to see its rivals. No size of drift proves a bug.")) {
        m_equalText = addCase(tr("Equal text"), "equalText", [this] {
            if (const std::optional<Pair> pair = sameTextOtherBits(m_sample->findings))
                present(m_sample, *pair, tr("Comparing text passes this pair from llama-server."), Tone::Doubt);
        });
        addCase(tr("Rounding"), "rounding", [this] {
            present(m_sample, pairToShow(m_sample->recording, m_sample->findings).value_or(Pair()),
                    tr("On llama-server, two tokens were nearly tied, and drift swapped them."), Tone::Doubt);
        });
        addCase(tr("A real bug"), "realBug", [this] { measureBug(); });
        auto* pair = new PairView(m_selection);
        pair->setMinimumHeight(15 * fontMetrics().height());
        auto* views = new QHBoxLayout;
        views->addWidget(pair, 68);
        views->addWidget(new Inspector(m_selection), 32);
        result()->addLayout(views, 1);
        setFocusProxy(m_equalText);
    }

    // The views refer to the selection, so they must be destroyed first.
    ~BugLesson() override { qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly)); }

    void begin(const ResultsPtr& sample) override {
        m_sample = sample;
        m_equalText->setChecked(true);
    }

private:
    QRadioButton* addCase(const QString& text, const char* name, const std::function<void()>& choose) {
        auto* choice = new QRadioButton(text);
        choice->setObjectName(name);
        controls()->addWidget(choice);
        connect(choice, &QRadioButton::toggled, this, [this, choose](bool chosen) {
            if (chosen && m_sample) {
                m_worker.cancel();
                choose();
            }
        });
        return choice;
    }

    void measureBug() {
        observe(tr("Asking the lab, with its stale-slot bug switched on…"), Tone::Muted);
        m_worker.request(
            [](const std::stop_token& stop) { return measureBriefly(labBugStudy(), stop); },
            [this](const ResultsPtr& results) {
                present(results, results->findings.clearestPair.value_or(Pair()),
                        tr("In Neartie's small test server, a planted bug lets the previous request affect this one."),
                        Tone::Differs);
            },
            [this](const QString& error) { observe(error, Tone::Differs); });
    }

    void present(const ResultsPtr& results, const Pair& pair, const QString& setting, Tone tone) {
        m_selection.setResults(results);
        m_selection.selectPair(pair.a, pair.b);
        const PairFindings& found = m_selection.pair();
        observe(setting + " " + shown(found.fork ? describe(*found.fork, found.kind) : describe(found)), tone);
    }

    ResultsPtr m_sample;
    QRadioButton* m_equalText = nullptr;
    Selection m_selection;
    Worker m_worker;
};

} // namespace

Lesson* makeBugLesson() {
    return new BugLesson;
}

} // namespace neartie::ui
