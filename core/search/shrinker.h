#pragma once

#include "search/experimenter.h"

namespace neartie {

/// Makes the shape at which one factor of the control differs smaller, one dimension at a time.
class Shrinker {
public:
    /// The control must have an attempt that differs under this factor.
    Shrinker(Experimenter& experimenter, std::string factor);

    /// Tries the shortest answer, the least width and the shortest prompt, and keeps each that still differs.
    void tryMinimumSizes();
    /// Halves the way to the widths and prompts that did not.
    void bisect();
    /// Sends fresh rounds at the smallest shape, and just below each threshold.
    void confirm();

    Shape smallest() const { return m_smallest; }

private:
    enum class Seen { Differs, Same, Unknown };

    Experiment experimentAt(Purpose purpose, Shape shape) const;
    Attempts attemptsOfAnyPurpose(Shape shape) const;
    /// Whether nothing differed at this shape but its requests never overlapped, on a server that was seen to batch.
    /// On a busy machine, short requests can miss each other, and then their width was not really tried.
    bool agreedWithoutOverlap(Shape shape) const;
    /// On a difference, the shape becomes the smallest. Its answers may have been lengthened, to reach its width.
    Seen tryShape(Shape& shape);
    Shape withAnswers(Shape shape, int maxTokens) const;
    Shape withContent(Prompt content) const;
    int promptTokensOf(Shape shape) const;
    void shortenAnswers();
    void bisectWidth();
    void bisectPrompt();

    Experimenter& m_experimenter;
    std::string m_factor;
    Shape m_first; ///< Where shrinking began.
    Shape m_smallest;
    double m_rate = 1; ///< How often an attempt differed there.
    BlockPart m_part;
    /// The largest shapes that stayed the same, each smaller than the smallest in one dimension.
    std::optional<Shape> m_tooNarrow, m_tooShort;
};

/// Of the shapes at which the control differed under this factor, the one that takes the least work.
std::optional<Shape> cheapestDifferingShape(Experimenter& experimenter, std::string_view factor);

/// The part of the factor's blocks that is worth sending, going by where the control differed at this shape.
BlockPart partNeeded(Experimenter& experimenter, std::string_view factor, Shape shape);

/// How many attempts it takes to see a fault that strikes at `rate`, and miss it with at most `chanceOfMissing`.
std::size_t attemptsToCatch(double rate, double chanceOfMissing);

} // namespace neartie
