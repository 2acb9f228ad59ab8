#pragma once

#include "evidence/payload.h"

#include <string_view>

namespace neartie {

/// What one kind of answer can do, and the words for its parts. The comments give the words for generated text.
struct KindTraits {
    /// It is made token by token, so it has a length that a request can set, and two answers can fork.
    bool isGenerated = false;
    std::string_view position; ///< "position"
    std::string_view entry;    ///< "token"
    std::string_view number;   ///< "logprob"
    std::string_view drift;    ///< "drift"
    std::string_view topDrift; ///< "drift among the likeliest tokens"
    /// Clauses for the two ways in which answers differ: in what a user reads, or only in their numbers.
    std::string_view resultChanged, onlyNumbersChanged;
};

const KindTraits& traitsOf(AnswerKind kind);

} // namespace neartie
