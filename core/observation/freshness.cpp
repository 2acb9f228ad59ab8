#include "observation/freshness.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace neartie {
namespace {

/// Whether each id belongs to one reply. Otherwise ids are constant, or made from the request or a counter, and only
/// the time can tell.
bool idsNameReplies(const Recording& recording, const AnswerIds& ids) {
    std::map<std::string_view, AnswerId> firstWith;
    return std::ranges::all_of(ids, [&](AnswerId id) {
        const Answer& answer = recording.answers[id];
        const Answer& first = recording.answers[firstWith.try_emplace(answer.stamp.id, id).first->second];
        return first.stamp.created == answer.stamp.created &&
               first.payload->fingerprint() == answer.payload->fingerprint();
    });
}

/// `ids` are the whole answers of one start that have a stamp, in order.
void findReturningStamps(const Recording& recording, const AnswerIds& ids, std::set<AnswerId>& replayed) {
    const bool byId = idsNameReplies(recording, ids);
    using Key = std::tuple<std::string_view, std::optional<std::int64_t>, Digest>;
    std::map<Key, AnswerIds> byStamp;
    // The answers of one round arrive in any order, so only whole rounds show what came in between.
    std::map<RoundId, AnswerIds> rounds;
    for (const AnswerId id : ids) {
        const RecordedAnswer& answer = recording.answers[id];
        byStamp[{answer.stamp.id, answer.stamp.created, answer.payload->fingerprint()}].push_back(id);
        rounds[answer.round].push_back(id);
    }

    for (const auto& entry : byStamp) {
        const AnswerIds& same = entry.second;
        const ReplyStamp& stamp = recording.answers[same.front()].stamp;
        const auto isNewer = [&](AnswerId id) {
            const ReplyStamp& other = recording.answers[id].stamp;
            return byId ? other.id != stamp.id : other.created > stamp.created;
        };
        const auto hasOnlyNewer = [&](const auto& round) { return std::ranges::all_of(round.second, isNewer); };
        const RoundId first = recording.answers[same.front()].round;
        const RoundId last = recording.answers[same.back()].round;
        if (first < last && std::any_of(rounds.upper_bound(first), rounds.lower_bound(last), hasOnlyNewer))
            replayed.insert(same.begin() + 1, same.end());
    }
}

} // namespace

std::set<AnswerId> replayedAnswers(const Recording& recording, ArmId arm) {
    std::set<AnswerId> replayed;
    // A new start may count its ids from the beginning again.
    std::map<StartId, AnswerIds> stamped;
    for (const AnswerId id : recording.answers.ids()) {
        const Answer& answer = recording.answers[id];
        if (recording.startOf(id).arm != arm || recording.roundOf(id).step == step::Rejected)
            continue;
        if (answer.stamp.fromCache)
            replayed.insert(id);
        else if (answer.whole() && (!answer.stamp.id.empty() || answer.stamp.created))
            stamped[recording.roundOf(id).start].push_back(id);
    }
    for (const auto& start : stamped)
        findReturningStamps(recording, start.second, replayed);
    return replayed;
}

} // namespace neartie
