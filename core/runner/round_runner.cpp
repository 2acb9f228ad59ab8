#include "runner/round_runner.h"

#include "base/text.h"
#include "engines/gateways.h"
#include "http/rate_limit.h"
#include "model/request_body.h"
#include "model/workload.h"
#include "replies/reply.h"
#include "runner/earlier_answers.h"
#include "runner/work_queue.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

Timing timingOf(const HttpReply& reply, const std::vector<std::size_t>& tokenEventEnds) {
    Timing timing{.released = reply.releasedUs, .ended = reply.endedUs};
    std::vector<std::int64_t> reads;
    for (const std::size_t end : tokenEventEnds) {
        const auto read = std::ranges::lower_bound(reply.arrivals, end, {}, &Arrival::bytes);
        if (read != reply.arrivals.end() && (reads.empty() || reads.back() != read->timeUs))
            reads.push_back(read->timeUs);
    }
    if (!reads.empty()) {
        timing.firstToken = reads.front();
        timing.lastToken = reads.back();
    }
    if (reads.size() >= 4) {
        timing.innerBegin = reads[1];
        timing.innerEnd = reads[reads.size() - 2];
    }
    return timing;
}

/// Several times what any engine sends for so many tokens.
std::size_t largestReplyTo(const Request& request) {
    if (request.prompt.answers().hasInputs)
        return 256 * MiB;
    const auto entries =
        static_cast<std::size_t>(request.settings.maxTokens) * (request.settings.topLogprobs + 4) * request.copies;
    return std::min(16 * MiB + entries * 512, 1024 * MiB);
}

/// What is made from earlier answers can differ between starts and arms, and then it is not the same request.
std::string derivedVariant(const std::string& name, const Request& request) {
    const Digest digest =
        sha256(fmt::format("{}{}{}", request.prompt.text, request.prompt.messages, fmt::join(request.forced, " ")));
    return fmt::format("{} {}", name, toHex(digest).substr(0, 8));
}

/// How to read the reply to a request. One that is sent as it is has its own limit, and may get several answers.
ReplyContext contextOfReply(const Request& request, const std::string& sentBody, int copy) {
    const Json body = request.prompt.isSentAsItIs() ? parseJsonOrNull(sentBody) : Json();
    if (request.prompt.answers().hasInputs) {
        const auto inputs = static_cast<std::int64_t>(inputsOf(body).size());
        return {.maxTokens = std::min(inputs, integerOf(member(body, "top_n")).value_or(inputs)),
                .choice = static_cast<std::size_t>(request.firstInput)};
    }
    return {.maxTokens = limitOfAnswer(body).value_or(request.settings.maxTokens),
            .choice = request.copies == 1 && asksForSeveralAnswers(body) ? EveryChoice + choicesPerPrompt(body) : copy};
}

/// A server that ignores the forcing gives its own answer, which would pass for a measurement.
bool scoresForcedTokens(const Payload& payload, const std::vector<int>& forced) {
    if (payload.size() != forced.size() || !payload.hasIds())
        return false;
    for (std::size_t position = 0; position < forced.size(); ++position)
        if (payload.chosen(position).id != NoId && payload.chosen(position).id != forced[position])
            return false;
    return true;
}

} // namespace

RoundRunner::RoundRunner(const RunContext& context, ArmServer& server, ArmId arm, StartId start)
    : m_context(context), m_server(server), m_arm(arm), m_start(start),
      m_workloadNamesModel(std::ranges::any_of(context.study.prompts, [&](const Prompt& each) {
          return !each.turns.empty() && member(parseJsonOrNull(each.body), "model") == context.study.arms[arm].model;
      })) {}

Request RoundRunner::requestOf(const PlannedRequest& planned, PromptId prompt) const {
    const Study& study = m_context.study;
    Request request{.prompt = study.prompts[prompt],
                    .settings = study.requestFor(study.arms[m_arm]),
                    .cold = !planned.warm,
                    .coldEvenAsItIs = planned.cold,
                    .keepsItsModel = m_workloadNamesModel,
                    .background = planned.background,
                    .copies = planned.copies,
                    .overrides = study.arms[m_arm].request};
    request.settings.stream = request.settings.stream && planned.copies == 1;
    if (const std::optional<AnswerLength>& length = request.prompt.length) {
        request.settings.maxTokens = length->maxTokens;
        request.ignoreEnd = length->ignoreEnd;
        if (length->plain)
            request.makePlain();
    }
    if (planned.edit)
        planned.edit(request);
    return request;
}

std::vector<std::string> RoundRunner::call(const std::vector<Call>& calls) const {
    const Study& study = m_context.study;
    std::vector<std::string> failures;
    for (const Call& each : calls) {
        const HttpReply reply =
            fetch(m_server.endpoint(),
                  {each.route, each.body, Seconds(study.requestFor(study.arms[m_arm]).timeoutSeconds)}, m_context.stop);
        if (reply.status / 100 != 2)
            failures.push_back(fmt::format("{} ({})", nameOf(each),
                                           reply.status == 0 ? "no reply" : fmt::format("HTTP {}", reply.status)));
    }
    return failures;
}

std::optional<RoundRunner::Prepared> RoundRunner::prepare(const PlannedRound& planned) {
    const Study& study = m_context.study;
    const RecordedEarlierAnswers earlier(m_context, m_server.adapter(), m_start);
    const auto timeOf = [pace = m_paces[planned.prompt]](double share) {
        return pace.toFirstToken + share * pace.decoding;
    };
    m_server.adapter().forgetPrompts();
    Prepared prepared;
    for (const PlannedRequest& each : planned.requests) {
        Request request = requestOf(each, each.prompt.value_or(planned.prompt));
        if (each.editFromEarlier && !each.editFromEarlier(request, earlier))
            return std::nullopt;
        // Probes make up other traffic as plain text.
        if (study.answers().hasInputs && !request.prompt.answers().hasInputs)
            request.prompt = withInputs(study.prompts[planned.prompt], Json::array({request.prompt.text}));
        prepared.variants.push_back(each.editFromEarlier && !each.background ? derivedVariant(each.variant, request)
                                                                             : each.variant);
        WireRequest wire = m_server.adapter().build(request);
        prepared.wire.push_back({.route = std::move(wire.route),
                                 .body = std::move(wire.body),
                                 .timeout = Seconds(request.settings.timeoutSeconds),
                                 .largestReply = largestReplyTo(request),
                                 .delay = each.lag ? timeOf(*each.lag) : Seconds(each.delaySeconds),
                                 .hangUpAfter = each.abortAt ? std::optional(timeOf(*each.abortAt)) : std::nullopt});
        prepared.requests.push_back(std::move(request));
    }
    return prepared;
}

Witness RoundRunner::witnessIdle() {
    if (!m_tellsIdle)
        return Witness::Unknown;
    Witness idle = m_server.adapter().idle();
    // A server can take a moment to let go of our own last request. One that stays busy is not waited for each time.
    for (int waitMs = 2; idle == Witness::Refuted && waitMs < (m_wasBusy ? 50 : 2000); waitMs *= 2) {
        sleepFor(std::chrono::milliseconds(waitMs), m_context.stop);
        idle = m_server.adapter().idle();
    }
    m_tellsIdle = idle != Witness::Unknown;
    m_wasBusy = idle == Witness::Refuted;
    return idle;
}

std::optional<SentRound> RoundRunner::run(const PlannedRound& planned, const std::string& block) {
    if (const Clock::time_point now = Clock::now(); now < m_quietUntil)
        sleepFor(m_quietUntil - now, m_context.stop);
    if (planned.pauseSeconds > 0)
        sleepFor(Seconds(planned.pauseSeconds), m_context.stop);
    const std::optional<Prepared> made = prepare(planned);
    if (!made)
        return std::nullopt;
    const Prepared& prepared = *made;
    std::vector<std::string> failedCalls = call(planned.callsBefore);
    SentRound sent{.round = {.start = m_start,
                             .probe = planned.probe,
                             .step = planned.step,
                             .block = block,
                             .prompt = planned.prompt,
                             .width = planned.width(),
                             .repetition = planned.repetition,
                             .idleBefore = witnessIdle(),
                             .beganAtMs = unixTimeMs(),
                             .aim = planned.aim},
                   .firstBody = *prepared.wire.front().body,
                   .failedCalls = std::move(failedCalls)};
    sent.id = m_context.recorder.putRound(sent.round);
    m_live = m_context.live != nullptr && m_context.live->follows(m_start) ? m_context.live : nullptr;
    if (m_live != nullptr) {
        LiveRound live{sent.id, m_arm, describeRound(planned), m_context.study.prompts[planned.prompt].text};
        for (const PlannedRequest& each : planned.requests)
            live.background.push_back(each.background);
        m_live->beginRound(std::move(live));
    }
    release(planned, prepared, sent);
    throwIfStopped(m_context.stop);
    std::ranges::move(call(planned.callsAfter), std::back_inserter(sent.failedCalls));
    sent.round.finished = true;
    m_context.recorder.putRound(sent.round, sent.id);
    if (sent.round.isRepeat() && !planned.requests.front().background && sent.answers.front().whole())
        notePace(planned.prompt, sent.answers.front(), sent.firstBody.size());
    // A server that cannot say when it is idle gets the time to finish what was aborted.
    if (planned.requests.front().abortAt && !m_tellsIdle)
        sleepFor(m_paces[planned.prompt].decoding, m_context.stop);
    return sent;
}

void RoundRunner::release(const PlannedRound& planned, const Prepared& prepared, SentRound& sent) {
    // A round that cannot be stored is not worth finishing.
    std::stop_source halt;
    const std::stop_callback forward(m_context.stop, [&] { halt.request_stop(); });
    const std::stop_callback abandon(planned.abandon, [&] { halt.request_stop(); });
    WorkQueue storing([&] { halt.request_stop(); });
    RoundCallbacks callbacks;
    callbacks.finished = [&](std::size_t index, HttpReply reply) {
        if (const std::optional<Seconds> wait = waitAskedBy(reply))
            m_quietUntil = std::max(m_quietUntil, Clock::now() + std::chrono::ceil<Clock::duration>(*wait));
        if (m_live != nullptr)
            m_live->finish(static_cast<int>(index));
        storing.post([&, index, kept = std::move(reply)] {
            for (int choice = 0; choice < planned.requests[index].copies; ++choice)
                store(planned, prepared, index, choice, kept, sent);
        });
    };
    if (m_live != nullptr)
        callbacks.received = [&](std::size_t index, std::string_view bytes) {
            m_live->push(static_cast<int>(index), bytes);
        };
    releaseRound(m_server.endpoint(), prepared.wire, planned.concurrency, callbacks, halt.get_token());
    storing.finish();
}

void RoundRunner::store(const PlannedRound& planned, const Prepared& prepared, std::size_t index, int choice,
                        const HttpReply& reply, SentRound& sent) {
    const PlannedRequest& place = planned.requests[index];
    const Masker& masker = m_context.masker;
    ReplyContext context = contextOfReply(prepared.requests[index], *prepared.wire[index].body, choice);
    context.httpStatus = reply.status;
    const std::string hanging = reply.abandoned && !place.abortAt && !planned.abandon.stop_requested()
                                    ? signOfHanging(planned, prepared, reply)
                                    : "";
    context.transportError = hanging.empty() ? masker.mask(reply.error) : hanging;
    ParsedReply parsed = parseReply(reply.body, context);
    if (const std::vector<int>& forced = prepared.requests[index].forced;
        !forced.empty() && parsed.answer.whole() && !scoresForcedTokens(*parsed.answer.payload, forced)) {
        context.transportError = NotForced;
        parsed = parseReply(reply.body, context);
    }
    // An error may echo the key. Generated text is evidence, and is never rewritten.
    std::string body =
        parsed.answer.outcome == Outcome::Failed ? masker.mask(reply.body) : masker.maskReply(reply.body);
    if (body != reply.body &&
        parseReply(body, context).answer.payload->fingerprint() != parsed.answer.payload->fingerprint())
        body = reply.body;

    RecordedAnswer answer{std::move(parsed.answer),
                          sent.id,
                          static_cast<int>(index) + choice,
                          place.background ? planned.prompt : place.prompt.value_or(planned.prompt),
                          place.background,
                          prepared.variants[index]};
    answer.error = masker.mask(answer.error);
    if (body != reply.body)
        answer.stamp = parseReply(body, context).answer.stamp;
    m_server.adapter().readHeaders(reply, answer.counts);
    m_server.adapter().noteGateway(reply);
    readGatewayHeaders(reply, answer);
    for (std::string* name : {&answer.responder.model, &answer.responder.fingerprint, &answer.responder.provider})
        *name = masker.mask(*name);
    answer.timing = timingOf(reply, parsed.tokenEventEnds);
    if (reply.abandoned && !answer.whole() && hanging.empty())
        answer.outcome = Outcome::Abandoned;
    sent.answers.push_back(answer);
    m_context.recorder.addAnswer(std::move(answer), {.route = masker.maskRoute(prepared.wire[index].route),
                                                     .request = masker.maskRequest(*prepared.wire[index].body),
                                                     .maxTokens = context.maxTokens,
                                                     .choice = context.choice,
                                                     .transportError = context.transportError,
                                                     .reply = body,
                                                     .arrivals = {reinterpret_cast<const char*>(reply.arrivals.data()),
                                                                  reply.arrivals.size() * sizeof(Arrival)}});
}

std::string RoundRunner::signOfHanging(const PlannedRound& planned, const Prepared& prepared,
                                       const HttpReply& reply) const {
    if (m_costs.empty())
        return {};
    // The requests may be served one at a time, and may be larger than any that has been answered.
    const SoloCost& solo = m_costs.contains(planned.prompt) ? m_costs.at(planned.prompt) : m_costs.begin()->second;
    Seconds expected{0};
    for (std::size_t index = 0; index < prepared.wire.size(); ++index)
        expected += solo.time * prepared.requests[index].copies *
                    std::max({1.0, static_cast<double>(prepared.wire[index].body->size()) / solo.requestBytes,
                              prepared.requests[index].settings.maxTokens / solo.tokens});
    // Of a round that keeps only so many in flight, a request waits for no more than those.
    expected *= std::min(static_cast<double>(planned.width()) / planned.answers(), 1.0);
    constexpr double TimesTooLong = 4;
    const Seconds waited = std::chrono::microseconds(reply.endedUs - reply.releasedUs);
    return waited < TimesTooLong * expected + Seconds(2)
               ? ""
               : fmt::format(
                     "it hung, and was still unanswered after {} s when the run ended, while a solo answer took {} s",
                     figure(waited.count()), figure(solo.time.count()));
}

void RoundRunner::notePace(PromptId prompt, const Answer& answer, std::size_t requestBytes) {
    using Micros = std::chrono::microseconds;
    const Timing& timing = answer.timing;
    const Seconds total = Micros(timing.ended - timing.released);
    if (SoloCost& slowest = m_costs[prompt]; total > slowest.time) {
        const auto tokens = answer.counts.generatedTokens.value_or(static_cast<std::int64_t>(answer.payload->size()));
        const Study& study = m_context.study;
        slowest = {total, static_cast<double>(requestBytes),
                   static_cast<double>(tokens > 0 && study.answers().isGenerated
                                           ? tokens
                                           : study.maxTokensOf(study.arms[m_arm], prompt))};
    }
    Seconds decoding = total * 0.9;
    if (timing.innerBegin)
        decoding = Micros(timing.ended - *timing.firstToken);
    else if (answer.counts.decodeMs > 0.0)
        decoding = std::min(total, Seconds(*answer.counts.decodeMs / 1000));
    m_paces[prompt] = {total - decoding, decoding};
}

} // namespace neartie
