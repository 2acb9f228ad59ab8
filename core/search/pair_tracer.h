#pragma once

#include "search/pairs_to_trace.h"
#include "search/traced_server.h"

namespace neartie {

/// Sends the rounds of one pair again, to servers with a tracer inside.
class PairTracer {
public:
    /// Hears what is being done, before each start and replay.
    using Reporter = std::function<void(const std::string& stage)>;

    /// `study` is the recording's, but with its folder and its secrets. `file` is read only here.
    PairTracer(const Study& study, const RecordingFile& file, const Recording& recording, PairToTrace asked);

    /// Looks for both answers under the tracer. Throws only Cancelled: whatever else goes wrong is an outcome.
    RecordedTrace trace(RunObserver& observer, const Reporter& report, const std::stop_token& stop);

    struct CloserLook {
        std::string records;
        std::array<std::string, 2> inputs; ///< Of the origin's operator.
    };
    /// Empty if the trace has no origin, if its tracer cannot look closer, or if the origin was not reproduced.
    std::optional<CloserLook> lookCloser(const RecordedTrace& trace, RunObserver& observer, const Reporter& report,
                                         const std::stop_token& stop);

private:
    /// What one start must be sent, and the sides that it is to give: one of the two, or both.
    struct Part {
        ArmId arm{};
        Replay replay;
        std::vector<std::size_t> sides;
        std::string node; ///< Another Slurm node may give other bits.
    };
    /// Orders twins by how well they stand for the answer that was asked for.
    struct Likeness {
        bool isAsked = false;
        bool whole = false;
        std::size_t tokens = 0;
        auto operator<=>(const Likeness&) const = default;
    };
    struct Sought {
        std::array<std::optional<TracedAnswer>, 2> found;
        int replays = 0;
    };

    Sought seek(const Part& part, Tracer tracer, RunObserver& observer, const Reporter& report,
                const std::stop_token& stop);
    Likeness likenessOf(const std::optional<TracedAnswer>& twin, std::size_t side) const;
    /// The answer of the run that has the bits of this one, and can stand for that side.
    std::optional<TracedAnswer> untracedTwinOf(const Replay::Reply& reply, std::size_t side) const;

    const Study& m_study;
    const Recording& m_recording;
    RecordedTrace m_emptyTrace;
    Tracer m_tracer;
    std::vector<Part> m_parts;
    int m_starts = 0;
    int m_nextLabel = 0;
};

} // namespace neartie
