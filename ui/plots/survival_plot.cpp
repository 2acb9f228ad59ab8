#include "plots/survival_plot.h"

#include "base/text.h"
#include "kit/strings.h"

#include <algorithm>

namespace neartie::ui {

SurvivalPlot::SurvivalPlot(Selection& selection) : Plot(selection) {
    setObjectName("survival");
    setAccessibleName(tr("Where answers first fork"));
    connect(&selection, &Selection::resultsChanged, this, &SurvivalPlot::count);
    connect(&selection, &Selection::pairChanged, this, &SurvivalPlot::ringCurrent);
}

void SurvivalPlot::count() {
    const Results& results = *selection().results();
    m_characters =
        std::ranges::any_of(results.findings.arms, [](const ArmFindings& arm) { return arm.evidence == Grade::Text; });
    m_arms.clear();
    for (const ArmId arm : results.recording.study.armIds())
        m_arms.push_back(survivalOf(results.recording, results.findings, arm, m_characters));
    rebuild();
}

QString SurvivalPlot::caption() const {
    return tr(
        "Where answers first fork: the share of each arm's whole answers, to every prompt, that still follow their baseline.");
}

Chart SurvivalPlot::chart() const {
    Chart made{.xTitle = m_characters ? tr("character") : tr("position"),
               .yTitle = tr("not yet forked (%)"),
               .logarithmic = false,
               .note = tr("Each step is a fork\nfrom the baseline."),
               .whenEmpty = tr("No answer forks from its baseline. Logprobs may still differ: see Dispersion.")};
    if (std::ranges::all_of(m_arms, [](const Survival& arm) { return arm.steps.empty(); }))
        return made;
    for (const ArmId arm : IdRange<ArmId>(m_arms.size())) {
        const Survival& survival = m_arms[arm];
        if (survival.answers == 0)
            continue;
        Chart::Series series{selection().results()->armName(arm), Theme::of(this).arm(arm), armSymbol(arm)};
        series.stairs = {{0, 100}};
        for (const Survival::Step& step : survival.steps) {
            const QPointF at(static_cast<double>(step.position), 100 * *Share{step.left, survival.answers}.value());
            series.points.push_back({at.x(), at.y(), step.example});
            series.stairs.push_back(at);
        }
        series.stairs.emplace_back(std::max(static_cast<double>(survival.longest), series.stairs.back().x()),
                                   series.stairs.back().y());
        made.series.push_back(std::move(series));
    }
    return made;
}

const Survival::Step* SurvivalPlot::stepOf(AnswerId answer) const {
    const Results& results = *selection().results();
    const Comparison& against = results.findings.answers[answer].against;
    for (const Survival::Step& step : m_arms.at(results.armOf(answer)).steps)
        if (step.position == (m_characters ? against.firstChar : against.fork))
            return &step;
    return nullptr;
}

int SurvivalPlot::current() const {
    const Survival::Step* step = selection().empty() ? nullptr : stepOf(selection().id(1));
    return step == nullptr ? -1 : step->example;
}

QString SurvivalPlot::describe(int id) const {
    const AnswerId answer{id};
    const ArmId arm = selection().results()->armOf(answer);
    const Survival::Step& step = *stepOf(answer);
    return tr("%1: %2 first forked at %3. After it, %4 of %5 have not forked.")
        .arg(selection().results()->armName(arm), shown(counted(step.forked, "answer")), QString::number(step.position),
             shown(grouped(step.left)), shown(grouped(m_arms[arm].answers)));
}

} // namespace neartie::ui
