#pragma once

#include "search/estimates.h"
#include "search/experiment_plan.h"
#include "search/step_meter.h"
#include "search/testbed.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace neartie {

/// The width at which every probe, and the workload under load, is first tried.
inline constexpr int BaseWidth = 4;

enum class Sent {
    Done,
    Refused, ///< The server found a request too large, or too many at once.
    OverBudget,
};

/// Carries out the experiments that the steps of an investigation ask for. It starts servers when they are needed, and
/// gives each prompt a solo baseline in each start.
///
/// What has been sent is always read from the recording, and never remembered. So a step that is run again after a
/// resumption sends only what is still missing.
class Experimenter {
public:
    Experimenter(Testbed& testbed, StepMeter& meter) : m_testbed(testbed), m_meter(meter) {}

    const Study& study() const { return m_testbed.study(); }
    const Limits& limits() const { return study().investigation.value(); }
    StepMeter& meter() { return m_meter; }

    // These are up to date, and stay valid until something is next sent or added.
    const Recording& recording() { return seen().recording; }
    const Findings& findings() { return seen().findings; }
    const ArmFindings& control() { return findings().arms.front(); }
    const Investigation& found() { return findings().investigation.value(); }
    const Estimates& estimates() { return seen().estimates; }

    /// The content and the company of this prompt, in Neartie's own form and with answers of this length. A decision
    /// request has no length, and stays as it is.
    PromptId withLength(const Prompt& content, AnswerLength length);
    /// A prompt that was made from this one, and is as long.
    PromptId madeFrom(PromptId original, Prompt changed);
    Prompt promptOf(Shape shape) const { return study().prompts[shape.prompt]; }
    int maxTokensOf(Shape shape) const { return study().maxTokensOf(study().arms.front(), shape.prompt); }
    /// The cheap shape at which every probe is tried first. The control must have been opened.
    Shape baseShape();
    /// Whether the control gives logprobs. Without them, only a fork shows a difference.
    bool hasLogprobs();
    /// Whether the control has given a whole answer. It is opened if it has given none.
    bool controlAnswers();
    /// Every probe of the study that tests or measures a prompt within one start, but for the slow one that pauses.
    std::vector<std::string> everyProbe() const;

    /// Ends the start that is open.
    ArmId addTrial(const std::vector<std::string>& switches);
    void endStart();
    /// Maps the control's kernels, as far as it can within this share of the step's time. Ends the start that is open.
    void mapKernels(double share);

    /// Whether all of it fits into this share of what is left of the step's time, and into the tokens.
    bool affords(const Experiment& experiment, double share = 1);
    /// One more repetition, as far as the budget allows. For a factor that acts once in a start, that is another start.
    Sent send(const Experiment& experiment);
    /// Sends what is missing for each probe to have so many repetitions.
    Sent repeat(Experiment experiment, int repetitions);

    /// Sends the workload once, as planWorkload lays it out, unless that has been done. It ends early once the step's
    /// time or the tokens are spent, or the server keeps failing. Gives the number of requests that were sent.
    std::size_t sendWorkload(Purpose purpose, ArmId arm, std::string_view step, int repetition,
                             std::size_t mostRequests = SIZE_MAX);
    /// Runs `work` on starts of its own. A server that will not run with a trial's switches ends only that.
    void onItsOwnStarts(const std::function<void()>& work);

    enum class Until { Enough, Difference };
    /// Sends an experiment of one probe until it has so many attempts, and gives them. They are fewer if the budget ran
    /// out or the server failed.
    Attempts gather(const Experiment& experiment, std::size_t wanted, Until until);

private:
    struct Seen {
        Recording recording;
        Findings findings;
        Estimates estimates;
    };

    const Seen& seen();
    PromptId shortPrompt();
    PlanContext contextOf(ArmId arm, Shape shape);
    std::vector<Block> plan(const Experiment& experiment);
    bool affords(const Experiment& experiment, std::span<const Block> blocks, double share = 1);
    std::int64_t tokensSpent();
    /// Starts the arm's server, and sends it nothing.
    void start(ArmId arm);
    void open(ArmId arm);
    void sendOpening(PromptId prompt, bool first);
    std::optional<SentRound> sendRound(const PlannedRound& round, const std::string& block);
    Sent sendBlock(const Block& block, bool mayBeRefused);
    bool wasRefused(const SentRound& sent);

    Testbed& m_testbed;
    StepMeter& m_meter;
    std::optional<Seen> m_seen;
    std::optional<PlannedStart> m_open;
    // Of the start that is open.
    enum class Stage { Started, SentWorkload, Opened } m_stage = Stage::Started;
    std::set<PromptId> m_promptsWithBaseline;
    std::string m_armName; ///< With its secrets masked.
    Block m_lastBlock;
};

} // namespace neartie
