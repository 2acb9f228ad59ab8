#pragma once

// The card: one picture that tells a finding with no caption. This is its content, and the window's code paints it.

#include "analysis/tries.h"
#include "report/document.h"

namespace neartie {

inline constexpr const char* CardFigure = "card.png";
inline constexpr const char* DarkCardFigure = "card-dark.png";

/// Two answers to one prompt, where they part.
struct ForkPicture {
    /// The token that one side chose at the fork, and the probability that each side gave it.
    struct Choice {
        std::string token;
        std::array<std::optional<double>, 2> probability;
        std::array<std::string, 2> percent{"not listed", "not listed"};
    };

    std::string prompt;
    std::vector<Excerpt> answers; ///< A and B, if they are text.
    std::vector<Choice> choices;  ///< A's and B's, if they fork and have logprobs there.
    std::string remark;           ///< How they differ, where `choices` does not show that.
};

ForkPicture forkPictureOf(const Recording& recording, const Findings& findings, const Pair& pair);

/// The clearest pair. But an investigation prefers a fork in the answers to one of its prompts to a fork in those to a
/// request that a probe derived from it, which a reader cannot see.
std::optional<Pair> pairToShow(const Recording& recording, const Findings& findings);

struct CardContent {
    Verdict verdict = Verdict::Inconclusive;
    std::string status; ///< "differs", or that it is exploration.
    std::string headline;
    ForkPicture fork;
    Facts lines;
    std::string versions;
};

CardContent cardOf(const Recording& recording, const Findings& findings, const FindingsText& text,
                   const std::optional<Pair>& pair);
/// Of all tries with the settings of the one at this place. If those match, and tries with other switches did not, the
/// card tells of both.
CardContent cardOfTry(const Recording& recording, const TriesFindings& found, std::size_t place);

/// What was measured, on what. It has no path in it, because pictures get posted.
std::string provenanceOf(const Recording& recording);

} // namespace neartie
