#include "models/terms.h"

#include <QObject>

#include <map>

namespace neartie::ui {
namespace {

Terms tokenTerms() {
    return {.positionTitle = QObject::tr("Position"),
            .position = QObject::tr("position"),
            .candidate = QObject::tr("token"),
            .value = QObject::tr("logprob"),
            .unit = QObject::tr("nats"),
            .driftTitle = QObject::tr("Drift"),
            .drift = QObject::tr("drift"),
            .contextColumn = QObject::tr("After"),
            .driftColumn = QObject::tr("Drift here"),
            .maxDriftColumn = QObject::tr("Max drift"),
            .maxDriftTip = QObject::tr("The largest drift of a chosen token, up to the fork"),
            .meanDriftColumn = QObject::tr("Mean drift"),
            .positionsColumn = QObject::tr("Positions"),
            .positionsTip = QObject::tr("Positions where a drift could be measured"),
            .largestDriftAxis = QObject::tr("largest drift (nats)"),
            .driftSeries = QObject::tr("size of the drift"),
            .driftPlotTip = QObject::tr("Drift and margin along the answer"),
            .driftPlotCaption = QObject::tr("Drift and margin along the answer, up to any fork."),
            .driftPlotNote = QObject::tr("Drift can change a token\nwhere the margin is\nno larger than it."),
            .signedDriftLabel = QObject::tr("Drift, B minus A"),
            .nearTiesHint = QObject::tr("Closest first. A drift as large as the margin can change the token.")};
}

Terms textTerms() {
    Terms terms = tokenTerms();
    terms.positionTitle = QObject::tr("Character");
    return terms;
}

Terms decisionTerms() {
    return {.sequential = false,
            .logprobs = false,
            .positionTitle = QObject::tr("Question"),
            .position = QObject::tr("question"),
            .candidate = QObject::tr("option"),
            .value = QObject::tr("probability"),
            .unit = QObject::tr("probability"),
            .driftTitle = QObject::tr("Move"),
            .drift = QObject::tr("move in probability"),
            .contextColumn = QObject::tr("Question"),
            .driftColumn = QObject::tr("Move"),
            .maxDriftColumn = QObject::tr("Max move"),
            .maxDriftTip = QObject::tr("The largest move in probability"),
            .meanDriftColumn = QObject::tr("Mean move"),
            .positionsColumn = QObject::tr("Questions"),
            .positionsTip = QObject::tr("Questions where a move could be measured"),
            .largestDriftAxis = QObject::tr("largest move in probability"),
            .driftSeries = QObject::tr("move in probability"),
            .driftPlotTip = QObject::tr("Move and margin for each question"),
            .driftPlotCaption = QObject::tr("Move and margin for each question."),
            .driftPlotNote = QObject::tr("A move can change a choice\nwhere the margin is\nabout as small."),
            .signedDriftLabel = QObject::tr("Largest move in probability, B minus A"),
            .nearTiesHint =
                QObject::tr("Closest first. The smaller the margin, the less it takes to change the choice.")};
}

} // namespace

const Terms& termsOf(AnswerKind kind) {
    static const std::map<AnswerKind, Terms> table{
        {AnswerKind::Text, textTerms()}, {AnswerKind::Tokens, tokenTerms()}, {AnswerKind::Decisions, decisionTerms()}};
    return table.at(kind);
}

} // namespace neartie::ui
