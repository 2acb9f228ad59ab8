#include "bundle/reproduce.h"

#include "base/json.h"
#include "base/resources.h"
#include "base/text.h"
#include "model/command_line.h"
#include "wording/wording.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

constexpr int MostRequestsARound = 64;
constexpr std::size_t MostRounds = 24;

/// The pair's rounds, what led into the baseline, and the rest of the second one's block.
std::set<RoundId> roundsAround(const Recording& recording, const Pair& pair) {
    const RoundId beforeA{recording.answers[pair.a].round - 1};
    const Round& last = recording.roundOf(pair.b);
    std::set<RoundId> rounds{recording.answers[pair.a].round, recording.answers[pair.b].round};
    if (beforeA >= 0 && recording.rounds[beforeA].start == last.start &&
        recording.rounds[beforeA].step != step::Rejected)
        rounds.insert(beforeA);
    for (const RoundId id : recording.rounds.ids()) {
        const Round& round = recording.rounds[id];
        if (rounds.size() < MostRounds && round.start == last.start && round.block == last.block &&
            round.prompt == last.prompt && round.step != step::Rejected &&
            (round.width == 1 || round.width == last.width))
            rounds.insert(id);
    }
    return rounds;
}

double secondsOf(std::int64_t fromUs, std::int64_t toUs) {
    return (static_cast<double>(toUs) - static_cast<double>(fromUs)) / 1e6;
}

Json requestToReplay(const RecordingFile& file, AnswerId id, const char* role) {
    const Exchange raw = file.exchange(id);
    return {{"route", raw.route}, {"body", raw.request}, {"role", role}, {"delay", 0}};
}

Json roundToReplay(const RecordingFile& file, const Recording& recording, const Round& round, const Pair& pair) {
    const RecordedAnswer& subject = recording.answers[pair.b];
    AnswerIds ids = round.answers;
    std::ranges::sort(ids, {}, [&](AnswerId id) { return recording.answers[id].timing.released; });
    ids.resize(std::min<std::size_t>(ids.size(), round.step == step::OneRequest ? 1 : MostRequestsARound));
    Json requests = Json::array();
    for (const AnswerId id : ids) {
        const RecordedAnswer& answer = recording.answers[id];
        const bool apart = round.isRepeat() && !round.isSolo() && id != pair.b;
        const bool compared =
            !answer.background && !apart && answer.prompt == subject.prompt && answer.variant == subject.variant;
        requests.push_back(requestToReplay(file, id, id == pair.a ? "baseline" : compared ? "compared" : "other"));
        requests.back()["delay"] = secondsOf(recording.answers[ids.front()].timing.released, answer.timing.released);
    }
    return {{"name", round.width > 1 || !round.isRepeat()
                         ? replaceAll(describeRound(round), ", round " + std::to_string(round.repetition + 1), "")
                         : describeRound(round)},
            {"requests", requests}};
}

} // namespace

std::string reproduceScript(const RecordingFile& file, const Recording& recording, const Findings& findings) {
    Json plan{{"finding", textOf(recording, findings).headline}, {"servers", Json::array()}, {"rounds", Json::array()}};
    if (const std::optional<Pair>& pair = findings.clearestPair) {
        const bool oneStart = recording.roundOf(pair->a).start == recording.roundOf(pair->b).start;
        const Timing& timing = recording.answers[pair->a].timing;
        plan["solo_seconds"] = secondsOf(timing.released, timing.ended);
        for (const AnswerId id : oneStart ? std::vector{pair->a} : std::vector{pair->a, pair->b}) {
            const Arm& arm = recording.study.arms[recording.startOf(id).arm];
            plan["servers"].push_back({{"command", arm.launched() ? joinCommand(arm.command) : arm.url},
                                       {"request", requestToReplay(file, id, "compared")}});
        }
        for (const RoundId round : oneStart ? roundsAround(recording, *pair) : std::set<RoundId>())
            if (!recording.rounds[round].answers.empty())
                plan["rounds"].push_back(roundToReplay(file, recording, recording.rounds[round], *pair));
    }
    // ASCII JSON in a raw string. No run of three quotes can be in it, since one inside a string is escaped.
    const std::string data = plan.dump(1, ' ', true, Json::error_handler_t::replace);
    return replaceAll(resource("report/reproduce.py"), R"(r"""{}""")", "r\"\"\"" + data + "\n\"\"\"");
}

} // namespace neartie
