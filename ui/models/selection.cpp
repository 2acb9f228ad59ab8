#include "models/selection.h"

#include "analysis/changed_words.h"
#include "base/text.h"
#include "kit/strings.h"
#include "report/card.h"
#include "wording/pair_text.h"

#include <QStringList>

#include <algorithm>
#include <map>

namespace neartie::ui {

void Selection::setResults(ResultsPtr results, std::optional<Pair> given) {
    m_results = std::move(results);
    m_extras.clear();
    const AnswerId only = m_results->recording.answers.empty() ? NoAnswer : AnswerId{0};
    const Pair opening =
        given ? *given : pairToShow(m_results->recording, m_results->findings).value_or(Pair{only, only});
    load(opening.a, opening.b);
    if (const Findings& findings = m_results->findings;
        findings.leadTrace && findings.traces[*findings.leadTrace].origin && !findings.investigation)
        std::apply([this](AnswerId a, AnswerId b) { load(a, b); }, findings.traces[*findings.leadTrace].answers);
    // Nothing forks in a rescoring, so its largest difference says more than its first.
    if (m_results->findings.mismatch)
        m_position = static_cast<qsizetype>(opening.position);
    emit resultsChanged();
    announce();
}

void Selection::load(AnswerId a, AnswerId b) {
    m_answers = {a, b};
    m_pair = empty() ? PairFindings() : analysePair(m_results->recording, m_results->findings, a, b);
    std::erase_if(m_extras, [this](const Extra& extra) {
        return empty() || m_results->recording.answers[extra.answer].prompt != prompt();
    });
    m_textOnly = false;
    for (int side = 0; !empty() && side < sides(); ++side)
        m_textOnly = m_textOnly || (payload(side).size() == 0 && !payload(side).text().empty());
    m_kind = m_textOnly ? AnswerKind::Tokens : kindOfAnswers();
    m_length = 0;
    if (!labels().sequential && !empty()) {
        // The view of the options has room for two answers only.
        m_extras.clear();
        alignQuestions();
    } else {
        for (int side = 0; !empty() && side < sides(); ++side) {
            const std::size_t length = textOnly() ? characterCount(payload(side).text()) : payload(side).size();
            m_length = std::max(m_length, static_cast<qsizetype>(length));
        }
    }
    for (Extra& extra : m_extras)
        extra.pair = analysePair(m_results->recording, m_results->findings, a, extra.answer);
    m_changed = {};
    if (fork() && !m_textOnly && labels().sequential)
        m_changed = tokensChangedAfter(fork().value_or(0), payload(0), payload(1));
    m_position = fork().value_or(firstBit().value_or(0));
}

void Selection::alignQuestions() {
    std::map<std::string_view, std::size_t> ofA;
    for (std::size_t place = 0; place < payload(0).size(); ++place)
        ofA.try_emplace(payload(0).label(place), place);
    m_questionsOfB.assign(payload(0).size(), std::nullopt);
    for (std::size_t place = 0; place < payload(1).size(); ++place) {
        const auto twin = ofA.find(payload(1).label(place));
        (twin == ofA.end() ? m_questionsOfB.emplace_back() : m_questionsOfB[twin->second]) = place;
    }
    m_length = std::ssize(m_questionsOfB);
}

void Selection::announce() {
    emit pairChanged();
    emit positionChanged();
}

void Selection::selectPair(AnswerId a, AnswerId b) {
    load(a, b);
    announce();
}

void Selection::selectAnswer(AnswerId answer) {
    const auto& answers = m_results->recording.answers;
    // An answer without a baseline is compared with the present A, if both answer the same request.
    const bool comparable = !empty() && answers[id(0)].prompt == answers[answer].prompt &&
                            answers[id(0)].variant == answers[answer].variant;
    selectPair(m_results->findings.answers[answer].baseline.value_or(comparable ? id(0) : answer), answer);
}

void Selection::reload() {
    const qsizetype kept = m_position;
    load(id(0), id(1));
    m_position = std::min(kept, std::max<qsizetype>(m_length - 1, 0));
    announce();
}

void Selection::toggleExtra(AnswerId answer) {
    if (std::erase_if(m_extras, [answer](const Extra& extra) { return extra.answer == answer; }) == 0)
        m_extras.push_back({answer});
    if (sides() > MostSides)
        m_extras.erase(m_extras.begin());
    reload();
}

void Selection::dropExtras() {
    m_extras.clear();
    reload();
}

QString Selection::describe() const {
    QStringList parts;
    for (int side = 0; !empty() && side < sides(); ++side)
        parts << tr("%1 is %2").arg(letter(side), m_results->describe(id(side)));
    return parts.isEmpty() ? QString() : parts.join("; ") + ".";
}

QString Selection::summary() const {
    if (m_results && m_results->isArriving && !m_pair.comparison.differs())
        return id(0) == id(1) ? tr("The answer alone is on its way.") : tr("The same so far.");
    return empty() ? QString() : shown(neartie::describe(m_pair));
}

void Selection::selectPrompt(PromptId prompt) {
    const Cell* best = nullptr;
    for (const ArmFindings& arm : m_results->findings.arms)
        for (const Cell& cell : arm.cells)
            if (cell.prompt == prompt && !cell.answers.empty() &&
                (best == nullptr || std::pair(cell.texts, cell.states) > std::pair(best->texts, best->states)))
                best = &cell;
    if (best != nullptr && best->clearestPair)
        selectPair(best->clearestPair->a, best->clearestPair->b);
    else if (best != nullptr)
        selectAnswer(best->answers.front());
    // Saved replies belong to no cell, so compare the last file's reply with the first file's.
    const auto& answers = m_results->recording.answers;
    const auto last =
        std::find_if(answers.rbegin(), answers.rend(), [prompt](const auto& each) { return each.prompt == prompt; });
    if (best == nullptr && last != answers.rend())
        selectAnswer(idAt<AnswerId>(answers.rend() - last - 1));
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
    qsizetype last = lastCompared();
    for (int side = 2; side < sides(); ++side)
        last = std::max(last, fork(side).value_or(m_length - 1));
    for (qsizetype at = std::min(m_position, last + 1) + direction; at >= 0 && at <= last; at += direction) {
        bool differs = !labels().sequential && choiceChanged(at);
        for (int side = 1; side < sides(); ++side)
            differs = differs || at == fork(side) || at == firstBit(side) || driftAt(at, side).value_or(0) != 0;
        if (differs) {
            setPosition(at);
            return;
        }
    }
}

AnswerKind Selection::kindOfAnswers() const {
    std::optional<AnswerKind> shared;
    for (int side = 0; !empty() && side < 2; ++side) {
        // A failed answer has no positions, so its payload does not show its kind.
        if (payload(side).size() > 0)
            shared = shared.value_or(payload(side).kind()) == payload(side).kind() ? payload(side).kind()
                                                                                   : AnswerKind::Tokens;
    }
    return shared.value_or(m_results->recording.study.kind());
}

std::optional<std::size_t> Selection::placeIn(int side, qsizetype position) const {
    if (side == 1 && !labels().sequential)
        return position < std::ssize(m_questionsOfB) ? m_questionsOfB[position] : std::nullopt;
    return std::cmp_less(position, payload(side).size()) ? std::optional<std::size_t>(position) : std::nullopt;
}

std::optional<double> Selection::marginAt(int side, qsizetype position) const {
    const auto place = placeIn(side, position);
    return place ? payload(side).margin(*place) : std::nullopt;
}

bool Selection::choiceChanged(qsizetype position) const {
    const auto inA = placeIn(0, position);
    const auto inB = placeIn(1, position);
    return inA && inB && !sameToken(payload(0), payload(0).chosen(*inA), payload(1), payload(1).chosen(*inB));
}

qsizetype Selection::lastCompared() const {
    return labels().sequential ? fork().value_or(m_length - 1) : m_length - 1;
}

std::optional<qsizetype> Selection::fork(int side) const {
    return textOnly() ? pair(side).comparison.firstChar : pair(side).comparison.fork;
}

std::optional<qsizetype> Selection::firstBit(int side) const {
    return textOnly() ? std::nullopt : pair(side).comparison.firstBit;
}

bool Selection::changedAfterFork(int side, qsizetype position) const {
    return side < 2 && position < std::ssize(m_changed.at(side)) && m_changed.at(side)[position];
}

std::optional<double> Selection::driftAt(qsizetype position, int side) const {
    return !textOnly() && position < std::ssize(pair(side).drift) ? pair(side).drift[position] : std::nullopt;
}

} // namespace neartie::ui
