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

/// "42.2%", or "under 0.1%". It has up to four decimals, if it takes so many to show a gap of this size.
std::string percentOf(double probability, double gap);
/// How close the choice of a token was, and how much drift would flip it. At the fork, its rival is the other answer's
/// token, and elsewhere the runner-up. Empty without the logprobs for that.
std::string describeChoice(const Payload& a, const Payload& b, std::size_t position, std::optional<std::size_t> fork);
/// "1,000 answers agree for 102 tokens, then 992 go one way and 8 the other." Empty for an empty tree.
std::string describe(const BranchTree& tree);

/// "alone, start 1" or "width 8, staggered, round 2, copy 3". It leaves out the arm.
std::string describeAnswer(const Recording& recording, AnswerId answer);

} // namespace neartie
