#pragma once

#include "analysis/findings.h"
#include "http/client.h"
#include "store/recording_file.h"

namespace neartie {

/// A server's steps follow from the step at which each request joins. A recording shows that only through times, so
/// these are the readings of it, the likeliest first.
enum class Joining { AsServerTimedIt, AsReleased, StepsApart, Together };
inline constexpr std::array EveryJoining{Joining::AsServerTimedIt, Joining::AsReleased, Joining::StepsApart,
                                         Joining::Together};

/// The rounds of one start that led up to a pair, ready to be sent again byte for byte, and step for step.
class Replay {
public:
    /// A server that can be held still while a request is sent to it.
    class Target {
    public:
        virtual ~Target() = default;
        virtual const Endpoint& endpoint() const = 0;
        /// Comes before each round. Gives the label that its steps will have.
        virtual int labelRound() = 0;
        /// Orders a hold at the end of the step by which this round has had so many rows of logits. If the server is
        /// held at fewer, it goes on once it has queued what it was sent.
        virtual void holdAt(std::size_t outputs) = 0;
        /// Whether the last order has taken effect.
        virtual bool isHeld() = 0;
    };

    /// A reply to one of the requests.
    struct Reply {
        AnswerId recorded{}; ///< The answer that the same request got in the run.
        std::size_t choice = 0;
        int label = 0; ///< Of its round.
        PayloadPtr payload;
    };

    /// Both answers must be of one start. They may be the same answer.
    Replay(const RecordingFile& file, const Recording& recording, const Pair& pair);

    /// Gives the whole answers. `transit` is the longest that a request may take to reach the server's own process.
    /// Throws Cancelled.
    std::vector<Reply> send(Target& target, Joining joining, Seconds transit, const std::stop_token& stop) const;

private:
    struct Sent {
        AnswerId recorded{};
        HttpRequest request;
        std::optional<std::int64_t> maxTokens;
        std::size_t firstChoice = 0;
        int choices = 1;
        /// For each way of joining: the tokens that its round had given before the request's first step.
        std::array<std::size_t, EveryJoining.size()> joinsAfter{};
    };
    struct ReplayRound {
        Seconds pause{0};
        std::vector<Sent> requests;
    };

    std::vector<ReplayRound> m_rounds;
};

} // namespace neartie
