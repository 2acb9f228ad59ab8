#include "import/row_counts.h"

#include "base/json.h"
#include "stats/statistics.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

bool isScored(const ReplyFile::Item* item) {
    return item != nullptr && item->answer.outcome != Outcome::Failed;
}

void noteOtherSettings(const ReplyFile::Item& first, const ReplyFile::Item& other, RowCounts& counts) {
    if (first.settings == other.settings || first.settings.empty() || other.settings.empty())
        return;
    const Json a = parseJson(first.settings);
    const Json b = parseJson(other.settings);
    const auto spelled = [](const Json& value) { return value.is_null() ? "not set" : dumpJson(value); };
    for (const Json* each : {&a, &b})
        for (const auto& setting : each->items())
            if (member(a, setting.key()) != member(b, setting.key()))
                counts.otherSettings.try_emplace(setting.key(), spelled(member(a, setting.key())),
                                                 spelled(member(b, setting.key())));
}

/// Gives whether any score changed.
bool addScores(const ReplyFile::Item& first, const ReplyFile::Item& other, PromptId row,
               std::map<std::string, ScoreChange>& scores) {
    bool changed = false;
    for (const auto& [name, before] : first.scores) {
        const auto after = other.scores.find(name);
        if (after == other.scores.end())
            continue;
        ScoreChange& score = scores.try_emplace(name, ScoreChange{name}).first->second;
        ++score.rows;
        score.before += before;
        score.after += after->second;
        if (after->second != before)
            (after->second > before ? score.up : score.down).push_back(row);
        changed = changed || after->second != before;
    }
    return changed;
}

} // namespace

bool askedOtherPrompts(const ReplyFile::Item* a, const ReplyFile::Item* b) {
    return a != nullptr && b != nullptr && !a->promptMark.empty() && !b->promptMark.empty() &&
           a->promptMark != b->promptMark;
}

RowCounts countRows(const RowItems& first, const RowItems& other, const Findings& findings,
                    const ArmComparison& comparison) {
    const auto wasCached = [](const ReplyFile::Item* item) { return item != nullptr && item->answer.stamp.fromCache; };
    RowCounts counts;
    std::map<std::string, ScoreChange> scores;
    for (const PromptId row : IdRange<PromptId>(first.size())) {
        const Comparison& against = findings.answers[comparison.pairs[row].b].against;
        if (wasCached(first[row]) || wasCached(other[row])) {
            ++counts.cached;
        } else if (askedOtherPrompts(first[row], other[row])) {
            ++counts.otherPrompt;
        } else if (!isScored(first[row]) || !isScored(other[row])) {
            ++counts.failed;
        } else {
            noteOtherSettings(*first[row], *other[row], counts);
            // The score of an empty answer stands, and a score can change with the same text, if its filter did.
            const bool differs = addScores(*first[row], *other[row], row, scores) || against.differs();
            const bool agrees = against.relation == Relation::Identical && first[row]->scores == other[row]->scores;
            ++(differs || agrees ? counts.compared : counts.failed);
            counts.differ += differs ? 1 : 0;
            if (const std::optional<Prompt>& prompt = first[row]->prompt; differs && prompt)
                counts.differingPrompts.push_back(*prompt);
        }
    }
    for (auto& [name, score] : scores) {
        score.before /= static_cast<double>(score.rows);
        score.after /= static_cast<double>(score.rows);
        score.p = signTestP(score.up.size(), score.down.size());
        counts.scores.push_back(std::move(score));
    }
    return counts;
}

} // namespace neartie
