#pragma once

#include "runner/live_feed.h"

#include <optional>

namespace neartie {

/// What the copies of the current round have said, and where they part. It is for watching: it sees only bytes, and
/// no finding rests on it.
class LiveTexts {
public:
    struct Fork {
        std::size_t position = 0;
        std::size_t begin = 0, end = 0; ///< The token's bytes.
    };
    struct Copy {
        bool background = false;
        bool dropped = false;
        std::string bytes;
        std::vector<std::size_t> ends; ///< Of each token, in `bytes`.
        std::optional<Fork> fork;      ///< Against the reference.
        std::size_t agreed = 0;        ///< Bytes known to equal the reference's.
    };

    void apply(const LiveUpdate& update);
    const std::vector<Copy>& copies() const { return m_copies; }

private:
    void seekFork(Copy& copy) const;

    RoundId m_round{-1};
    int m_reference = -1; ///< The first copy that is not in the background.
    std::vector<Copy> m_copies;
};

} // namespace neartie
