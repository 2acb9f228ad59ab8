// Sentences about single answers, two answers, and the tree of many.
#pragma once

#include "analysis/branches.h"

#include <string>

namespace neartie {

/// "Same tokens, other logprobs from position 0; largest drift 0.15 over 40 positions."
std::string describe(const PairFindings& pair);
std::string describe(const ExpertChange& change);
/// How many choices of experts differ, and the first.
std::string describe(const ExpertChanges& experts);

/// "model (a and b) and prompt_tokens (20 and 31)"
std::string describe(const std::vector<Discrepancy>& discrepancies);

/// Why a fork was judged as it was.
std::string describe(const ForkJudgement& fork, AnswerKind kind);

/// "1,000 answers agree for 102 tokens, then 992 go one way and 8 the other." Empty for an empty tree.
std::string describe(const BranchTree& tree);

/// "alone, start 1" or "width 8, staggered, round 2, copy 3". It leaves out the arm.
std::string describeAnswer(const Recording& recording, AnswerId answer);

} // namespace neartie
