#pragma once

#include "http/client.h"
#include "replies/reply.h"
#include "search/replayed_rounds.h"
#include "store/recording_file.h"

namespace neartie {

/// The rounds of one start that led up to a pair, ready to be sent again byte for byte.
class Replay {
public:
    /// A reply to one of the requests.
    struct Reply {
        AnswerId recorded{}; ///< The answer that the same request got in the run.
        int label = 0;       ///< Of its round.
        PayloadPtr payload;
    };

    /// Both answers must be of one start. They may be the same answer.
    Replay(const RecordingFile& file, const Recording& recording, const Pair& pair);

    /// Gives the whole answers. `labelRound` is called before each round. Throws Cancelled.
    std::vector<Reply> send(const Endpoint& endpoint, const std::function<int()>& labelRound,
                            const std::stop_token& stop) const;

private:
    struct Sent {
        AnswerId recorded{};
        HttpRequest request;
        std::optional<std::int64_t> maxTokens;
        std::size_t firstChoice = 0;
        int choices = 1;
        double secondsTaken = 0;
    };
    struct Batch {
        Seconds pause{0};
        std::vector<Sent> requests;
    };

    std::vector<Batch> m_rounds;
};

} // namespace neartie
