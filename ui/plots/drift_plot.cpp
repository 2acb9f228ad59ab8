#include "plots/drift_plot.h"

#include "kit/strings.h"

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
    return (selection().decisions() ? tr("Move and margin for each question. ")
                                    : tr("Drift and margin along the answer, up to any fork. ")) +
           selection().describe();
}

QString DriftPlot::rowName(int id) const {
    const auto place = selection().placeIn(0, id);
    const Payload& payload = selection().payload(0);
    return place ? shown(payload.bytes(payload.chosen(*place))) : QString();
}

Chart DriftPlot::chart() const {
    const Theme& theme = Theme::of(this);
    const Selection& chosen = selection();
    Chart made{.series = {{tr("margin of A"), theme.sideA, Symbol::Square, true},
                          {tr("margin of B"), theme.sideB, Symbol::Diamond, true},
                          {tr("size of the drift"), theme.arm(1), Symbol::Circle, true}},
               .xTitle = tr("position"),
               .yTitle = tr("nats"),
               .lane = tr("exactly 0"),
               .fork = chosen.fork(),
               .note = tr("Drift can change a token\nwhere the margin is\nno larger than it."),
               .whenEmpty = tr("These answers have no logprobs, so drift and margin are unknown.")};
    if (chosen.decisions()) {
        made.series.back().name = tr("move in probability");
        made.xTitle = tr("question");
        made.yTitle = tr("probability");
        made.fork.reset();
        made.note = tr("A move can change a choice\nwhere the margin is\nabout as small.");
        // Questions are independent, so no line joins them.
        for (Chart::Series& series : made.series)
            series.joined = false;
    }
    const qsizetype end = chosen.textOnly() ? 0 : chosen.lastCompared() + 1;
    for (int position = 0; position < end; ++position) {
        const std::array values{chosen.marginAt(0, position), chosen.marginAt(1, position), chosen.driftAt(position)};
        for (std::size_t index = 0; index < values.size(); ++index)
            if (const auto value = values.at(index))
                made.series[index].points.push_back(
                    {1.0 * position, *value == 0 ? std::nullopt : std::optional(std::abs(*value)), position});
    }
    return made;
}

QString DriftPlot::describe(int id) const {
    return (selection().decisions() ? tr("Question %1\nmove in probability %2\nmargins: A %3, B %4")
                                    : tr("Position %1\ndrift %2\nmargins: A %3, B %4"))
        .arg(QString::number(id), figureText(selection().driftAt(id)), figureText(selection().marginAt(0, id)),
             figureText(selection().marginAt(1, id)));
}

} // namespace neartie::ui
