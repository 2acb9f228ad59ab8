// Which set of switches to try next. This only chooses: it sends nothing.
#pragma once

#include "analysis/investigation.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// Each is flags, or NAME=value. They are in the order in which they were first proposed.
using Switches = std::vector<std::string>;

/// A set that was tried, and what its trial has shown.
struct TriedSet {
    Switches switches;
    Trial trial;
};

class SwitchSets {
public:
    /// A switch of the user's. Each is tried, even if another has cured everything.
    void addGiven(const std::string& given);
    /// Switches that the engine is known to have against this factor.
    void addRemedy(const std::string& factor, const Switches& switches);
    std::size_t candidates() const { return m_candidates.size(); }

    /// The next set that is likely to help: partial cures together, and then single candidates against what remains.
    std::optional<Switches> nextLikely(const std::vector<TriedSet>& tried,
                                       const std::vector<std::string>& toCure) const;
    /// The next of the others: the remaining candidates, all together, the best set less a switch, and then pairs of
    /// the user's switches. A switch may help only with another.
    std::optional<Switches> nextUnlikely(const std::vector<TriedSet>& tried) const;

private:
    struct Candidate {
        Switches switches;
        std::string factor; ///< Empty for the user's.
    };

    /// Empty if the two give one flag different values.
    std::optional<Switches> together(const Switches& a, const Switches& b) const;
    std::optional<Switches> bestCombination(const std::vector<TriedSet>& tried,
                                            const std::vector<std::string>& toCure) const;

    std::vector<Candidate> m_candidates;
    Switches m_order;
};

} // namespace neartie
