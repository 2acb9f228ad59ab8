#pragma once

#include "probes/plan.h"
#include "runner/arm_server.h"
#include "runner/run_context.h"

#include <map>

namespace neartie {

/// A round as it was recorded.
struct SentRound {
    RoundId id{};
    Round round;
    std::vector<RecordedAnswer> answers; ///< In the order of their arrival.
    std::string firstBody;               ///< Of the first request.
    std::vector<std::string> failedCalls;
};

/// Sends the rounds of one start, and records each answer as it arrives.
class RoundRunner {
public:
    RoundRunner(const RunContext& context, ArmServer& server, ArmId arm, StartId start);

    /// Empty if the round needs an answer that is missing. Throws Cancelled on a stop, after recording what arrived.
    std::optional<SentRound> run(const PlannedRound& planned, const std::string& block);

private:
    struct Prepared {
        std::vector<Request> requests;
        std::vector<HttpRequest> wire;
        std::vector<std::string> variants;
    };

    /// How long a solo answer takes to reach its first token, and from there to its last.
    struct Pace {
        Seconds toFirstToken{0};
        Seconds decoding{0};
    };

    /// The slowest whole answer that a prompt got alone.
    struct SoloCost {
        Seconds time{0};
        double requestBytes = 1, tokens = 1;
    };

    std::optional<Prepared> prepare(const PlannedRound& planned);
    Request requestOf(const PlannedRequest& planned, PromptId prompt) const;
    /// Gives the calls that failed, each with its reason.
    std::vector<std::string> call(const std::vector<Call>& calls) const;
    Witness witnessIdle();
    void release(const PlannedRound& planned, const Prepared& prepared, SentRound& sent);
    void store(const PlannedRound& planned, const Prepared& prepared, std::size_t index, int choice,
               const HttpReply& reply, SentRound& sent);
    void notePace(PromptId prompt, const Answer& answer, std::size_t requestBytes);
    /// Why a request that the end of the run cut off counts as hung. Empty if it may only have been slow.
    std::string signOfHanging(const PlannedRound& planned, const Prepared& prepared, const HttpReply& reply) const;

    const RunContext& m_context;
    ArmServer& m_server;
    ArmId m_arm;
    StartId m_start;
    /// The arm's model is one that the workload asks for, so no request of the workload is given it in place of its
    /// own.
    bool m_workloadNamesModel;
    LiveFeed* m_live = nullptr; ///< Null if nobody watches this round.
    std::map<PromptId, Pace> m_paces;
    std::map<PromptId, SoloCost> m_costs;
    Clock::time_point m_quietUntil; ///< A rate limit asked for no request before this.
    bool m_tellsIdle = true;
    bool m_wasBusy = false;
};

} // namespace neartie
