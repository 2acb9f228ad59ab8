#pragma once

#include "analysis/findings.h"
#include "wording/map_text.h"

// Every sentence that is said about findings. The window, the terminal, JSON and the report all take theirs from here,
// and nothing reads one back. Text between backticks is a flag, a key or a command.

namespace neartie {

struct ArmText {
    std::string headline; ///< "Batch width moves this server's answers."
    std::string rate;     ///< How often its answers differed, or what keeps it from a verdict.
    std::string covered;  ///< How far the arm was tried. Empty if it has no answers.
    std::string caveats;  ///< What the evidence could not show. May be empty.
    std::string forks;    ///< May be empty.
    /// For each probe: a sentence or two, with denominators. If it was not measured: why, and how to make it possible.
    std::map<std::string, std::string, std::less<>> probes;
    std::vector<std::string> notes;
    std::vector<std::string> alerts; ///< Notes that belong beside the verdict: a leak, an active sampler.
    std::vector<std::string> errors;
};

struct ComparisonText {
    std::string result;
    std::vector<std::string> warnings;
    std::string summary; ///< The result, the size of the effect, and then the warnings.
    std::string quality; ///< Empty if it was not measured.
};

struct TraceText {
    std::string headline; ///< "FLASH_ATTN_EXT in layer 0 gives different bits when the step grows from 37 rows to 112."
    std::string detail;   ///< Where the origin is, and how large. Or why there is none.
    std::string inside;   ///< The experts that changed, and a drafted fork. May be empty.
    std::string evidence; ///< What was compared, and that it was faithful. Empty if nothing was.
    std::vector<std::string> further; ///< In the order of the findings' own.
};

struct FindingsText {
    // The verdict: one sentence, and a line for each question. A line that has nothing to report tells why.
    std::string headline;
    std::string cause, howOften, smallestCase, operatorLine, cure, next;
    std::vector<std::string> notes; ///< Whatever else changes what a reader should believe.

    std::string sweep;                           ///< "Along ub, answers change at 32 and 64."
    std::vector<ArmText> arms;                   ///< An ArmId indexes it.
    std::map<ArmId, ComparisonText> comparisons; ///< By the arm that is compared with the control.
    IdVector<TraceId, TraceText> traces;
    std::optional<MapText> map;

    /// The six lines with their labels, and then a line for each note.
    Facts lines() const;
    /// The lines but for the last one and the notes, as one paragraph.
    std::string detail() const;
};

FindingsText textOf(const Recording& recording, const Findings& findings);
/// The sentence that leads if the question is only whether the second arm matches its baseline, which is the first.
std::string headlineAgainstBaseline(const Recording& recording, const Findings& findings);
ArmText textOf(const Recording& recording, const Findings& findings, ArmId id);
ComparisonText textOf(const Recording& recording, const Findings& findings, const ArmComparison& comparison);
std::string describe(const Recording& recording, const Findings& findings, const Advice& advice);
/// The arm's command for everyday use, without the port that Neartie chooses.
std::string everydayCommand(const Arm& arm);

} // namespace neartie
