#pragma once

#include "search/testbed.h"

#include <functional>
#include <map>
#include <tuple>

namespace neartie::test {

/// What a simulated server does with a request: 0 is the usual answer, and every other number another state.
struct SimulatedReply {
    std::uint64_t state = 0;
    std::string fingerprint;
    bool overlaps = true; ///< With the other requests of its round.
};
using Behaviour = std::function<SimulatedReply(std::size_t serial, int width)>;

/// Gives rounds to a behaviour in place of a server, and records the answers in memory. No switch has any effect.
class SimulatedTestbed : public Testbed, private EarlierAnswers {
public:
    static constexpr Capabilities Abilities{.coldRead = true};

    SimulatedTestbed(const Study& study, std::uint64_t seed, Behaviour behaviour)
        : m_recording{.study = study, .seed = seed, .status = Status::Finished}, m_behaviour(std::move(behaviour)) {}

    const Study& study() const override { return m_recording.study; }
    Recording snapshot() const override { return m_recording; }
    /// A request takes a second, as a short one does on a small CPU.
    double seconds() const override { return static_cast<double>(m_recording.answers.size()); }
    PromptId addPrompt(const Prompt& prompt) override;
    ArmId addTrial(const std::vector<std::string>& switches) override;
    /// The simulated server has no kernels.
    void mapKernels(double /*seconds*/) override {}
    void open(PlannedStart start) override;
    void close() override { m_recording.starts.back().status = Status::Finished; }
    std::optional<SentRound> send(const PlannedRound& planned, const std::string& block) override;
    void reject(const SentRound&, std::string) override {}
    const EarlierAnswers& earlier() const override { return *this; }

private:
    PayloadPtr solo(PromptId) const override { return nullptr; }
    PayloadPtr reference(PromptId) const override { return nullptr; }
    std::vector<int> tokenize(const std::string&) const override { return {}; }
    bool wasSent(PromptId prompt, std::string_view step) const override { return !texts(prompt, step).empty(); }
    std::set<std::string> texts(PromptId prompt, std::string_view step) const override;
    PayloadPtr payloadOf(std::uint64_t state, bool logprobs);

    Recording m_recording;
    Behaviour m_behaviour;
    StartId m_start{};
    std::map<std::pair<std::uint64_t, bool>, PayloadPtr> m_payloads;
    std::map<std::tuple<StartId, PromptId, std::string>, std::set<std::string>> m_texts;
};

} // namespace neartie::test
