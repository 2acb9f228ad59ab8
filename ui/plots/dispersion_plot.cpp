#include "plots/dispersion_plot.h"

#include "kit/strings.h"

#include <cmath>
#include <map>
#include <set>

namespace neartie::ui {
namespace {

struct WidthSample {
    ArmId arm{};
    int width = 0;
    AnswerId answer{};
};

/// The answers that have a solo answer to be set against. `repeat` gives width 1 its noise floor.
std::vector<WidthSample> widthSamples(const Results& results) {
    std::vector<WidthSample> samples;
    std::set<AnswerId> seen;
    for (const ArmId arm : results.recording.study.armIds())
        for (const Cell& cell : results.findings.arms[arm].cells)
            if (cell.probe == probe::Width || cell.probe == probe::Repeat)
                for (const AnswerId answer : cell.answers)
                    if ((results.findings.answers[answer].baseline || results.recording.answers[answer].failed()) &&
                        seen.insert(answer).second)
                        samples.push_back({arm, cell.width, answer});
    return samples;
}

} // namespace

DispersionPlot::DispersionPlot(Selection& selection) : Plot(selection) {
    setObjectName("dispersion");
    setAccessibleName(tr("Dispersion by width"));
    connect(&selection, &Selection::resultsChanged, this, &DispersionPlot::rebuild);
    connect(&selection, &Selection::pairChanged, this, &DispersionPlot::ringCurrent);
}

QString DispersionPlot::caption() const {
    return tr(
        "Dispersion by width: each point is one answer of repeat or width, against the solo answer of its start. A point is filled where the text changed.");
}

Chart DispersionPlot::chart() const {
    const Results& results = *selection().results();
    const std::vector<WidthSample> samples = widthSamples(results);
    std::map<int, double> columns;
    bool drifts = false;
    for (const WidthSample& sample : samples) {
        columns.try_emplace(sample.width);
        drifts = drifts || results.findings.answers[sample.answer].against.maxDrift;
    }
    Chart made{.xTitle = tr("width (requests released together)"),
               .yTitle = drifts ? selection().labels().largestDriftAxis : tr("first differing character"),
               .lane = drifts ? tr("exactly 0") : tr("none"),
               .logarithmic = drifts,
               .whenEmpty = tr("No whole answer has a solo answer to be set against.")};
    for (auto& [width, at] : columns) {
        at = static_cast<double>(made.categories.size());
        made.categories[at] = QString::number(width);
    }
    const int arms = static_cast<int>(results.findings.arms.size());
    for (const ArmId arm : results.recording.study.armIds())
        made.series.push_back({results.armName(arm), Theme::of(this).arm(arm), armSymbol(arm)});
    int failed = 0;
    int withoutLogprobs = 0;
    for (const auto& [arm, width, answer] : samples) {
        const Comparison& against = results.findings.answers[answer].against;
        const bool whole = results.recording.answers[answer].whole();
        // Steps of the golden ratio spread the points of a band evenly, and the same way every time.
        const double within =
            (static_cast<double>(arm) + 0.15 + 0.7 * std::fmod(static_cast<double>(answer) * 0.6180339887, 1)) / arms;
        if (against.differs() || (whole && (against.maxDrift || !drifts)))
            made.add(arm, columns[width] + 0.9 * (within - 0.5), answer, against);
        else if (whole || results.recording.answers[answer].failed())
            ++(whole ? withoutLogprobs : failed);
    }
    made.note = tr("A point is one answer,\nagainst the solo answer.\nFilled: the text changed.");
    if (failed > 0)
        made.note += tr("\nNot shown: %1 failed.").arg(failed);
    if (withoutLogprobs > 0)
        made.note += tr("\nNot shown: %1 the same,\nbut without logprobs.").arg(withoutLogprobs);
    return made;
}

QString DispersionPlot::describe(int id) const {
    const Results& results = *selection().results();
    const AnswerId answer{id};
    const AnswerId baseline = results.findings.answers[answer].baseline.value_or(answer);
    return results.describe(answer) + "\n" + results.describePair(baseline, answer);
}

} // namespace neartie::ui
