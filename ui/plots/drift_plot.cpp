#include "plots/drift_plot.h"

#include "kit/strings.h"
#include "wording/terms.h"

#include <array>
#include <cmath>

namespace neartie::ui {

DriftPlot::DriftPlot(Selection& selection) : Plot(selection) {
    setObjectName("drift");
    setAccessibleName(tr("Drift and margin along the answer"));
    connect(&selection, &Selection::pairChanged, this, &DriftPlot::rebuild);
    connect(&selection, &Selection::positionChanged, this, &DriftPlot::ringCurrent);
}

QString DriftPlot::caption() const {
    return selection().labels().driftPlotCaption + " " + selection().describe();
}

QString DriftPlot::rowName(int id) const {
    const auto place = selection().placeIn(0, id);
    const Payload& payload = selection().payload(0);
    return place ? shown(payload.bytes(payload.chosen(*place))) : QString();
}

Chart DriftPlot::chart() const {
    const Theme& theme = Theme::of(this);
    const Selection& chosen = selection();
    const Labels& labels = chosen.labels();
    Chart made{.series = {{tr("margin of A"), theme.sideA, Symbol::Square, labels.sequential},
                          {tr("margin of B"), theme.sideB, Symbol::Diamond, labels.sequential},
                          {labels.driftSeries, theme.arm(1), Symbol::Circle, labels.sequential}},
               .xTitle = shown(traitsOf(chosen.kind()).position),
               .yTitle = labels.unit,
               .lane = tr("exactly 0"),
               .fork = labels.sequential ? chosen.fork() : std::nullopt,
               .note = labels.driftPlotNote,
               .whenEmpty = tr("These answers have no logprobs, so drift and margin are unknown.")};
    const qsizetype end = chosen.textOnly() ? 0 : chosen.lastCompared() + 1;
    for (int position = 0; position < end; ++position) {
        const std::array values{chosen.marginAt(0, position), chosen.marginAt(1, position), chosen.driftAt(position)};
        for (std::size_t index = 0; index < values.size(); ++index)
            if (const auto value = values.at(index))
                made.series[index].points.push_back(
                    {1.0 * position, *value == 0 ? std::nullopt : std::optional(std::abs(*value)), position});
    }
    // Vectors have no margins.
    if (traitsOf(chosen.kind()).hasInputs)
        made.series.erase(made.series.begin(), made.series.begin() + 2);
    return made;
}

QString DriftPlot::describe(int id) const {
    const Labels& labels = selection().labels();
    return tr("%1 %2\n%3 %4\nmargins: A %5, B %6")
        .arg(labels.positionTitle, QString::number(id), labels.drift, figureText(selection().driftAt(id)),
             figureText(selection().marginAt(0, id)), figureText(selection().marginAt(1, id)));
}

} // namespace neartie::ui
