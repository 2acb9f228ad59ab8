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

    /// Looks for both answers under the tracer. If other answers come, the same steps are run without pauses, to show
    /// that the tracer is not their cause. Throws only Cancelled: whatever else goes wrong is an outcome.
    RecordedTrace trace(RunObserver& observer, const Reporter& report, const std::stop_token& stop);

    struct CloserLook {
        std::string records;
        std::array<std::string, 2> inputs; ///< Of the origin's operator.
    };
    /// Comes after `trace`, whose steps it runs again. Empty if the trace has no origin, if its tracer cannot look
    /// closer, or if the origin was not reproduced.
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
    /// What each part's start gave.
    struct Played {
        std::vector<Replay::Reply> replies;
        std::vector<std::string> files;
    };
    using Playing = std::vector<Played>;
    /// The replies that stand for A and B. One that is missing is null.
    using Chosen = std::array<const Replay::Reply*, 2>;

    std::unique_ptr<TracedServer> start(const Part& part, TracerOrders::Task task, RunObserver& observer,
                                        const std::stop_token& stop);
    std::size_t partOf(std::size_t side) const { return std::min(side, m_parts.size() - 1); }
    bool mayBeMeasuredAnew(std::size_t side) const;
    Chosen choose(const Playing& playing) const;
    /// The replies to the same requests in another playing, as far as they have the same bits.
    Chosen sameIn(const Playing& other, const Chosen& chosen) const;
    /// The answer of the run that has the bits of this reply, and can stand for that side.
    std::optional<AnswerId> recordedTwinOf(const Replay::Reply& reply, std::size_t side) const;
    RecordedTrace faithfulTrace(const Playing& traced, const Chosen& chosen) const;
    RecordedTrace search(const std::function<Playing(TracerOrders::Task)>& play);

    const Study& m_study;
    const Recording& m_recording;
    RecordedTrace m_emptyTrace;
    Tracer m_tracer;
    std::vector<Part> m_parts;
    int m_starts = 0;

    // How the rounds were last sent.
    Joining m_joining = Joining::AsServerTimedIt;
    Seconds m_transit{0.02};
    bool m_withoutFusion = false;
};

} // namespace neartie
