#include "support/simulated_testbed.h"

#include "base/random.h"
#include "model/variations.h"

#include <algorithm>

namespace neartie::test {
namespace {

template <typename Id, typename Item>
Id placeAfterAdding(std::vector<Item>& items, const Item& item) {
    const auto place = std::ranges::find(items, item) - items.begin();
    if (place == std::ssize(items))
        items.push_back(item);
    return idAt<Id>(place);
}

} // namespace

PromptId SimulatedTestbed::addPrompt(const Prompt& prompt) {
    return placeAfterAdding<PromptId>(m_recording.study.prompts, prompt);
}

ArmId SimulatedTestbed::addTrial(const std::vector<std::string>& switches) {
    return placeAfterAdding<ArmId>(m_recording.study.arms, trialOf(study().arms.front(), switches));
}

void SimulatedTestbed::open(PlannedStart start) {
    m_start = m_recording.starts.nextId();
    m_recording.starts.push_back({.arm = start.arm, .pass = start.pass, .engine = "openai", .capabilities = Abilities});
}

std::set<std::string> SimulatedTestbed::texts(PromptId prompt, std::string_view step) const {
    const auto found = m_texts.find({m_start, prompt, std::string(step)});
    return found == m_texts.end() ? std::set<std::string>() : found->second;
}

/// A state's logprobs follow from its number, and in about one state in three the text forks too.
PayloadPtr SimulatedTestbed::payloadOf(std::uint64_t state, bool logprobs) {
    PayloadPtr& payload = m_payloads[{state, logprobs}];
    if (payload)
        return payload;
    Random random(state, std::to_string(m_recording.seed));
    const bool forks = state != 0 && random.below(3) == 0;
    PayloadBuilder builder;
    for (int position = 0; position < 8; ++position) {
        const bool other = forks && position >= 5;
        if (logprobs)
            builder.addToken(position + (other ? 100 : 0), other ? "b" : "a",
                             Logprob::exactly(static_cast<float>(-0.1 * (position + 1) - 1e-3 * random.fraction())));
        builder.appendText(other ? "b" : "a");
    }
    return payload = std::move(builder).build();
}

std::optional<SentRound> SimulatedTestbed::send(const PlannedRound& planned, const std::string& block) {
    const RoundId id = m_recording.rounds.nextId();
    Round round{m_start,         planned.probe,      planned.step, block,         planned.prompt,
                planned.width(), planned.repetition, true,         Witness::Shown};
    round.aim = planned.aim;
    std::vector<RecordedAnswer> answers;
    for (const PlannedRequest& each : planned.requests) {
        const PromptId prompt = each.prompt.value_or(planned.prompt);
        Request request{m_recording.study.prompts[prompt], m_recording.study.request};
        if (request.prompt.isAsClientsSend())
            request.makePlain();
        if (each.edit)
            each.edit(request);
        const SimulatedReply reply = m_behaviour(m_recording.answers.size(), planned.width());
        const std::int64_t began = reply.overlaps ? 0 : 2 * std::ssize(answers);
        const Answer answer{.outcome = Outcome::Whole,
                            .payload = payloadOf(reply.state, request.settings.topLogprobs > 0),
                            .counts = {.reusedTokens = each.warm ? 10 : 0},
                            .timing = {.innerBegin = began, .innerEnd = began + 1},
                            .responder = {.fingerprint = reply.fingerprint}};
        m_texts[{m_start, planned.prompt, planned.step}].insert(answer.payload->text());
        round.answers.push_back(m_recording.answers.nextId());
        m_recording.answers.push_back(
            {answer, id, static_cast<int>(round.answers.size()) - 1, prompt, each.background, each.variant});
        answers.push_back(m_recording.answers.back());
    }
    m_recording.rounds.push_back(round);
    return SentRound{id, round, answers};
}

} // namespace neartie::test
