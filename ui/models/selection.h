#pragma once

#include "models/labels.h"
#include "models/results.h"

#include <QObject>

#include <array>

namespace neartie::ui {

/// Two answers and a position. Every view of the results follows this, and changes only this.
/// Side 0 is A, the baseline, and side 1 is B. Further sides are extra answers, each set against A.
class Selection : public QObject {
    Q_OBJECT
public:
    static constexpr int MostSides = 6;
    static QString letter(int side) { return QChar('A' + side); }

    using QObject::QObject;

    /// Opens on the given pair. Without one, it is the clearest, or one that the user had traced.
    void setResults(ResultsPtr results, std::optional<Pair> given = std::nullopt);
    /// Opens at the pair's first difference.
    void selectPair(AnswerId a, AnswerId b);
    /// Makes this answer B, and its baseline A.
    void selectAnswer(AnswerId answer);
    /// Adds an answer beside the pair, or removes it. With more than `MostSides`, the oldest extra answer is dropped.
    void toggleExtra(AnswerId answer);
    void dropExtras();
    void selectPrompt(PromptId prompt);
    void setPosition(qsizetype position);
    /// The side whose token was clicked last.
    void setActiveSide(int side) { m_activeSide = side; }
    int activeSide() const { return std::min(m_activeSide, sides() - 1); }
    void swapSides();
    void goToFork();
    void goToFirstBit();
    /// To the next or previous position with drift, a first bit or a fork. Nothing after the fork is a difference.
    void stepDifference(int direction);

    const ResultsPtr& results() const { return m_results; }
    bool empty() const { return m_answers[1] == NoAnswer; }
    int sides() const { return 2 + static_cast<int>(m_extras.size()); }
    AnswerId id(int side) const { return side < 2 ? m_answers.at(side) : m_extras.at(side - 2).answer; }
    /// Whether these are A and B, in either order.
    bool holdsPair(std::array<AnswerId, 2> answers) const {
        return answers == m_answers || answers == std::array{id(1), id(0)};
    }
    std::optional<Pair> shownPair() const { return empty() ? std::nullopt : std::optional(Pair{id(0), id(1)}); }
    /// "A is ...; B is ...."
    QString describe() const;
    /// How A and B differ, in a sentence.
    QString summary() const;
    const RecordedAnswer& answer(int side) const { return m_results->recording.answers[id(side)]; }
    const Payload& payload(int side) const { return *answer(side).payload; }
    /// The comparison of this side with A. `fork`, `firstBit` and `driftAt` also compare a side with A.
    const PairFindings& pair(int side = 1) const { return side < 2 ? m_pair : m_extras.at(side - 2).pair; }
    PromptId prompt() const { return empty() ? PromptId{} : answer(1).prompt; }

    /// Tokens, also if the answers have only text or are of different kinds.
    AnswerKind kind() const { return m_kind; }
    /// An answer has text but no tokens, so positions count characters.
    bool textOnly() const { return m_textOnly; }
    const Labels& labels() const { return labelsOf(m_kind); }
    /// Where a side's payload has this position, if it does. Questions are matched by their labels, in A's order.
    std::optional<std::size_t> placeIn(int side, qsizetype position) const;
    std::optional<double> marginAt(int side, qsizetype position) const;
    bool choiceChanged(qsizetype position) const;
    /// The fork or the end. Questions are independent, so a changed choice does not end the comparison.
    qsizetype lastCompared() const;
    qsizetype position() const { return m_position; }
    qsizetype positions() const { return m_length; }
    /// The fork, or in text the first differing character.
    std::optional<qsizetype> fork(int side = 1) const;
    std::optional<qsizetype> firstBit(int side = 1) const;
    /// After the fork of A and B: whether the other does not go on to say this token.
    bool changedAfterFork(int side, qsizetype position) const;
    std::optional<double> driftAt(qsizetype position, int side = 1) const;

signals:
    void resultsChanged();
    void pairChanged();
    /// Also follows every change of the pair.
    void positionChanged();

private:
    static constexpr AnswerId NoAnswer{-1};

    struct Extra {
        AnswerId answer{};
        PairFindings pair;
    };

    void load(AnswerId a, AnswerId b);
    void reload();
    AnswerKind kindOfAnswers() const;
    void alignQuestions();
    void announce();

    ResultsPtr m_results;
    std::array<AnswerId, 2> m_answers{NoAnswer, NoAnswer};
    PairFindings m_pair;
    std::vector<Extra> m_extras;
    std::vector<std::optional<std::size_t>> m_questionsOfB; ///< By position.
    AnswerKind m_kind = AnswerKind::Tokens;
    std::array<std::vector<bool>, 2> m_changed;
    int m_activeSide = 1;
    bool m_textOnly = false;
    qsizetype m_position = 0;
    qsizetype m_length = 0;
};

} // namespace neartie::ui
