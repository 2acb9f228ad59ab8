#include "search/replay.h"

#include "base/json_values.h"
#include "engines/openai_adapter.h"
#include "model/request_body.h"
#include "replies/reply.h"
#include "search/replayed_rounds.h"
#include "search/usher.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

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

/// How many of an answer's tokens had come by this time in its round.
std::size_t tokensBy(std::int64_t timeUs, const RecordedAnswer& answer, const Exchange& raw) {
    const auto tokens = static_cast<std::size_t>(
        answer.counts.generatedTokens.value_or(static_cast<std::int64_t>(answer.payload->size())));
    if (timeUs >= answer.timing.ended)
        return tokens;
    if (answer.timing.innerBegin && answer.payload->size() > 0) {
        std::size_t bytes = 0;
        for (std::size_t at = 0; at + sizeof(Arrival) <= raw.arrivals.size(); at += sizeof(Arrival)) {
            Arrival arrival;
            std::memcpy(static_cast<void*>(&arrival), &raw.arrivals[at], sizeof arrival);
            bytes = arrival.timeUs <= timeUs ? arrival.bytes : bytes;
        }
        return parseReply(raw.reply.substr(0, bytes), {200, {}, raw.maxTokens, raw.choice}).answer.payload->size();
    }
    // A reply that is not streamed shows only how long its tokens took in all.
    const double decodingUs = std::max(answer.counts.decodeMs.value_or(1000 * secondsTakenBy(answer)) * 1000, 1.0);
    return static_cast<std::size_t>(static_cast<double>(tokens) *
                                    std::max(0.0, 1 - static_cast<double>(answer.timing.ended - timeUs) / decodingUs));
}

/// The middle of the step that read the answer's prompt, when no token of any answer arrives.
std::optional<std::int64_t> middleOfPrefill(const Answer& answer) {
    if (!answer.timing.firstToken || !answer.timing.innerBegin || !answer.counts.promptMs)
        return std::nullopt;
    return *answer.timing.firstToken - static_cast<std::int64_t>(std::clamp(*answer.counts.promptMs, 0.0, 1e9) * 500);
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
        ReplayRound& batch = m_rounds.emplace_back(
            ReplayRound{Seconds(followedPause ? recording.study.investigation.value_or(Limits()).idleSeconds : 0)});
        std::vector<Exchange> earlier;
        const auto tokensOfEarlierBy = [&](std::int64_t timeUs) {
            std::size_t tokens = 0;
            for (std::size_t index = 0; index < earlier.size(); ++index)
                tokens += tokensBy(timeUs, recording.answers[batch.requests[index].recorded], earlier[index]);
            return tokens;
        };
        for (const ReplayedRequest& each : replayed.requests) {
            Exchange raw = file.exchange(each.answer);
            const RecordedAnswer& answer = recording.answers[each.answer];
            // A request joins after the step that is running when it is released.
            const std::size_t asReleased = earlier.empty() ? 0 : tokensOfEarlierBy(answer.timing.released) + 1;
            const std::optional<std::int64_t> prefill = middleOfPrefill(answer);
            const std::size_t asTimed = prefill ? tokensOfEarlierBy(*prefill) : asReleased;
            const std::size_t place = earlier.size();
            earlier.push_back(raw);
            const bool hungUp = answer.outcome == Outcome::Abandoned;
            batch.requests.push_back(
                {each.answer,
                 {.route = std::move(raw.route),
                  .body = std::move(raw.request),
                  .timeout = timeout,
                  .largestReply = 16 * MiB + 4 * raw.reply.size(),
                  .hangUpAfter = hungUp ? std::optional(Seconds(secondsTakenBy(answer))) : std::nullopt},
                 raw.maxTokens,
                 raw.choice >= EveryChoice || recording.study.answers().hasInputs ? raw.choice : 0,
                 round.step == step::OneRequest ? round.width : 1,
                 {asTimed, asReleased, asReleased + place * place, 0}});
        }
    }
}

std::vector<Replay::Reply> Replay::send(Target& target, Joining joining, Seconds transit,
                                        const std::stop_token& stop) const {
    const std::string saltEnding = freshSalt();
    std::vector<Reply> answered;
    for (const ReplayRound& batch : m_rounds) {
        std::vector<HttpRequest> requests;
        std::vector<std::size_t> holds;
        for (const Sent& sent : batch.requests) {
            HttpRequest& request = requests.emplace_back(sent.request);
            request.body = withLongerSalt(request.body.value(), saltEnding);
            holds.push_back(sent.joinsAfter.at(static_cast<std::size_t>(joining)));
        }
        sleepFor(batch.pause, stop);
        const int label = target.labelRound();
        std::vector<HttpReply> replies(requests.size());
        std::optional<Usher> usher;
        RoundCallbacks callbacks{.finished = [&](std::size_t index, HttpReply reply) {
            replies[index] = std::move(reply);
            if (usher)
                usher->noteEnd();
        }};
        if (requests.size() > 1) {
            usher.emplace(target, holds, transit);
            callbacks.releasable = [&] { return usher->releasable(); };
        }
        releaseRound(target.endpoint(), requests, 0, callbacks, stop);
        throwIfStopped(stop);
        for (std::size_t index = 0; const Sent& sent : batch.requests) {
            const HttpReply& reply = replies[index++];
            for (std::size_t choice = 0; std::cmp_less(choice, sent.choices); ++choice)
                if (const Answer answer =
                        parseReply(reply.body, {reply.status, reply.error, sent.maxTokens, sent.firstChoice + choice})
                            .answer;
                    answer.whole())
                    answered.push_back({sent.recorded, choice, label, answer.payload});
        }
    }
    return answered;
}

} // namespace neartie
