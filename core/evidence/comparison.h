#pragma once

#include "evidence/payload.h"

#include <optional>
#include <string_view>
#include <vector>

namespace neartie {

enum class Relation { Identical, LogprobsDiffer, TokensDiffer, TextDiffers, CutShort, ExpertsDiffer };
std::string_view nameOf(Relation relation);

/// What changed between two answers. Where several things did, the one that is listed last here is named.
enum class AnswerChange { None, Ending, Experts, Numbers, Tokens, Result };

/// How much of two answers must match.
enum class Scope {
    Everything, ///< Answers to one request form: any difference of fingerprints counts.
    Shared,     ///< Answers of two shapes: only evidence that both carry counts.
    Text,       ///< Answers to two forms of a request: only their texts count.
};

/// Where and how far two answers part. Positions count from 0. Between vectors, the drift is the largest difference of
/// a component, and the fork is the first input whose rank or nearest neighbour changed.
struct Comparison {
    Relation relation = Relation::Identical;
    Grade evidence = Grade::Text;
    std::optional<std::size_t> firstBit;  ///< Takes the top-k into account, and is never after the fork.
    std::optional<std::size_t> fork;      ///< May equal the length of the shorter answer.
    std::optional<std::size_t> firstChar; ///< In characters, not bytes.
    std::size_t positionsCompared = 0;    ///< Positions, up to the fork, where a drift could be measured.
    std::optional<double> maxDrift;       ///< Absolute, of the chosen tokens.
    std::optional<double> meanDrift;
    std::optional<double> minCosine; ///< Of embeddings.

    bool differs() const { return relation != Relation::Identical && relation != Relation::CutShort; }
    AnswerChange change() const;
};

struct CompareOptions {
    Scope scope = Scope::Everything;
    /// One of the two was cut, so only what both hold is compared, and agreement there is only CutShort.
    bool cut = false;

    /// Any difference of fingerprints counts.
    bool strict() const { return scope == Scope::Everything && !cut; }
};

Comparison compare(const Payload& a, const Payload& b, CompareOptions options = {});

using Drifts = std::vector<std::optional<double>>;

/// b's logprob minus a's for the same token, at each position up to and including the fork. Empty where unknown.
Drifts driftByPosition(const Payload& a, const Payload& b);

bool sameToken(const Payload& a, const Entry& ofA, const Payload& b, const Entry& ofB);
/// What `payload` says at `position` about a token of another payload. Absent if that token is not in its top-k.
Logprob lookUp(const Payload& payload, std::size_t position, const Payload& owner, const Entry& token);

} // namespace neartie
