#include "runner/session.h"

#include "base/text.h"
#include "model/variations.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace neartie {
namespace {

// Each may take a whole timeout, and a night can go to a server that will never answer.
constexpr int MostFailedSoloRounds = 3;

} // namespace

Session::Session(RunContext context, PlannedStart planned)
    : m_context(std::move(context)),
      m_arm(stoppingWithin(m_context.longestStop, m_context.study.arms[planned.arm])), m_start{.arm = planned.arm,
                                                                                               .pass = planned.pass,
                                                                                               .beganAtMs =
                                                                                                   unixTimeMs()},
      m_id(m_context.recorder.putStart(m_start)),
      m_server(m_context.study, m_arm, m_context.masker,
               {.log = [this](const std::string& line) { m_context.observer.logged(m_start.arm, line); },
                .queued =
                    [this](const std::string& reason) {
                        announce(reason.empty() ? ServerState::Starting : ServerState::Queued, reason);
                    }},
               m_context.stop),
      m_rounds(m_context, m_server, planned.arm, m_id), m_wantedNode(std::move(planned.node)) {}

Status Session::end(Status status, std::string_view error) {
    m_start.status = status;
    m_start.error = m_context.masker.mask(error);
    announce(ServerState::Stopping);
    if (m_context.live != nullptr)
        m_context.live->letGo(m_id);
    m_server.stop();
    if (const std::string reason = m_server.interruption(); status == Status::Failed && !reason.empty()) {
        m_start.facts.push_back({InterruptedFact, reason});
        m_start.error = fmt::format("Slurm ended the job ({}). What was measured is kept, so resume the run.", reason);
    }
    m_start.endedAtMs = unixTimeMs();
    save();
    announce(status == Status::Failed ? ServerState::Failed : ServerState::Stopped, m_start.error);
    return status;
}

void Session::open() {
    announce(ServerState::Starting);
    m_server.open(m_start.facts, m_wantedNode);
    if (const std::string& doubt = m_server.adapter().doubtAboutModel(); !doubt.empty())
        throw StartError(doubt);
    askForVectorsIfServed();
    m_start.engine = m_server.engine().name;
    m_start.capabilities = capabilitiesForStudy();
    noteOverriddenFields();
    for (const std::string& sentence : m_context.study.notes)
        note(sentence);
    m_earlier.emplace(m_context, m_server.adapter(), m_id);
    notePromptTokens();
    noteResumption();
    save();
    announce(ServerState::Ready, m_context.masker.mask(m_server.endpoint().root));
}

void Session::askForVectorsIfServed() {
    static std::mutex oneStartAtATime;
    const std::scoped_lock lock(oneStartAtATime);
    const std::vector<Prompt>& given = m_context.study.prompts;
    if (std::ranges::any_of(given, &Prompt::isSentAsItIs) ||
        m_context.recorder.read([](const Recording& all) { return !all.rounds.empty(); }))
        return;
    std::vector<Prompt> requests;
    for (const Prompt& prompt : given) {
        const std::optional<Prompt> request = m_server.adapter().requestForVectors(prompt.text);
        if (!request)
            return;
        requests.push_back(*request);
    }
    note(fmt::format("The server gives vectors, so each prompt was sent to {}, and no text was generated.",
                     requests.at(0).route));
    m_context.replacePrompts(std::move(requests));
}

/// A request for vectors is sent as it is, so the engine's ways of changing a request do not apply.
Capabilities Session::capabilitiesForStudy() {
    return m_context.study.answers().hasInputs ? Capabilities() : m_server.adapter().capabilities();
}

void Session::noteOverriddenFields() {
    std::set<std::string> names;
    for (const Prompt& prompt : m_context.study.prompts)
        for (const std::string& name : overriddenFieldsOf(prompt))
            names.insert(name);
    if (!names.empty())
        note(fmt::format("The prompts came with their own {}. The study's and the arm's settings were sent instead.",
                         listed(std::vector(names.begin(), names.end()))));
}

void Session::notePromptTokens() {
    if (m_context.study.answers().hasInputs)
        return;
    constexpr std::size_t MostPromptsTokenised = 16;
    const Study& study = m_context.study;
    std::vector<int> all;
    for (std::size_t index = 0; index < std::min(study.givenPrompts().size(), MostPromptsTokenised); ++index) {
        const std::vector<int> ids = m_server.adapter().promptTokens({study.prompts[index], study.requestFor(m_arm)});
        if (ids.empty())
            return;
        all.insert(all.end(), ids.begin(), ids.end());
    }
    const std::string hash = toHex(sha256(fmt::format("{}", fmt::join(all, " "))));
    m_start.facts.push_back({PromptTokensFact, fmt::format("{}, with SHA-256 {}", all.size(), hash.substr(0, 16))});
}

void Session::noteResumption() {
    const bool resumed = m_context.recorder.read([&](const Recording& all) {
        for (int id = m_id; id-- > 0;)
            if (const Start& earlier = all.starts[StartId{id}]; earlier.arm == m_start.arm && earlier.metServer())
                return std::cmp_less(id, m_context.startsBefore);
        return false;
    });
    if (resumed)
        m_start.facts.push_back({ResumedFact, "yes"});
}

std::optional<SentRound> Session::send(const PlannedRound& planned, const std::string& block) {
    throwIfStopped(m_context.stop);
    std::optional<SentRound> sent = m_rounds.run(planned, block);
    for (std::string change; sent && !(change = adaptTo(*sent)).empty(); sent = m_rounds.run(planned, block)) {
        m_start.capabilities = capabilitiesForStudy();
        reject(*sent, change);
    }
    for (const std::string& failure : sent ? sent->failedCalls : std::vector<std::string>()) {
        if (std::ranges::count(m_start.facts, Fact{CallFailedFact, m_context.masker.mask(failure)}) == 0) {
            m_start.facts.push_back({CallFailedFact, failure});
            save();
        }
    }
    saveLog();
    if (sent)
        giveUpIfHopeless(*sent);
    return sent;
}

void Session::reject(const SentRound& sent, std::string_view reason) {
    note(reason);
    save();
    Round round = sent.round;
    round.step = step::Rejected;
    m_context.recorder.putRound(round, sent.id);
    m_failedRoundsInARow = 0;
}

std::string Session::adaptTo(const SentRound& sent) {
    Adapter& adapter = m_server.adapter();
    if (adapter.bypassesGatewayCache() && !std::exchange(m_bypassesGatewayCache, true)) {
        const std::string bypass = "The server is behind LiteLLM, so requests asked it not to use its cache.";
        if (std::ranges::any_of(sent.answers, [](const Answer& answer) { return answer.stamp.fromCache; }))
            return bypass;
        note(bypass);
    }
    for (const RecordedAnswer& answer : sent.answers) {
        // Only these statuses blame the request: a client error other than a rate limit, or "not implemented".
        if (answer.httpStatus < 400 || answer.httpStatus == 429 || answer.httpStatus > 501 || answer.httpStatus == 500)
            continue;
        // Once there is an answer, a compared request must stay as it is, or the next could not be compared with it.
        if (!m_answeredOwnForm && !isSentAsItIs(sent))
            return adapter.dropRejectedField(sent.firstBody, answer.error);
        if (answer.background)
            return adapter.dropRejectedSeed(answer.error);
    }
    return {};
}

void Session::giveUpIfHopeless(const SentRound& sent) {
    const auto broke = [](const Answer& answer) { return answer.failed() && answer.outcome != Outcome::Empty; };
    // An answer that was cut in good order can still show a difference. One that never ends has no ending.
    const auto cameToNothing = [&](const Answer& answer) {
        return answer.failed() &&
               (answer.outcome != Outcome::Cut || answer.payload->ending().empty() || answer.payload->text().empty());
    };
    if (std::ranges::any_of(sent.answers, broke)) {
        // A dying server closes its sockets a moment before it is seen to have ended.
        if (m_arm.launched())
            sleepFor(Seconds(0.1), m_context.stop);
        m_server.checkAlive();
    }
    if (!std::ranges::all_of(sent.answers, cameToNothing)) {
        m_answered = true;
        m_answeredOwnForm = m_answeredOwnForm || (!isSentAsItIs(sent) && sent.round.step != step::WarmUp);
        m_failedRoundsInARow = 0;
        m_failedPrompts.clear();
        return;
    }
    if (!sent.round.isRepeat())
        return;
    const Answer& last = sent.answers.front();
    m_failedPrompts.insert(sent.round.prompt);
    // One prompt may fail where others do not, as when it is too long.
    const bool othersMayWork =
        (last.httpStatus == 400 || last.httpStatus == 500 || last.outcome == Outcome::Empty) &&
        m_context.study.prompts.size() > 1 &&
        (m_answered ||
         m_failedPrompts.size() < std::min<std::size_t>(m_context.study.givenPrompts().size(), MostFailedSoloRounds));
    if (++m_failedRoundsInARow < MostFailedSoloRounds || othersMayWork)
        return;
    const bool refusesTemperature = last.httpStatus == 400 && contains(lowercase(last.error), "temperature");
    throw StartError(fmt::format(
        "{} solo requests in a row failed, so this start was given up. The last: {}.{}{}", m_failedRoundsInARow,
        last.error.substr(0, last.error.find_last_not_of('.') + 1),
        refusesTemperature && m_start.engine == messagesEngine().name
            ? " This model takes no temperature of 0, so it samples its answers, and they are meant to differ. Name a model that takes one."
        : refusesTemperature
            ? R"( A reasoning model may take temperature 0 only with extra = { reasoning_effort = "none" } in the request.)"
        : last.httpStatus == 404
            ? " Check the URL and the model. If the server gives embeddings, end its URL in /v1/embeddings."
        : contains(last.error, "is pinned to") ? " Name that model with --model, or with `model` in the arm."
                                               : "",
        m_arm.launched() ? m_server.log().tail() : ""));
}

void Session::save() {
    for (Fact& fact : m_start.facts)
        fact = m_context.masker.mask(fact);
    saveLog();
    m_context.recorder.putStart(m_start, m_id);
}

void Session::saveLog() {
    if (const std::string lines = m_server.log().take(); !lines.empty())
        m_context.recorder.addLog(m_id, lines);
}

void Session::announce(ServerState state, const std::string& detail) {
    m_context.observer.serverChanged(m_start.arm, m_start.pass, state, detail);
}

} // namespace neartie
