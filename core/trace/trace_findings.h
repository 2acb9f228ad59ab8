// What is computed from a trace, as plain data. Arrays of two hold A's value and B's. Positions count through the whole
// sequence, from the first token of the prompt.
#pragma once

#include "evidence/experts.h"
#include "evidence/fork.h"
#include "model/recording.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// How far one operator's outputs for one token lie apart.
struct DifferenceSize {
    std::size_t differing = 0, of = 0; ///< Of its values.
    double relative = 0;               ///< The length of the difference, over the length of A's output.
    std::array<float, 2> farthest{};   ///< The two values that lie farthest apart.
};

/// The sum behind one value of a matrix product.
struct TracedSum {
    std::size_t terms = 0;
    std::vector<double> firstTerms;
    double exact = 0;
    /// Adding the terms into so many running sums, and then those, gave that side's very bits.
    std::array<std::optional<std::size_t>, 2> runningSums;
};

/// The first operator whose output differs, for the same token in the same context.
struct Origin {
    enum class Kind {
        Kernel,   ///< Everything that it was given is equal.
        Weights,  ///< It read different weights.
        Settings, ///< Its parameters, the types of its inputs or the layout of its weights differ.
        Graphs,   ///< The two sides compute this tensor with other operators.
        Inputs,   ///< It read something else that is not traced, such as other cells of the cache.
    };

    Kind kind = Kind::Kernel;
    std::string op, tensor;
    std::optional<int> layer;
    std::size_t position = 0;
    std::array<std::size_t, 2> rows{}; ///< How many it computed at once.
    bool outputsOnly = false; ///< Those are not all rows of the step, but only the ones whose logits are wanted.
    std::array<std::string, 2> backend;
    std::string weights;
    std::array<std::string, 2> inputTypes, weightsLayout;
    /// The operators that ran since the last tensor that was seen to be equal, and whose outputs could not be compared.
    std::array<std::vector<std::string>, 2> notCompared;

    std::optional<DifferenceSize> size;
    std::optional<TracedSum> sum;        ///< That of `size.farthest`.
    std::optional<double> estimatedSize; ///< `size.relative`, from sketches.
    /// The largest distance of a side's values from the same operator in float64.
    std::array<std::optional<double>, 2> float64Error;
    std::string whyNoInputs; ///< Why the tracer could not save the operator's inputs.
};
std::string_view nameOf(Origin::Kind kind);

/// Operators that differ too, although they were given A's values. Like ones in several layers are one entry.
struct FurtherOrigin {
    std::string op, tensor; ///< Of the first.
    std::vector<int> layers;
    std::size_t position = 0;
    std::size_t rows = 0; ///< Like the backend, this is B's.
    std::string backend;
    std::optional<double> largestSize; ///< Relative.
};

/// How far a layer's outputs for one token lie apart.
struct MapCell {
    std::optional<int> layer; ///< Empty for the logits.
    std::size_t position = 0;
    bool differs = false;
    double size = 0; ///< Relative, and estimated from sketches.
};

/// Which requests shared each step, in the rounds that computed one answer.
struct Schedule {
    /// The rows of one request in one step.
    struct Part {
        std::size_t step = 0, request = 0; ///< Both count from 0.
        std::size_t firstPosition = 0, rows = 0;
        bool decodes = false; ///< If not, these are rows of its prompt.
        bool ofAnswer = false;
    };

    std::vector<Part> parts;
    std::vector<std::size_t> rowsOfSteps;
    std::size_t requests = 0;
    std::size_t widest = 0; ///< The most requests in one step.
    std::optional<std::size_t> stepOfOrigin;
};

struct TraceFindings {
    TraceOutcome outcome = TraceOutcome::Refused;
    std::string unreadable;            ///< Why a faithful trace says nothing all the same.
    std::array<AnswerId, 2> answers{}; ///< Those that were traced, or else those that were asked for.
    bool answersDiffer = false;

    // The rest is set only if `wasRead`.
    std::string tracer;
    std::size_t promptLength = 0; ///< A's.
    std::size_t positions = 0;    ///< Those that were compared.
    std::size_t hashesCompared = 0;
    bool endsAtFork = false;
    bool promptsDiffer = false; ///< The two sides read different tokens, from position `positions` on.
    bool graphsDiffer = false;
    std::vector<std::string> differingWeights;
    std::vector<std::string> unhashed; ///< The kinds of operator whose outputs the tracer could not divide into rows.
    std::optional<ExpertChanges> experts; ///< Set for a model with experts.
    /// Set if the fork is at a token that came without logprobs, as a drafted one does: both answers with the logprobs
    /// that the tracer saw, and the fork as those show it.
    std::array<PayloadPtr, 2> withTracedLogprobs;
    std::optional<ForkJudgement> draftedFork;
    std::optional<Origin> origin;
    std::vector<FurtherOrigin> further;
    std::vector<MapCell> map; ///< By position, and then by layer.
    std::array<Schedule, 2> schedules;

    bool wasRead() const { return outcome == TraceOutcome::Faithful && unreadable.empty(); }
    /// The position whose logits chose this token of the answer.
    std::size_t positionOfToken(std::size_t token) const { return promptLength - 1 + token; }
};

/// A pure function of the recording. It never throws: a file that cannot be read is a finding.
TraceFindings analyseTrace(const Recording& recording, const RecordedTrace& trace);

} // namespace neartie
