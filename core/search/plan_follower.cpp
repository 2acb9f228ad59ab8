#include "search/plan_follower.h"

#include "analysis/attempts.h"
#include "base/text.h"
#include "probes/probe.h"
#include "runner/session.h"
#include "search/progress_meter.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <set>
#include <utility>

namespace neartie {
namespace {

/// The blocks that an earlier start of the same pass got to the end of.
std::set<std::string> blocksDone(const Recording& recording, const PlannedStart& planned) {
    const std::set<BlockId> interrupted = interruptedBlocksOf(recording);
    std::set<std::string> done;
    for (const Round& round : recording.rounds)
        if (const Start& start = recording.starts[round.start];
            start.arm == planned.arm && start.pass == planned.pass && !interrupted.contains({round.start, round.block}))
            done.insert(round.block);
    return done;
}

bool isFinished(const Recording& recording, const PlannedStart& planned) {
    return std::ranges::any_of(recording.starts, [&](const Start& start) {
        return start.arm == planned.arm && start.pass == planned.pass && start.status == Status::Finished;
    });
}

/// Starts that run one after another.
using Lane = std::vector<PlannedStart>;

/// Where several jobs may run at once, each pass on each cluster is a lane. A lane keeps to one node, so every arm
/// meets every node equally often. All other starts share one lane, since one server runs on a machine at a time.
std::deque<Lane> lanesOf(const Study& study, const std::vector<PlannedStart>& starts) {
    std::deque<Lane> lanes;
    std::map<std::string, std::size_t> places;
    for (const PlannedStart& start : starts) {
        const Arm& arm = study.arms[start.arm];
        const std::string key = study.nodes > 1 && arm.slurm ? fmt::format("{} {}", start.pass, arm.place()) : "";
        if (places.try_emplace(key, lanes.size()).second)
            lanes.emplace_back();
        lanes[places[key]].push_back(start);
    }
    return lanes;
}

class PlanFollower {
public:
    PlanFollower(Runner& runner, std::optional<Seconds> budget, RunObserver& observer, std::stop_token stop)
        : m_runner(runner), m_budget(budget), m_observer(observer), m_stop(std::move(stop)),
          m_before(runner.snapshot()), m_meter(observer, std::min(runner.study().nodes, runner.study().starts)) {}

    Status run() {
        const Study& study = m_runner.study();
        std::vector<PlannedStart> starts = planStarts(study, m_before.seed);
        std::erase_if(starts, [&](const PlannedStart& start) { return isFinished(m_before, start); });
        // Until a server is met, the estimate assumes that it can do everything.
        for (const PlannedStart& start : starts)
            m_meter.plan(start,
                         sizeByProbe(contextOf(start, {true, true, true}), start.pass, blocksDone(m_before, start)));
        if (study.nodes > 1 && !starts.empty() && std::ranges::any_of(probesOf(study), &Probe::needsControlFirst)) {
            m_lanes = {{starts.front()}};
            starts.erase(starts.begin());
            takeLanes();
        }

        m_lanes = lanesOf(study, starts);
        const std::size_t atOnce = std::min<std::size_t>(study.nodes, m_lanes.size());
        std::vector<std::future<void>> others;
        while (others.size() + 1 < atOnce)
            others.push_back(std::async(std::launch::async, [this] { takeLanes(); }));
        takeLanes();
        for (std::future<void>& other : others)
            other.get();
        m_meter.report(std::string(nameOf(m_status)));
        return m_status;
    }

private:
    const Arm& armOf(const PlannedStart& start) const { return m_runner.study().arms[start.arm]; }

    PlanContext contextOf(const PlannedStart& start, Capabilities capabilities) const {
        return {m_runner.study(), armOf(start), capabilities, m_before.seed};
    }

    void report(const PlannedStart& start, std::string_view what) {
        m_meter.report(fmt::format("{}, start {}: {}", armOf(start).name, start.pass + 1, what));
    }

    void takeLanes() {
        std::optional<int> lastPass;
        std::unique_lock lock(m_mutex);
        while (!m_lanes.empty()) {
            const Lane lane = std::move(m_lanes.front());
            m_lanes.pop_front();
            for (const PlannedStart& start : lane) {
                if (m_stop.stop_requested())
                    m_status = Status::Stopped;
                if (m_status != Status::Stopped && !m_failedArms.contains(start.arm)) {
                    lock.unlock();
                    const Status ended = runUntilNotInterrupted(start, std::exchange(lastPass, start.pass));
                    lock.lock();
                    if (ended == Status::Failed)
                        m_failedArms.insert(start.arm);
                    if (ended != Status::Finished && m_status != Status::Stopped)
                        m_status = ended;
                }
                m_meter.plan(start, {});
            }
        }
    }

    /// The node on which this pass last ran in the place of this start's arm.
    std::string nodeOfPass(const Recording& recording, const PlannedStart& start, std::optional<int> pass) const {
        std::string node;
        for (const Start& each : recording.starts)
            if (each.pass == pass && !each.node().empty() &&
                m_runner.study().arms[each.arm].runsInSamePlaceAs(armOf(start)))
                node = each.node();
        return node;
    }

    Status runUntilNotInterrupted(PlannedStart start, std::optional<int> lastPass) {
        if (!armOf(start).slurm)
            return runStart(start, blocksDone(m_before, start));
        Recording recording = m_runner.snapshot();
        // A new lane keeps to the node of the lane before it, or it could take another lane's between two starts.
        if (start.node = nodeOfPass(recording, start, start.pass); start.node.empty())
            start.node = nodeOfPass(recording, start, lastPass);
        Status ended{};
        resubmitIfPreempted([&] {
            ended = runStart(start, blocksDone(recording, start));
            start.node.clear();
            recording = m_runner.snapshot();
            const auto last = std::find_if(recording.starts.rbegin(), recording.starts.rend(), [&](const Start& each) {
                return each.arm == start.arm && each.pass == start.pass;
            });
            return JobEnd{last->wasInterrupted(), blocksDone(recording, start).size()};
        });
        return ended;
    }

    Status runStart(const PlannedStart& start, const std::set<std::string>& done) {
        report(start, armOf(start).launched() ? "starting the server" : "connecting");
        const Clock::time_point began = Clock::now();
        return m_runner.withSession(start, m_observer, m_stop, [&](Session& session) {
            m_meter.launched(secondsSince(began));
            sendBlocks(session, start, done);
        });
    }

    void sendBlocks(Session& session, const PlannedStart& start, const std::set<std::string>& done) {
        PlanContext context = contextOf(start, session.capabilities());
        m_meter.plan(start, sizeByProbe(context, start.pass, done));
        int repetition = -1;
        double repetitionBegan = 0;
        walkPlan(context, start.pass, done, [&](const Block& block) {
            if (block.repetition != repetition) {
                // This looks only at the clock and never at the answers, so it biases nothing. The next repetition is
                // assumed to take up to 15% longer than the last.
                const double lastTook = m_meter.elapsed() - std::exchange(repetitionBegan, m_meter.elapsed());
                if (m_budget && repetition >= 0 && m_meter.elapsed() + lastTook * 1.15 > m_budget->count()) {
                    session.note(fmt::format("The time budget allowed {} of {}.", block.repetition,
                                             counted(m_runner.study().rounds, "round")));
                    return false;
                }
                repetition = block.repetition;
            }
            if (!block.onlyIf || block.onlyIf(session.earlier()))
                sendRounds(session, start, block);
            context.capabilities = session.capabilities();
            return true;
        });
    }

    void sendRounds(Session& session, const PlannedStart& start, const Block& block) {
        for (const PlannedRound& round : block.rounds) {
            throwIfStopped(m_stop);
            report(start, describeRound(round));
            const Clock::time_point began = Clock::now();
            session.send(round, block.name);
            if (!block.onlyIf)
                m_meter.finished(start, round, secondsSince(began));
        }
    }

    Runner& m_runner;
    std::optional<Seconds> m_budget;
    RunObserver& m_observer;
    std::stop_token m_stop;
    Recording m_before;
    ProgressMeter m_meter;

    std::mutex m_mutex; ///< Guards what follows.
    std::deque<Lane> m_lanes;
    std::set<ArmId> m_failedArms;
    Status m_status = Status::Finished;
};

} // namespace

void resubmitIfPreempted(const std::function<JobEnd()>& job) {
    constexpr int MostJobsInVain = 3;
    std::size_t progress = 0;
    for (int inVain = 0; inVain < MostJobsInVain;) {
        const JobEnd end = job();
        if (!end.preempted)
            return;
        inVain = end.progress > std::exchange(progress, end.progress) ? 0 : inVain + 1;
    }
}

Status followPlan(Runner& runner, std::optional<Seconds> budget, RunObserver& observer, const std::stop_token& stop) {
    return PlanFollower(runner, budget, observer, stop).run();
}

} // namespace neartie
