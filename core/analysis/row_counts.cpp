#include "analysis/row_counts.h"

#include "base/json.h"
#include "stats/statistics.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

void noteOtherSettings(const SavedRow& first, const SavedRow& other, RowCounts& counts) {
    if (first.settings == other.settings || first.settings.empty() || other.settings.empty())
        return;
    const Json a = parseJsonOrNull(first.settings);
    const Json b = parseJsonOrNull(other.settings);
    const auto spelled = [](const Json& value) { return value.is_null() ? "not set" : dumpJson(value); };
    for (const Json* each : {&a, &b})
        for (const auto& setting : each->items())
            if (member(a, setting.key()) != member(b, setting.key()))
                counts.otherSettings.try_emplace(setting.key(), spelled(member(a, setting.key())),
                                                 spelled(member(b, setting.key())));
}

/// Gives whether any score changed.
bool addScores(const SavedRow& first, const SavedRow& other, PromptId row, std::map<std::string, ScoreChange>& scores) {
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

RowCounts countRows(const Recording& recording, const Findings& findings, const std::vector<Pair>& pairs) {
    RowCounts counts;
    std::map<std::string, ScoreChange> scores;
    for (const Pair& pair : pairs) {
        const RecordedAnswer& first = recording.answers[pair.a];
        const RecordedAnswer& other = recording.answers[pair.b];
        const Comparison& against = findings.answers[pair.b].against;
        if (first.stamp.fromCache || other.stamp.fromCache) {
            ++counts.cached;
        } else if (other.saved && other.saved->askedOtherPrompt) {
            ++counts.otherPrompt;
        } else if (!first.saved || !other.saved || first.outcome == Outcome::Failed ||
                   other.outcome == Outcome::Failed) {
            ++counts.failed;
        } else {
            noteOtherSettings(*first.saved, *other.saved, counts);
            // The score of an empty answer stands, and a score can change with the same text, if its filter did.
            const bool differs = addScores(*first.saved, *other.saved, other.prompt, scores) || against.differs() ||
                                 (first.saved->scores.size() == other.saved->scores.size() &&
                                  first.saved->derived != other.saved->derived);
            const bool agrees = against.relation == Relation::Identical && first.saved->scores == other.saved->scores;
            ++(differs || agrees ? counts.compared : counts.failed);
            if (differs)
                counts.differing.push_back(other.prompt);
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
