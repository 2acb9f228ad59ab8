#include "search/replay.h"

#include "base/json_values.h"
#include "engines/openai_adapter.h"
#include "model/request_body.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

/// A salt made its request a cold read. Sent twice, it would not.
std::string withLongerSalt(const std::string& body, const std::string& ending) {
    if (!hasJsonKey(body, "cache_salt"))
        return body;
    Json salted = parseJsonOrNull(body);
    if (member(salted, "cache_salt").is_string())
        salted["cache_salt"] = textOf(salted["cache_salt"]) + ending;
    return dumpJson(salted);
}

} // namespace

Replay::Replay(const RecordingFile& file, const Recording& recording, const Pair& pair) {
    const RoundId last = std::max(recording.answers[pair.a].round, recording.answers[pair.b].round);
    // A tracer slows the server down.
    const Seconds timeout(3 * recording.study.requestFor(recording.armOf(pair.a)).timeoutSeconds);
    for (const ReplayedRound& replayed : roundsToReplay(recording, pair)) {
        if (replayed.round > last)
            break;
        const Round& round = recording.rounds[replayed.round];
        const bool followedPause = round.probe == probe::Idle && replayed.round == last;
        Batch& batch = m_rounds.emplace_back(
            Batch{Seconds(followedPause ? recording.study.investigation.value_or(Limits()).idleSeconds : 0)});
        for (const ReplayedRequest& each : replayed.requests) {
            Exchange raw = file.exchange(each.answer);
            const double taken = secondsTakenBy(recording.answers[each.answer]);
            const bool hungUp = recording.answers[each.answer].outcome == Outcome::Abandoned;
            batch.requests.push_back({each.answer,
                                      {.route = std::move(raw.route),
                                       .body = std::move(raw.request),
                                       .timeout = timeout,
                                       .largestReply = 16 * MiB + 4 * raw.reply.size(),
                                       .delay = Seconds(each.delay),
                                       .hangUpAfter = hungUp ? std::optional(Seconds(taken)) : std::nullopt},
                                      raw.maxTokens,
                                      raw.choice >= EveryChoice || recording.study.answers().hasInputs ? raw.choice : 0,
                                      round.step == step::OneRequest ? round.width : 1,
                                      taken});
        }
    }
}

std::vector<Replay::Reply> Replay::send(const Endpoint& endpoint, const std::function<int()>& labelRound,
                                        const std::stop_token& stop) const {
    const std::string saltEnding = freshSalt();
    // A late copy has to arrive at the same token as it did in the run, so delays stretch as solo answers do.
    double slowdown = 1;
    std::vector<Reply> answered;
    for (const Batch& batch : m_rounds) {
        std::vector<HttpRequest> requests;
        for (const Sent& sent : batch.requests) {
            HttpRequest& request = requests.emplace_back(sent.request);
            request.body = withLongerSalt(request.body.value(), saltEnding);
            request.delay *= slowdown;
        }
        sleepFor(batch.pause, stop);
        const int label = labelRound();
        std::vector<HttpReply> replies(requests.size());
        releaseRound(endpoint, requests, 0,
                     {.finished = [&](std::size_t index, HttpReply reply) { replies[index] = std::move(reply); }},
                     stop);
        throwIfStopped(stop);
        for (std::size_t index = 0; const Sent& sent : batch.requests) {
            const HttpReply& reply = replies[index++];
            for (std::size_t choice = 0; std::cmp_less(choice, sent.choices); ++choice)
                if (const Answer answer =
                        parseReply(reply.body, {reply.status, reply.error, sent.maxTokens, sent.firstChoice + choice})
                            .answer;
                    answer.whole())
                    answered.push_back({sent.recorded, label, answer.payload});
            if (requests.size() == 1 && !reply.abandoned && sent.secondsTaken > 0)
                slowdown = std::clamp(static_cast<double>(reply.endedUs - reply.releasedUs) / 1e6 / sent.secondsTaken,
                                      0.2, 5.0);
        }
    }
    return answered;
}

} // namespace neartie
