#include "bundle/smallest_case.h"

#include "base/json.h"
#include "base/text.h"
#include "bundle/without_prompts.h"
#include "model/command_line.h"
#include "search/replayed_rounds.h"
#include "search/shrinker.h"
#include "wording/wording.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace neartie {
namespace {

std::string oneLine(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

/// The script sends to one route of one running server, without a pause, and compares replies of one form.
bool fitsShortScript(const RecordingFile& file, const Recording& recording, const MinimalCase& found) {
    if (!found.example || found.cause == probe::Form || found.cause == probe::Idle ||
        recording.study.kind() != AnswerKind::Tokens)
        return false;
    const Round& round = recording.roundOf(found.example->b);
    const Exchange baseline = file.exchange(found.example->a);
    const bool knownReply = baseline.route.ends_with("completions") || baseline.route.ends_with("/completion") ||
                            baseline.route.starts_with("/api/");
    return round.start == recording.roundOf(found.example->a).start && round.step != step::OneRequest && knownReply &&
           baseline.route == file.exchange(found.example->b).route && !contains(baseline.request, LeftOut);
}

/// Requests that are alike share a body. A salt that only one request had was there to make it cold, so the script
/// draws another each time.
class Bodies {
public:
    void countSaltOf(const Json& body) { ++m_usesOfSalt[textOf(member(body, "cache_salt"))]; }

    std::size_t placeOf(Json body) {
        if (body.contains("stream"))
            body["stream"] = false;
        body.erase("stream_options");
        if (body.contains("cache_salt") && m_usesOfSalt[textOf(body["cache_salt"])] == 1)
            body["cache_salt"] = "(fresh salt)";
        const auto place = static_cast<std::size_t>(std::ranges::find(m_lines, oneLine(body)) - m_lines.begin());
        if (place == m_lines.size())
            m_lines.push_back(oneLine(body));
        return place;
    }

    const std::vector<std::string>& lines() const { return m_lines; }

private:
    std::map<std::string, int> m_usesOfSalt;
    std::vector<std::string> m_lines;
};

std::string caseAsJson(const RecordingFile& file, const Recording& recording, const MinimalCase& found,
                       const std::string& finding) {
    const Pair& pair = found.example.value();
    const std::string route = file.exchange(pair.a).route;
    std::vector<ReplayedRound> rounds = roundsToReplay(recording, pair);
    const auto bodyOf = [&](const ReplayedRequest& request) {
        const Exchange raw = file.exchange(request.answer);
        return raw.route == route ? parseJsonOrNull(raw.request) : Json();
    };
    std::erase_if(rounds, [&](const ReplayedRound& round) {
        return recording.rounds[round.round].step == step::OneRequest ||
               !std::ranges::all_of(round.requests,
                                    [&](const ReplayedRequest& request) { return bodyOf(request).is_object(); });
    });
    Bodies bodies;
    for (const ReplayedRound& round : rounds)
        for (const ReplayedRequest& request : round.requests)
            bodies.countSaltOf(bodyOf(request));

    const double soloSeconds = std::max(secondsTakenBy(recording.answers[pair.a]), 1e-3);
    std::vector<std::string> lines;
    for (const ReplayedRound& round : rounds) {
        Json requests = Json::array();
        for (const ReplayedRequest& request : round.requests)
            requests.push_back(Json::array(
                {bodies.placeOf(bodyOf(request)), request.role, std::round(100 * request.delay / soloSeconds) / 100}));
        lines.push_back(oneLine(requests));
    }
    constexpr std::size_t FewestTimes = 3;
    const std::size_t times = std::max(attemptsToCatch(found.reproduced.value().value_or(1), 0.01), FewestTimes);
    const Arm& control = recording.study.arms.front();
    return fmt::format(
        "{{\n \"finding\": {},\n \"server\": {},\n \"route\": {}, \"times\": {},\n \"bodies\": [\n  {}],\n \"rounds\": [\n  {}]}}",
        oneLine(finding), oneLine(control.launched() ? joinCommand(control.command) : control.url), oneLine(route),
        times, join(bodies.lines(), ",\n  "), join(lines, ",\n  "));
}

} // namespace

std::optional<std::string> smallestCaseAsJson(const RecordingFile& file, const Recording& recording,
                                              const Findings& findings) {
    for (std::size_t index = 0; findings.investigation && index < findings.investigation->cases.size(); ++index)
        if (const MinimalCase& found = findings.investigation->cases[index]; fitsShortScript(file, recording, found))
            return caseAsJson(file, recording, found, textOf(recording, findings).investigation.cases[index]);
    return std::nullopt;
}

} // namespace neartie
