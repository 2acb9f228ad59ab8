// Figures that only the published tables need, so they are computed on demand.
#pragma once

#include "analysis/findings.h"

namespace neartie {

/// One prompt's whole answers under load, set against each other and not against a solo answer.
struct TextsUnderLoad {
    PromptId prompt{};
    std::size_t answers = 0, texts = 0, commonest = 0;
    std::optional<std::size_t> fork; ///< The first place at which any two part.
    bool inTokens = true;            ///< If not, that is a character.
    /// How many answers have each token or character there, the commonest first. An empty one is the answer's end.
    std::vector<std::pair<std::size_t, std::string>> split;
};

/// From the probe `load` or, if the arm has none, from the wide rounds of `width`.
std::vector<TextsUnderLoad> textsUnderLoadIn(const Recording& recording, const ArmFindings& arm);

/// For each position that some copy of a wide round reached before its fork: the largest drift up to there.
std::vector<double> largestDriftSoFar(const Recording& recording, const ArmFindings& arm);

} // namespace neartie
