#pragma once

#include "analysis/findings.h"

namespace neartie {

/// A stretch of positions on which some answers agree.
struct Branch {
    std::size_t begin = 0, end = 0; ///< Equal for answers that end where others go on.
    std::vector<int> answers;       ///< Sorted.
    std::string text;               ///< The stretch's beginning.
    int parent = -1;
    std::vector<int> children; ///< The commonest first.
};

struct BranchTree {
    std::vector<Branch> branches; ///< The root, then depth first. Empty without answers.
    bool characters = false;      ///< An answer has only text, so positions count characters.
    std::string summary;          ///< "1,000 answers agree for 102 tokens, then 992 go one way and 8 the other."
};

/// The whole, compared answers to the same request as `answer`, of one arm or of all.
std::vector<int> answersLike(const Recording& recording, const Findings& findings, int answer, std::optional<int> arm);
BranchTree branchesOf(const Recording& recording, const std::vector<int>& answers);

/// How long an arm's answers stay with their baselines.
struct Survival {
    struct Step {
        std::size_t position = 0;
        std::size_t forked = 0; ///< At this position.
        std::size_t left = 0;   ///< That have not forked up to and including it.
        int example = 0;
    };
    std::size_t answers = 0;
    std::size_t longest = 0;
    std::vector<Step> steps;
};
/// Of the whole answers that have a baseline. With `characters`, the first differing character stands for the fork.
Survival survivalOf(const Recording& recording, const Findings& findings, int arm, bool characters);

} // namespace neartie
