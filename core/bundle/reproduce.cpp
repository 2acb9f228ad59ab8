#include "bundle/reproduce.h"

#include "base/json.h"
#include "base/patterns.h"
#include "base/resources.h"
#include "base/text.h"
#include "bundle/without_prompts.h"
#include "model/command_line.h"
#include "model/request_body.h"
#include "report/curl_line.h"
#include "search/replayed_rounds.h"
#include "search/shrinker.h"
#include "wording/wording.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// A reply that is not streamed is easier to read and to compare. Neartie's own salt made its request a cold read, so
/// the script draws another each time.
std::string bodyToSend(const std::string& recorded, const char* salt) {
    Json body = parseJsonOrNull(recorded);
    if (!body.is_object())
        return recorded;
    if (body.contains("stream"))
        body["stream"] = false;
    body.erase("stream_options");
    if (salt != nullptr && isSaltOfNeartie(textOf(member(body, "cache_salt"))))
        body["cache_salt"] = salt;
    return dumpJson(body);
}

Json requestToJson(const RecordingFile& file, const ReplayedRequest& request) {
    const Exchange raw = file.exchange(request.answer);
    Json json{{"route", raw.route},
              {"body", bodyToSend(raw.request, "(fresh salt)")},
              {"role", request.role},
              {"delay", request.delay}};
    if (traitsOf(kindOfRoute(raw.route)).hasInputs)
        json["first_input"] = raw.choice;
    return json;
}

/// Where the server's chat template was applied in advance, a date in it may have moved since the baseline. Sent as
/// recorded, the two would differ on any server.
std::string withPromptOf(const std::string& baseline, const std::string& body) {
    const Json prompt = member(parseJsonOrNull(baseline), "prompt");
    Json json = parseJsonOrNull(body);
    if (!prompt.is_string() || !member(json, "prompt").is_string() || json["prompt"] == prompt)
        return body;
    json["prompt"] = prompt;
    return dumpJson(json);
}

Json roundToJson(const RecordingFile& file, const Recording& recording, const ReplayedRound& replayed,
                 AnswerId baseline) {
    const Round& round = recording.rounds[replayed.round];
    Json requests = Json::array();
    for (const ReplayedRequest& request : replayed.requests) {
        Json& sent = requests.emplace_back(requestToJson(file, request));
        if (sent["role"] == "compared" &&
            recording.answers[request.answer].variant == recording.answers[baseline].variant)
            sent["body"] = withPromptOf(file.exchange(baseline).request, textOf(sent["body"]));
    }
    return {{"name", round.width > 1 || !round.isRepeat()
                         ? replaceAll(describeRound(round), ", round " + std::to_string(round.repetition + 1), "")
                         : describeRound(round)},
            {"requests", requests}};
}

bool isOfOneStart(const Recording& recording, const Pair& pair) {
    return recording.roundOf(pair.a).start == recording.roundOf(pair.b).start;
}

Json caseToJson(const RecordingFile& file, const Recording& recording, const ShownCase& shown) {
    const Pair& pair = shown.pair;
    const bool oneStart = isOfOneStart(recording, pair);
    Json plan{{"cause", shown.cause},
              {"times", shown.times},
              {"solo_seconds", secondsTakenBy(recording.answers[pair.a])},
              {"servers", Json::array()},
              {"rounds", Json::array()}};
    for (const AnswerId id : oneStart ? std::vector{pair.a} : std::vector{pair.a, pair.b}) {
        const Arm& arm = recording.armOf(id);
        plan["servers"].push_back({{"command", arm.launched() ? joinCommand(arm.typedCommand()) : arm.url},
                                   {"request", requestToJson(file, {id, "compared"})}});
    }
    for (const ReplayedRound& round : oneStart ? roundsToReplay(recording, pair) : std::vector<ReplayedRound>())
        plan["rounds"].push_back(roundToJson(file, recording, round, pair.a));
    return plan;
}

} // namespace

std::vector<ShownCase> casesToShow(const Recording& recording, const Findings& findings) {
    if (!findings.clearestPair || recording.saved)
        return {};
    std::vector<ShownCase> cases;
    for (const MinimalCase& found : findings.investigation ? findings.investigation->cases : std::vector<MinimalCase>())
        if (found.example)
            cases.push_back({found.cause, *found.example,
                             std::max(attemptsToCatch(found.reproduced.value().value_or(1), 0.01), ShownCase().times)});
    for (const ProbeFindings& probe : findings.arms[worstArmOf(findings)].everyProbe)
        if (probe.status == FactorStatus::Cause && probe.clearestPair &&
            std::ranges::count(cases, probe.name, &ShownCase::cause) == 0)
            cases.push_back({probe.name, *probe.clearestPair});
    if (const Pair& pair = *findings.clearestPair;
        cases.empty() || recording.startOf(pair.a).arm != recording.startOf(pair.b).arm)
        cases.insert(cases.begin(), {"", pair});
    return cases;
}

std::string reproduceScript(const RecordingFile& file, const Recording& recording,
                            const std::vector<ShownCase>& cases) {
    Json plans = Json::array();
    for (const ShownCase& shown : cases)
        plans.push_back(caseToJson(file, recording, shown));
    // ASCII JSON in a raw string. No run of three quotes can be in it, since one inside a string is escaped.
    return replaceAll(resource("report/reproduce.py"), R"(r"""[]""")",
                      "r\"\"\"" + plans.dump(1, ' ', true, Json::error_handler_t::replace) + "\"\"\"");
}

std::vector<std::string> curlCommandsOf(const RecordingFile& file, const Recording& recording, const ShownCase& shown,
                                        const std::string& url) {
    constexpr std::size_t LongestBody = 1500;
    const auto [a, b, position] = shown.pair;
    const bool isSteady = shown.cause == probe::Cache || shown.cause == probe::History || shown.cause == probe::Form;
    if (!isSteady || a > b || !isOfOneStart(recording, shown.pair) || shown.times > ShownCase().times)
        return {};
    // A, the request that came just before B, and B.
    const Round& before = recording.rounds[idAt<RoundId>(recording.answers[b].round - 1)];
    const Arm& own = recording.armOf(a);
    std::vector<std::string> commands;
    for (const AnswerId id : {a, before.answers.empty() ? a : before.answers.front(), b}) {
        Exchange raw = file.exchange(id);
        if (recording.roundOf(id).width > 1 || !recording.answers[id].whole() || raw.request.size() > LongestBody ||
            contains(raw.request, LeftOut))
            return {};
        raw.request = shown.cause == probe::Form ? raw.request : bodyToSend(raw.request, nullptr);
        if (const std::string line = curlLine({.url = url, .apiKeyEnv = own.apiKeyEnv}, raw);
            commands.empty() || line != commands.back() || id == b)
            commands.push_back(line);
    }
    return commands;
}

} // namespace neartie
