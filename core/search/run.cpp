#include "search/run.h"

#include "analysis/findings.h"
#include "model/variations.h"
#include "runner/session.h"
#include "search/live_testbed.h"
#include "search/plan_follower.h"
#include "search/trace_run.h"
#include "store/recording_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <thread>
#include <utility>

namespace neartie {
namespace {

/// The fixed plan takes a start that has ended as done. In an investigation that was cut short it is not, so that goes
/// on.
RunOptions withUnfinishedInvestigation(RunOptions options) {
    if (std::error_code ignored; options.investigation || !options.resume || !exists(options.out, ignored))
        return options;
    if (const Recording before = RecordingFile(options.out).load();
        before.study.investigation && before.status != Status::Finished) {
        options.investigation = {*before.study.investigation};
        options.budget = options.budget.value_or(Seconds(DefaultBudgetSeconds));
    }
    return options;
}

/// Stopping the last server is inside the budget, so this much of it is kept for that.
std::optional<Seconds> timeToStop(const Study& study, const RunOptions& options) {
    if (!options.budget || std::ranges::none_of(study.arms, &Arm::launched))
        return std::nullopt;
    return std::max<Seconds>(std::min<Seconds>(*options.budget / 10, Seconds(1)), *options.budget / 50);
}

/// If a request hung, its failure says why the time ran out, and more time would not help.
std::string unlessARequestHung(const Recording& recording, const char* advice) {
    if (recording.rounds.empty() || recording.rounds.back().finished)
        return advice;
    for (const AnswerId id : recording.rounds.back().answers)
        if (const RecordedAnswer& answer = recording.answers[id]; answer.failed())
            return fmt::format("The budget ended while the run waited for a round in which a request failed ({}): {}.",
                               describeRound(recording.rounds.back()), answer.error);
    return advice;
}

RecordingOptions recordingOptionsOf(const Study& study, const RunOptions& options) {
    if (options.investigation)
        checkInvestigation(study, *options.investigation);
    return {options.out,
            options.resume,
            options.seed,
            options.live,
            options.investigation ? std::optional(options.investigation->limits) : std::nullopt,
            timeToStop(study, options),
            options.baseline};
}

} // namespace

Run::Run(const Study& study, RunOptions options)
    : m_options(withUnfinishedInvestigation(std::move(options))),
      m_runner(study, recordingOptionsOf(study, m_options)) {}

void Run::execute(RunObserver& observer, std::stop_token stop) {
    std::stop_source halt;
    const std::stop_callback forward(std::move(stop), [&] { halt.request_stop(); });
    const std::optional<Seconds> longestStop = timeToStop(study(), m_options);
    std::optional<Seconds> timeToMeasure = m_options.budget;
    if (longestStop)
        *timeToMeasure -= *longestStop;
    std::atomic_bool overBudget = false;
    const std::jthread timer([&](const std::stop_token& ended) {
        try {
            if (timeToMeasure) {
                sleepFor(*timeToMeasure, ended);
                overBudget = true;
                halt.request_stop();
            }
        } catch (const Cancelled&) {
            // The run ended within its budget.
        }
    });

    observer.armsChanged(m_runner.maskedArms());
    if (!m_options.investigation) {
        const Status status = followPlan(m_runner, timeToMeasure, observer, halt.get_token());
        return m_runner.finish(status, overBudget && status == Status::Stopped
                                           ? unlessARequestHung(snapshot(), "The time budget ran out.")
                                           : "");
    }

    LiveTestbed testbed(m_runner, observer, halt.get_token());
    const double budget = timeToMeasure ? timeToMeasure->count() : std::numeric_limits<double>::infinity();
    InvestigationEnd end;
    resubmitIfPreempted([&] {
        end = investigate(testbed, *m_options.investigation, budget, observer);
        const Recording recording = snapshot();
        return JobEnd{end.status == Status::Failed && recording.starts.back().wasInterrupted(),
                      recording.rounds.size()};
    });
    if (end.status == Status::Failed || (end.status == Status::Stopped && !overBudget))
        return m_runner.finish(end.status);
    // An investigation is meant to end with its budget, and its findings say how far it came. But until every probe and
    // prompt has been tried, a lack of differences is no result.
    if (end.triedTheBasics || analyse(snapshot()).verdict == Verdict::Differs) {
        m_runner.finish(Status::Finished, unlessARequestHung(snapshot(), ""));
        Study traced = study();
        for (Arm& arm : traced.arms)
            arm = stoppingWithin(longestStop, arm);
        traceCauses(traced, m_options.out, observer, halt.get_token());
        return;
    }
    m_runner.finish(
        Status::Stopped,
        snapshot().rounds.empty()
            ? "The budget ran out before the server was ready. It may still have been loading or queued."
            : unlessARequestHung(
                  snapshot(),
                  "The budget, of time or of tokens, ran out before every probe and prompt had been tried."));
}

} // namespace neartie
