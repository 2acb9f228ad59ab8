#pragma once

#include "evidence/payload.h"
#include "model/ids.h"

#include <array>
#include <memory>
#include <string>
#include <string_view>

namespace neartie {

/// How running a pair of answers again under a tracer ended.
enum class TraceOutcome {
    Faithful,       ///< Both sides came, with the bits of untraced answers.
    Unfaithful,     ///< One side came only while the tracer did not pause the graph.
    NotReproduced,  ///< One side was not reproduced, with pauses or without.
    OnlyWithFusion, ///< The same steps gave the difference with fused kernels, and did not without them.
    Refused,        ///< The server or the answers cannot be traced.
};
std::string_view nameOf(TraceOutcome outcome);

/// One side of a faithful trace.
struct TracedAnswer {
    AnswerId answer{}; ///< The untraced answer whose bits the traced one had, or that `anew` stands for.
    int round = 0;     ///< The label that its steps have in the file.
    /// For how many tokens it had them. If that is not all, they include the first at which B differs from A.
    std::size_t tokens = 0;
    /// What the tracer wrote, as docs/trace.md describes it. Never null. Copies of a recording share it.
    std::shared_ptr<const std::string> file = std::make_shared<const std::string>();
    /// Set if no answer of the run had its bits. It is then the answer that the same steps gave without pauses.
    PayloadPtr anew;
};

/// The evidence of tracing one pair. The traced starts are no part of the run, and none of its verdicts rests on them.
struct RecordedTrace {
    std::array<AnswerId, 2> asked{}; ///< A and B.
    std::string cause;               ///< The factor or arm that the pair was chosen to show. May be empty.
    TraceOutcome outcome = TraceOutcome::Refused;
    std::string refusal;        ///< Completes the sentence "Cannot trace, because ...".
    int missingSide = 0;        ///< The side that was not reproduced: 0 for A, 1 for B.
    int replays = 0;            ///< How often that side's rounds were sent under the tracer.
    bool withoutFusion = false; ///< Fused kernels were turned off, for the traced answers and the untraced ones.
    std::array<TracedAnswer, 2> sides;
    std::string closerLook; ///< What the tracer wrote when it was run again to measure the origin.
};

} // namespace neartie
