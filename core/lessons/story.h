#pragma once

// A traced recording, told for someone who has never heard of floating point. The window and the web page both show it.

#include "report/card.h"

namespace neartie {

/// Asked before a result is shown.
struct Guess {
    std::string question;
    std::vector<std::string> options;
    std::size_t right = 0;
};

/// A few steps of a server in which the learner's request is being written, and another request arrives.
struct BatchSketch {
    /// What happens if the other request arrives at one step.
    struct Arrival {
        std::vector<std::size_t> otherRows; ///< In each step. The learner's request has one more.
        bool crosses = false;               ///< The watched step reaches the boundary.
        std::string sentence;
    };

    std::size_t watchedStep = 0;
    std::size_t boundary = 0;
    std::vector<Arrival> arrivals; ///< By step.
};

/// One number, as A and B computed it.
using TwoFloats = std::array<float, 2>;

/// How far the two runs lie apart at each stage of the model.
struct Growth {
    struct Stage {
        std::string name, reading; ///< Only the first and the last have a reading.
        double height = 0;         ///< From 0 to 1.
    };

    std::string title;
    std::vector<Stage> stages;
};

using Illustration = std::variant<std::monostate, ForkPicture, BatchSketch, Table, TwoFloats, Growth>;

struct Chapter {
    enum class Topic { TwoAnswers, Batch, Calculator, Sum, Bits, Growth, Word, Cure, Cache };

    Topic topic = Topic::TwoAnswers;
    std::string title, introduction;
    Illustration shownFirst;
    Guess guess;
    // These are shown once the learner has guessed.
    Illustration result;
    std::string explanation;
};

/// Why the recording cannot be told as a story. Empty if it can.
std::string obstacleToTelling(const Findings& findings);
/// It has the chapters for which the recording has the evidence. Throws Error if there is an obstacle.
std::vector<Chapter> storyOf(const Recording& recording, const Findings& findings, const FindingsText& text);

/// "Right." or what the right option is.
std::string replyTo(const Guess& guess, std::size_t chosen);

} // namespace neartie
