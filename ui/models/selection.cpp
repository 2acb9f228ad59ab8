#include "models/selection.h"

#include "base/text.h"

#include <algorithm>

namespace neartie::ui {

void Selection::setResults(ResultsPtr results) {
    m_results = std::move(results);
    const int only = m_results->recording.answers.empty() ? -1 : 0;
    const Pair opening = m_results->findings.telling.value_or(Pair{only, only});
    load(opening.a, opening.b);
    emit resultsChanged();
    announce();
}

void Selection::load(int a, int b) {
    m_answers = {a, b};
    m_pair = empty() ? PairFindings() : analysePair(m_results->recording, m_results->findings, a, b);
    m_textOnly = false;
    m_length = 0;
    if (!empty()) {
        for (const int side : {0, 1})
            m_textOnly = m_textOnly || (payload(side).size() == 0 && !payload(side).text().empty());
        for (const int side : {0, 1}) {
            const std::size_t length = m_textOnly ? characterCount(payload(side).text()) : payload(side).size();
            m_length = std::max(m_length, static_cast<qsizetype>(length));
        }
    }
    m_position = fork().value_or(firstBit().value_or(0));
}

void Selection::announce() {
    emit pairChanged();
    emit positionChanged();
}

void Selection::selectPair(int a, int b) {
    load(a, b);
    announce();
}

void Selection::selectAnswer(int answer) {
    const auto& answers = m_results->recording.answers;
    // A baseline has none of its own, so it is set against the answer that is A now, if they share a request.
    const bool comparable = !empty() && answers[id(0)].prompt == answers[answer].prompt &&
                            answers[id(0)].variant == answers[answer].variant;
    selectPair(m_results->findings.answers[answer].baseline.value_or(comparable ? id(0) : answer), answer);
}

void Selection::selectPrompt(int prompt) {
    const Cell* best = nullptr;
    for (const ArmFindings& arm : m_results->findings.arms)
        for (const Cell& cell : arm.cells)
            if (cell.prompt == prompt && !cell.answers.empty() &&
                (best == nullptr || std::pair(cell.texts, cell.states) > std::pair(best->texts, best->states)))
                best = &cell;
    if (best != nullptr && best->telling)
        selectPair(best->telling->a, best->telling->b);
    else if (best != nullptr)
        selectAnswer(best->answers.front());
}

void Selection::setPosition(qsizetype position) {
    m_position = std::clamp<qsizetype>(position, 0, std::max<qsizetype>(m_length - 1, 0));
    emit positionChanged();
}

void Selection::swapSides() {
    const qsizetype kept = m_position;
    load(id(1), id(0));
    m_position = kept;
    announce();
}

void Selection::goToFork() {
    setPosition(fork().value_or(m_position));
}

void Selection::goToFirstBit() {
    setPosition(firstBit().value_or(m_position));
}

void Selection::stepDifference(int direction) {
    const qsizetype last = fork().value_or(m_length - 1);
    for (qsizetype at = std::min(m_position, last + 1) + direction; at >= 0 && at <= last; at += direction) {
        if (at == fork() || at == firstBit() || driftAt(at).value_or(0) != 0) {
            setPosition(at);
            return;
        }
    }
}

std::optional<qsizetype> Selection::fork() const {
    return m_textOnly ? m_pair.comparison.firstChar : m_pair.comparison.fork;
}

std::optional<qsizetype> Selection::firstBit() const {
    return m_textOnly ? std::nullopt : m_pair.comparison.firstBit;
}

std::optional<double> Selection::driftAt(qsizetype position) const {
    return !m_textOnly && position < std::ssize(m_pair.drift) ? m_pair.drift[position] : std::nullopt;
}

} // namespace neartie::ui
