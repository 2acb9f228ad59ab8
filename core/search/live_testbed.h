#pragma once

#include "runner/runner.h"
#include "runner/session.h"
#include "search/testbed.h"

namespace neartie {

/// Real servers, and a recording on disk.
class LiveTestbed : public Testbed {
public:
    LiveTestbed(Runner& runner, RunObserver& observer, std::stop_token stop)
        : m_runner(runner), m_observer(observer), m_stop(std::move(stop)) {}

    const Study& study() const override { return m_runner.study(); }
    Recording snapshot() const override { return m_runner.snapshot(); }
    double seconds() const override { return secondsSince(m_began); }

    PromptId addPrompt(const Prompt& prompt) override { return m_runner.addPrompt(prompt); }
    ArmId addTrial(const std::vector<std::string>& switches) override;

    void mapKernels(double seconds) override;
    void open(PlannedStart start) override;
    void close() override { end(Status::Finished); }

    std::optional<SentRound> send(const PlannedRound& round, const std::string& block) override;
    void reject(const SentRound& sent, std::string reason) override { m_session->reject(sent, reason); }
    const EarlierAnswers& earlier() const override { return m_session->earlier(); }

private:
    void end(Status status, std::string_view error = {});
    void endingTheStartIfThatThrows(const std::function<void()>& work);

    Runner& m_runner;
    RunObserver& m_observer;
    std::stop_token m_stop;
    Clock::time_point m_began = Clock::now();
    std::unique_ptr<Session> m_session;
};

} // namespace neartie
