#pragma once

#include "analysis/attempts.h"
#include "probes/plan.h"

#include <string>
#include <vector>

namespace neartie {

/// The rounds of a block that are sent. By default, all.
struct BlockPart {
    /// If set, the block ends with the last round of this step that asks the prompt itself.
    std::string lastStep;
    /// Whether to leave out the rounds at its beginning that ask the prompt itself, before those with variants of it.
    bool beginsAtVariants = false;
};

/// A block from each of some probes, at one shape.
struct Experiment {
    Purpose purpose = Purpose::Find;
    Shape shape;
    std::vector<std::string> probes;
    ArmId arm = ControlArm;
    BlockPart part;
    /// The shape is Neartie's choice, so a server that finds it too large is not at fault.
    bool mayBeRefused = false;
    /// If set, rounds of this step are left out.
    std::string skippedStep;
};

/// The blocks of one repetition. `last` is the block that the server has just been sent. It is null if the start has no
/// baseline for this prompt yet, and the blocks then begin with one.
std::vector<Block> planExperiment(const PlanContext& context, const Experiment& experiment, int repetition,
                                  const Block* last);

/// Repetitions are numbered within an arm and a shape, whatever their purpose, because probes vary their rounds by it.
int nextRepetitionOf(const Recording& recording, const Experiment& experiment);

/// How many blocks of this probe were sent to their end, with the experiment's arm, purpose and shape.
int repetitionsSentOf(const Recording& recording, const Experiment& experiment, std::string_view probe);

/// Whether the server has turned down a round of this arm and shape.
bool wasRefusedBefore(const Recording& recording, const Experiment& experiment);

} // namespace neartie
