#include "plots/quality_plots.h"

#include "kit/strings.h"

#include <algorithm>
#include <cmath>

namespace neartie::ui {
namespace {

std::optional<double> unlessZero(double value) {
    return value > 0 ? std::optional(value) : std::nullopt;
}

} // namespace

QualityPlot::QualityPlot(Selection& selection) : Plot(selection) {
    setObjectName("qualityPlot");
    setAccessibleName(tr("Each arm's distance from the control"));
    connect(&selection, &Selection::resultsChanged, this, &QualityPlot::collect);
    connect(&selection, &Selection::pairChanged, this, &QualityPlot::ringCurrent);
}

QString QualityPlot::caption() const {
    return tr(
        "How far each arm's distributions lie from the control's: a point is one prompt's mean KL, as a lower bound. The band spans the control's distances from itself.");
}

void QualityPlot::collect() {
    const Results& results = *selection().results();
    m_columns.clear();
    m_dots.clear();
    for (const ArmComparison& comparison : results.findings.comparisons) {
        if (!comparison.quality || !comparison.quality->shift)
            continue;
        const Quality& quality = *comparison.quality;
        const bool isFirst = m_columns.empty();
        if (isFirst && quality.controlAcrossStarts)
            m_columns.push_back({tr("control, across starts"), std::nullopt, &*quality.controlAcrossStarts});
        if (isFirst && quality.controlUnderLoad)
            m_columns.push_back({tr("control, under load"), std::nullopt, &*quality.controlUnderLoad});
        m_columns.push_back({results.armName(comparison.arm), comparison.arm, &*comparison.quality->shift});
    }
    for (std::size_t column = 0; column < m_columns.size(); ++column)
        for (const PromptShift& prompt : m_columns[column].shift->prompts)
            m_dots.push_back({column, prompt});
    rebuild();
}

Chart QualityPlot::chart() const {
    const Theme& theme = Theme::of(this);
    Chart made{.series = {{tr("control to itself"), theme.arm(0), Symbol::Circle},
                          {tr("arm to control"), theme.arm(1), Symbol::Square}},
               .yTitle = tr("mean KL, nats"),
               .lane = tr("exactly 0"),
               .note = tr("A point: one prompt. Click it\nfor its worst position."),
               .whenEmpty = tr("No arm has logprobs that can be set against the control's.")};
    std::vector<double> floor;
    for (int id = 0; id < std::ssize(m_dots); ++id) {
        const auto& [column, prompt] = m_dots[id];
        const bool ofArm = m_columns[column].arm.has_value();
        // The golden ratio spreads the points of a column evenly.
        const double x = static_cast<double>(column) + 0.4 * (std::fmod(id * 0.6180339887, 1) - 0.5);
        made.series[ofArm ? 1 : 0].points.push_back({x, unlessZero(prompt.meanKl), id});
        if (!ofArm && prompt.meanKl > 0)
            floor.push_back(prompt.meanKl);
    }
    for (double x = 0; const Column& column : m_columns) {
        made.categories[x] = tr("%1\nKL %2").arg(column.name, figureText(column.shift->kl.value));
        if (!floor.empty())
            made.bands.push_back({x, std::ranges::min(floor), std::ranges::max(floor)});
        x += 1;
    }
    return made;
}

QString QualityPlot::rowName(int id) const {
    const Dot& dot = m_dots.at(id);
    return tr("%1, prompt %2")
        .arg(m_columns[dot.column].name)
        .arg(selection().results()->recording.answers[dot.prompt.worst.b].prompt);
}

QString QualityPlot::describe(int id) const {
    const PromptShift& prompt = m_dots.at(id).prompt;
    return tr("%1\nMean KL %2, and most at position %3.")
        .arg(rowName(id), figureText(prompt.meanKl), QString::number(prompt.worst.position));
}

void QualityPlot::choose(int id) {
    const Pair worst = m_dots.at(id).prompt.worst;
    selection().selectPair(worst.a, worst.b);
    selection().setPosition(static_cast<qsizetype>(worst.position));
}

int QualityPlot::current() const {
    const auto shown = std::ranges::find_if(m_dots, [this](const Dot& dot) {
        return !selection().empty() && dot.prompt.worst.a == selection().id(0) &&
               dot.prompt.worst.b == selection().id(1);
    });
    return shown == m_dots.end() ? -1 : static_cast<int>(shown - m_dots.begin());
}

MismatchPlot::MismatchPlot(Selection& selection) : Plot(selection) {
    setObjectName("mismatchPlot");
    setAccessibleName(tr("The mismatch by position"));
    connect(&selection, &Selection::resultsChanged, this, &MismatchPlot::rebuild);
    connect(&selection, &Selection::positionChanged, this, &MismatchPlot::ringCurrent);
}

QString MismatchPlot::caption() const {
    return tr(
        "How far the logprobs of the same tokens lie apart when they are scored again, by position, over all sequences.");
}

std::vector<std::pair<QString, const LogprobMismatch*>> MismatchPlot::mismatchesOf(const Results& results) {
    std::vector<std::pair<QString, const LogprobMismatch*>> found;
    if (const std::optional<LogprobMismatch>& saved = results.findings.mismatch)
        found.emplace_back(tr("all sequences"), &*saved);
    for (const ArmFindings& arm : results.findings.arms)
        if (const LogprobMismatch* own = arm.prefill())
            found.emplace_back(shown(arm.name), own);
    return found;
}

Chart MismatchPlot::chart() const {
    const Theme& theme = Theme::of(this);
    Chart made{.xTitle = tr("position"),
               .yTitle = tr("difference in logprob"),
               .lane = tr("exactly 0"),
               .note = tr("Filled: the mean.\nOpen: the largest."),
               .whenEmpty = tr("No token was scored twice.")};
    for (const auto& [name, mismatch] : mismatchesOf(*selection().results())) {
        const int index = static_cast<int>(made.series.size());
        Chart::Series& series = made.series.emplace_back(Chart::Series{name, theme.arm(index), armSymbol(index)});
        for (int position = 0; position < std::ssize(mismatch->byPosition); ++position) {
            const LogprobMismatch::Sums& sums = mismatch->byPosition[position];
            if (sums.tokens > 0)
                series.points.push_back({static_cast<double>(position), unlessZero(sums.mean()), position});
            if (sums.largest > sums.mean())
                series.points.push_back({static_cast<double>(position), sums.largest, position, false});
        }
    }
    return made;
}

QString MismatchPlot::describe(int id) const {
    QStringList lines{rowName(id)};
    for (const auto& [name, mismatch] : mismatchesOf(*selection().results()))
        if (id < std::ssize(mismatch->byPosition)) {
            const LogprobMismatch::Sums& sums = mismatch->byPosition[id];
            lines << tr("%1: %2 of %3 differ; mean %4, largest %5")
                         .arg(name, QString::number(sums.differing), QString::number(sums.tokens),
                              figureText(sums.mean()), figureText(sums.largest));
        }
    return lines.join('\n');
}

} // namespace neartie::ui
