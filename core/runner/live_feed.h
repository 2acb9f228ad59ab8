#pragma once

#include "evidence/payload.h"
#include "model/ids.h"

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

struct LiveRound {
    RoundId id{-1};
    ArmId arm{};
    std::string title; ///< "width 4, staggered, round 2"
    std::string prompt;
    std::vector<bool> background; ///< For each copy: whether it is a background request, compared with nothing.
};

/// What one copy has said since the last drain.
struct LiveTokens {
    int copy = 0;
    std::vector<std::string> tokens; ///< Their bytes. From a server that sends only text: its chunks.
    bool dropped = false;            ///< The feed overflowed, and nothing more of this copy will come.
    PayloadPtr payload;              ///< The same tokens, with their logprobs.
    bool isFromTheStart = false;     ///< `payload` also has those of earlier drains.
};

struct LiveUpdate {
    LiveRound round;
    std::vector<LiveTokens> copies;
};

/// Tokens for watching, never for analysis. It is bounded: when the reader falls behind, it drops.
class LiveFeed {
public:
    /// The feed shows one start at a time. This says whether it shows this one, which it then does until `letGo`.
    bool follows(StartId start);
    void letGo(StartId start);

    void beginRound(LiveRound round);
    /// Only copies bytes, because the thread that releases requests calls it.
    void push(int copy, std::string_view bytes);
    void finish(int copy);
    /// Parses what has arrived: an update for each round that began or went on. For one reader, on a timer.
    std::vector<LiveUpdate> drain();

private:
    struct Stream {
        std::string unread;
        bool dropped = false;
        bool finished = false;
    };
    struct Pending {
        LiveRound round;
        std::map<int, Stream> streams;
        bool announced = false;
    };

    std::mutex m_mutex;
    std::optional<StartId> m_followed;
    std::vector<Pending> m_pending;
    std::size_t m_bytes = 0;
    std::map<int, std::size_t> m_shown; ///< Tokens given out, by copy. Only drain() uses it.
};

} // namespace neartie
