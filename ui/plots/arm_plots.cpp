#include "plots/arm_plots.h"

#include "kit/strings.h"

#include <algorithm>
#include <cmath>

namespace neartie::ui {

namespace {

// Each step of a sweep has two points: an even id against the value before, and an odd id within the value.
const SweepStep& stepOfPoint(const Findings& findings, int id) {
    return findings.sweep.at(id / 2);
}

std::optional<Pair> pairOfPoint(const Findings& findings, int id) {
    const SweepStep& step = stepOfPoint(findings, id);
    return id % 2 == 1 ? step.pairWithin : step.against ? step.clearestPair : std::nullopt;
}

} // namespace

SweepPlot::SweepPlot(Selection& selection) : Plot(selection) {
    setObjectName("sweepPlot");
    setAccessibleName(tr("The sweep"));
    connect(&selection, &Selection::resultsChanged, this, &SweepPlot::rebuild);
    connect(&selection, &Selection::pairChanged, this, &SweepPlot::ringCurrent);
}

QString SweepPlot::caption() const {
    return shown(selection().results()->text.sweep) +
           tr(" A point is the largest drift within one value, or the clearest pair against the value before. It is filled where the text changed.");
}

Chart SweepPlot::chart() const {
    const Results& results = *selection().results();
    const std::vector<SweepStep>& steps = results.findings.sweep;
    const auto& sweep = results.recording.study.sweep;
    const bool drifts =
        std::ranges::any_of(steps, [](const SweepStep& step) { return step.comparison.maxDrift || step.driftWithin; });
    const Theme& theme = Theme::of(this);
    Chart made{.series = {{sweep && sweep->name == "prompt_tokens" ? tr("vs the control") : tr("vs the value before"),
                           theme.arm(0), Symbol::Circle},
                          {tr("within the value"), theme.arm(1), Symbol::Square}},
               .xTitle = sweep ? shown(sweep->name) : QString(),
               .yTitle = drifts ? selection().labels().largestDriftAxis : tr("first differing character"),
               .lane = drifts ? tr("exactly 0") : tr("none"),
               .logarithmic = drifts,
               .note = tr("Filled: the text changed.\nNo point: not comparable."),
               .whenEmpty = tr("No value of the sweep has answers that can be compared. The Arms tab says why.")};
    for (int id = 0; sweep && id < std::ssize(steps); ++id) {
        const SweepStep& step = steps[id];
        const auto x = static_cast<double>(std::ranges::find(sweep->values, step.value) - sweep->values.begin());
        made.categories[x] = shown(step.value);
        if (step.against && step.clearestPair && (step.comparison.differs() || step.comparison.maxDrift || !drifts))
            made.add(0, x, 2 * id, step.comparison);
        if (const std::optional<Pair>& pair = step.pairWithin)
            made.add(1, x, 2 * id + 1, analysePair(results.recording, results.findings, pair->a, pair->b).comparison);
        else if (step.repeats == Verdict::NoDifferenceSeen)
            made.add(1, x, 2 * id + 1, Comparison());
    }
    return made;
}

QString SweepPlot::describe(int id) const {
    const Results& results = *selection().results();
    const SweepStep& step = stepOfPoint(results.findings, id);
    QString text =
        tr("%1, at %2\nWithin it: %3").arg(results.armName(step.arm), shown(step.value), lookOf(step.repeats).words);
    if (step.against)
        text += tr("\nAgainst %1: %2").arg(results.armName(*step.against), lookOf(step.verdict).words);
    if (const std::optional<Pair> pair = pairOfPoint(results.findings, id))
        text += "\n" + results.describePair(pair->a, pair->b);
    return text;
}

void SweepPlot::choose(int id) {
    const Findings& findings = selection().results()->findings;
    const std::optional<Pair> own = pairOfPoint(findings, id);
    if (const auto pair = own ? own : findings.arms.at(stepOfPoint(findings, id).arm).clearestPair)
        selection().selectPair(pair->a, pair->b);
}

int SweepPlot::current() const {
    for (int id = 0; !selection().empty() && id < 2 * std::ssize(selection().results()->findings.sweep); ++id)
        if (const auto pair = pairOfPoint(selection().results()->findings, id);
            pair && pair->a == selection().id(0) && pair->b == selection().id(1))
            return id;
    return -1;
}

NoisePlot::NoisePlot(Selection& selection) : Plot(selection) {
    setObjectName("noisePlot");
    setAccessibleName(tr("Each arm against the control's noise"));
    connect(&selection, &Selection::resultsChanged, this, &NoisePlot::collect);
    connect(&selection, &Selection::pairChanged, this, [this] {
        m_chosen = -1;
        ringCurrent();
    });
}

QString NoisePlot::caption() const {
    return tr(
        "Each arm against the control's noise: a point is the distance between two starts, and the band spans the distances between the control's own.");
}

void NoisePlot::collect() {
    m_distances.clear();
    int column = 0;
    for (const ArmComparison& comparison : selection().results()->findings.comparisons) {
        if (!comparison.effect || comparison.effect->across.empty())
            continue;
        const auto add = [&](Kind kind, const std::vector<double>& values) {
            for (const double value : values)
                m_distances.push_back({&comparison, kind, column, value});
        };
        add(Kind::WithinControl, comparison.effect->withinControl);
        add(Kind::WithinArm, comparison.effect->withinArm);
        add(Kind::Across, comparison.effect->across);
        ++column;
    }
    rebuild();
}

Chart NoisePlot::chart() const {
    const Theme& theme = Theme::of(this);
    Chart made{.series = {{tr("within the control"), theme.arm(0), Symbol::Circle},
                          {tr("within the arm"), theme.arm(1), Symbol::Square},
                          {tr("arm to control"), theme.arm(3), Symbol::Diamond}},
               .yTitle = tr("distance"),
               .lane = tr("exactly 0"),
               .note = tr("A point: between two starts.\nBand: the control's noise."),
               .whenEmpty = tr("No arm was set against a noisy control.")};
    for (int id = 0; id < std::ssize(m_distances); ++id) {
        const Distance& distance = m_distances[id];
        const ArmComparison& comparison = *distance.comparison;
        const std::vector<double>& noise = comparison.effect->withinControl;
        const double column = distance.column;
        // Each comparison has its own measure, and so its own band.
        const QString name =
            tr("%1 (%2)\np = %3, %4")
                .arg(selection().results()->armName(comparison.arm), shown(nameOf(comparison.effect->measure)),
                     figureText(comparison.p), lookOf(comparison.verdict).words);
        if (made.categories.try_emplace(column, name).second && !noise.empty())
            made.bands.push_back({column, std::ranges::min(noise), std::ranges::max(noise)});
        const int kind = static_cast<int>(distance.kind);
        made.series[kind].points.push_back({column + 0.3 * (kind - 1) + 0.18 * (std::fmod(id * 0.6180339887, 1) - 0.5),
                                            distance.value > 0 ? std::optional(distance.value) : std::nullopt, id});
    }
    return made;
}

QString NoisePlot::rowName(int id) const {
    const Distance& distance = m_distances.at(id);
    const QString arm = selection().results()->armName(distance.comparison->arm);
    const QString control = selection().results()->armName(distance.comparison->control);
    return distance.kind == Kind::Across ? tr("A start of %1 and one of %2").arg(arm, control)
                                         : tr("Two starts of %1").arg(distance.kind == Kind::WithinArm ? arm : control);
}

QString NoisePlot::describe(int id) const {
    const Distance& distance = m_distances.at(id);
    return tr("%1 lie %2 apart, in %3.\n%4")
        .arg(rowName(id), figureText(distance.value), shown(nameOf(distance.comparison->effect->measure)),
             shown(selection().results()->text.comparisons.at(distance.comparison->arm).summary));
}

void NoisePlot::choose(int id) {
    const Distance& distance = m_distances.at(id);
    const ArmComparison& comparison = *distance.comparison;
    std::optional<Pair> pair = comparison.clearestPair;
    if (distance.kind != Kind::Across) {
        const ArmFindings& arm = selection().results()->findings.arms.at(
            distance.kind == Kind::WithinArm ? comparison.arm : comparison.control);
        const ProbeFindings* restart = arm.probe(probe::Restart);
        pair = restart != nullptr && restart->clearestPair ? restart->clearestPair : arm.clearestPair;
    }
    if (pair)
        selection().selectPair(pair->a, pair->b);
    m_chosen = id;
    ringCurrent();
}

} // namespace neartie::ui
