#include "models/labels.h"

#include <QObject>

#include <array>

namespace neartie::ui {
namespace {

Labels tokenLabels() {
    return {.positionTitle = QObject::tr("Position"),
            .unit = QObject::tr("nats"),
            .driftTitle = QObject::tr("Drift"),
            .drift = QObject::tr("drift"),
            .contextColumn = QObject::tr("After"),
            .driftColumn = QObject::tr("Drift here"),
            .largestDriftAxis = QObject::tr("largest drift (nats)"),
            .driftSeries = QObject::tr("size of the drift"),
            .driftPlotTip = QObject::tr("Drift and margin along the answer"),
            .driftPlotCaption = QObject::tr("Drift and margin along the answer, up to any fork."),
            .driftPlotNote = QObject::tr("Drift can change a token\nwhere the margin is\nno larger than it."),
            .signedDriftLabel = QObject::tr("Drift, B minus A"),
            .nearTiesHint = QObject::tr("Closest first. A drift as large as the margin can change the token.")};
}

Labels choiceLabels() {
    return {.sequential = false,
            .logprobs = false,
            .positionTitle = QObject::tr("Question"),
            .unit = QObject::tr("probability"),
            .driftTitle = QObject::tr("Move"),
            .drift = QObject::tr("move in probability"),
            .contextColumn = QObject::tr("Question"),
            .driftColumn = QObject::tr("Move"),
            .largestDriftAxis = QObject::tr("largest move in probability"),
            .driftSeries = QObject::tr("move in probability"),
            .driftPlotTip = QObject::tr("Move and margin for each question"),
            .driftPlotCaption = QObject::tr("Move and margin for each question."),
            .driftPlotNote = QObject::tr("A move can change a choice\nwhere the margin is\nabout as small."),
            .signedDriftLabel = QObject::tr("Largest move in probability, B minus A"),
            .nearTiesHint =
                QObject::tr("Closest first. The smaller the margin, the less it takes to change the choice.")};
}

Labels vectorLabels() {
    return {.sequential = false,
            .logprobs = false,
            .positionTitle = QObject::tr("Input"),
            .unit = QObject::tr("difference"),
            .driftTitle = QObject::tr("Difference"),
            .drift = QObject::tr("difference of a component"),
            .contextColumn = QObject::tr("Input"),
            .driftColumn = QObject::tr("Difference"),
            .largestDriftAxis = QObject::tr("largest difference of a component"),
            .driftSeries = QObject::tr("largest difference"),
            .driftPlotTip = QObject::tr("The largest difference in each input's vector"),
            .driftPlotCaption = QObject::tr("The largest difference in each input's vector."),
            .signedDriftLabel = QObject::tr("Largest difference, B minus A")};
}

} // namespace

const Labels& labelsOf(AnswerKind kind) {
    static const std::array table{tokenLabels(), choiceLabels(), vectorLabels()};
    static_assert(std::tuple_size_v<decltype(table)> == std::variant_size_v<Content>);
    return table.at(static_cast<std::size_t>(kind));
}

} // namespace neartie::ui
