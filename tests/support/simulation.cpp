#include "support/simulation.h"

#include "base/random.h"
#include "probes/plan.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

namespace neartie::test {
namespace {

/// What a simulated server does with a request: 0 is the usual answer, and every other number another state.
struct SimulatedReply {
    std::uint64_t state = 0;
    std::string fingerprint;
};
using Behaviour = std::function<SimulatedReply(std::size_t serial, int width)>;

Behaviour behaviourOf(SimulatedServer kind, Random& random, std::size_t requests) {
    const bool regular = random.below(2) == 0;
    const bool fewStates = random.below(2) == 0;
    const std::size_t period = kind == SimulatedServer::Clock ? 3 + random.below(58) : 5 + random.below(96);
    const std::size_t phase = random.below(period);
    const std::size_t moment = 1 + random.below(requests - 1);
    const double share = 0.1 + 0.4 * random.fraction();
    return [=, &random](std::size_t serial, int width) -> SimulatedReply {
        switch (kind) {
        case SimulatedServer::Clean:
            break;
        case SimulatedServer::Noisy:
            return {fewStates ? random.below(31) : random.next()};
        case SimulatedServer::RareFault:
            return {(regular ? serial % period : random.below(period)) != phase ? 0 : fewStates ? 1 : random.next()};
        case SimulatedServer::LastingChange:
            return {serial < moment ? 0U : 1U};
        case SimulatedServer::Clock:
            return {(serial + phase) / period};
        case SimulatedServer::UnnamedReplicas:
        case SimulatedServer::NamedReplicas: {
            const std::uint64_t replica = regular ? (serial + phase) % 2 : random.fraction() < share ? 1 : 0;
            return {replica, kind == SimulatedServer::NamedReplicas ? std::to_string(replica) : ""};
        }
        case SimulatedServer::WidthFault:
            return {width > 1 && random.fraction() < 0.5 + 1.25 * (share - 0.1) ? 1 + random.below(4) : 0};
        }
        return {};
    };
}

std::string rightCauseOf(SimulatedServer kind) {
    constexpr std::array causes{"", "repeat", "repeat", "time", "time", "backend", "backend", "width"};
    return causes.at(static_cast<std::size_t>(kind));
}

/// Sends a study's plan to a behaviour, and records the answers in memory.
class SimulatedRun : public EarlierAnswers {
public:
    SimulatedRun(const Study& study, std::uint64_t seed, Behaviour behaviour)
        : m_recording{.study = study, .seed = seed, .status = Status::Finished}, m_behaviour(std::move(behaviour)) {
        const PlanContext context{study, study.arms.front(), {.coldRead = true}, seed};
        for (int pass = 0; pass < study.starts; ++pass) {
            m_start = m_recording.starts.nextId();
            m_recording.starts.push_back(
                {.pass = pass, .status = Status::Finished, .engine = "openai", .capabilities = context.capabilities});
            for (const Block& block : planStart(context, pass))
                if (!block.onlyIf || block.onlyIf(*this))
                    for (const PlannedRound& round : block.rounds)
                        send(round, block.name);
        }
    }

    const Recording& recording() const { return m_recording; }

    PayloadPtr solo(PromptId) const override { return nullptr; }
    PayloadPtr reference(PromptId) const override { return nullptr; }
    std::vector<int> tokenize(const std::string&) const override { return {}; }
    bool wasSent(PromptId prompt, std::string_view step) const override { return !texts(prompt, step).empty(); }
    std::set<std::string> texts(PromptId prompt, std::string_view step) const override {
        const auto found = m_texts.find({m_start, prompt, std::string(step)});
        return found == m_texts.end() ? std::set<std::string>() : found->second;
    }

private:
    /// A state's logprobs follow from its number, and in about one state in three the text forks too.
    PayloadPtr payloadOf(std::uint64_t state, bool logprobs) {
        PayloadPtr& payload = m_payloads[{state, logprobs}];
        if (payload)
            return payload;
        Random random(state, std::to_string(m_recording.seed));
        const bool forks = state != 0 && random.below(3) == 0;
        PayloadBuilder builder;
        for (int position = 0; position < 8; ++position) {
            const bool other = forks && position >= 5;
            if (logprobs)
                builder.addToken(
                    position + (other ? 100 : 0), other ? "b" : "a",
                    Logprob::exactly(static_cast<float>(-0.1 * (position + 1) - 1e-3 * random.fraction())));
            builder.appendText(other ? "b" : "a");
        }
        return payload = std::move(builder).build();
    }

    void send(const PlannedRound& planned, const std::string& block) {
        const RoundId id = m_recording.rounds.nextId();
        Round round{m_start,         planned.probe,      planned.step, block,         planned.prompt,
                    planned.width(), planned.repetition, true,         Witness::Shown};
        for (const PlannedRequest& each : planned.requests) {
            Request request{m_recording.study.prompts[planned.prompt], m_recording.study.request};
            if (each.edit)
                each.edit(request);
            const SimulatedReply reply = m_behaviour(m_recording.answers.size(), planned.width());
            const Answer answer{.outcome = Outcome::Whole,
                                .payload = payloadOf(reply.state, request.settings.topLogprobs > 0),
                                .counts = {.reusedTokens = each.warm ? 10 : 0},
                                .timing = {.innerBegin = 0, .innerEnd = 1},
                                .responder = {.fingerprint = reply.fingerprint}};
            m_texts[{m_start, planned.prompt, planned.step}].insert(answer.payload->text());
            round.answers.push_back(m_recording.answers.nextId());
            m_recording.answers.push_back({answer, id, static_cast<int>(round.answers.size()) - 1, planned.prompt,
                                           each.background, each.variant});
        }
        m_recording.rounds.push_back(std::move(round));
    }

    Recording m_recording;
    Behaviour m_behaviour;
    StartId m_start{};
    std::map<std::pair<std::uint64_t, bool>, PayloadPtr> m_payloads;
    std::map<std::tuple<StartId, PromptId, std::string>, std::set<std::string>> m_texts;
};

} // namespace

SimulationResult simulateRuns(SimulatedServer kind, int runs, std::uint64_t seed) {
    const std::array studies{
        Study{.starts = 1, .widths = {1, 2, 4}, .prompts = {{.text = "a"}}, .arms = {{.url = "localhost:1"}}},
        Study{.starts = 3,
              .widths = {1, 2, 4, 8},
              .prompts = {{.text = "a"}, {.text = "b"}},
              .arms = {{.command = {"serve"}}}}};
    std::array<std::size_t, 2> requests{};
    for (std::size_t index = 0; index < studies.size(); ++index)
        requests.at(index) = SimulatedRun(studies.at(index), 1, [](std::size_t, int) { return SimulatedReply(); })
                                 .recording()
                                 .answers.size();

    Random random(seed);
    SimulationResult result{runs};
    const std::string right = rightCauseOf(kind);
    for (int run = 0; run < runs; ++run) {
        const Behaviour behaviour = behaviourOf(kind, random, requests.at(run % 2));
        const ArmFindings arm =
            analyse(SimulatedRun(studies.at(run % 2), random.next(), behaviour).recording()).arms.front();
        const auto named = std::ranges::count(arm.causes, right);
        result.differs += arm.verdict == Verdict::Differs ? 1 : 0;
        result.wrongCause += std::ssize(arm.causes) > named ? 1 : 0;
        result.rightCause += named > 0 ? 1 : 0;
        result.rightCauseOrSuspect += named + std::ranges::count(arm.suspects, right) > 0 ? 1 : 0;
    }
    return result;
}

} // namespace neartie::test
