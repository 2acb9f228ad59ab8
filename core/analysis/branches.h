#pragma once

#include "analysis/findings.h"

namespace neartie {

/// A stretch of positions on which some answers agree.
struct Branch {
    std::size_t begin = 0, end = 0; ///< Equal for answers that end where others go on.
    AnswerIds answers;              ///< Sorted.
    std::string text;               ///< The stretch's beginning.
    int parent = -1;
    std::vector<int> children; ///< The commonest first.
};

struct BranchTree {
    std::vector<Branch> branches; ///< The root, then depth first. Empty without answers.
    bool characters = false;      ///< An answer has only text, so positions count characters.
};

/// The whole, compared answers to the same request as `answer`, of one arm or of all.
AnswerIds answersLike(const Recording& recording, const Findings& findings, AnswerId answer, std::optional<ArmId> arm);
BranchTree branchesOf(const Recording& recording, const AnswerIds& answers);

/// How long an arm's answers stay with their baselines.
struct Survival {
    struct Step {
        std::size_t position = 0;
        std::size_t forked = 0; ///< At this position.
        std::size_t left = 0;   ///< That have not forked up to and including it.
        AnswerId example{};
    };
    std::size_t answers = 0;
    std::size_t longest = 0;
    std::vector<Step> steps;
};
/// Of the whole answers that have a baseline. With `characters`, the first differing character stands for the fork.
Survival survivalOf(const Recording& recording, const Findings& findings, ArmId arm, bool characters);

} // namespace neartie
