// Everything that is computed from a recording, as plain data. `wording` turns it into sentences.
#pragma once

#include "analysis/advice.h"
#include "analysis/as_sent.h"
#include "analysis/attribution.h"
#include "analysis/distance.h"
#include "analysis/investigation.h"
#include "analysis/quality.h"
#include "analysis/saved_runs.h"
#include "evidence/fork.h"
#include "evidence/vectors.h"
#include "trace/boundaries.h"
#include "trace/trace_findings.h"

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// Goes up whenever the same recording gives other findings. Sentences are no part of them.
inline constexpr int AnalysisVersion = 7;

/// One entry for each answer of the recording.
struct AnswerFindings {
    std::optional<int> state;         ///< See States.
    std::optional<AnswerId> baseline; ///< The answer that `against` compares it with.
    Comparison against;
    std::optional<ForkKind> forkKind;
};

/// "a", "b", ... "z", "aa".
std::string stateLetter(int state);

struct ProbeFindings : Measurement, Attribution {
    std::string name;
    bool testsFactor = false;
    std::optional<double> p; ///< Against the noise floor, Holm-corrected, where solo answers vary.
};

/// The median and quartiles of `count` measurements.
struct Spread {
    double median = 0, low = 0, high = 0;
    std::size_t count = 0;
    double least = 0, most = 0;
};

/// Of one prompt's whole solo answers.
struct PromptTimings {
    std::optional<std::int64_t> promptTokens;
    std::optional<double> firstTokenMs; ///< The median.
    Share repeats;                      ///< Those in the commonest state.
};

struct ArmTimings {
    std::optional<Spread> firstTokenMs, tokensPerSecond; ///< Of solo answers.
    int widest = 0;
    std::optional<Spread> tokensPerSecondAtWidest; ///< Of all copies of a round together.
    std::map<PromptId, PromptTimings> byPrompt;
};

/// Where an arm's answers leave their baselines.
struct ArmForks {
    std::map<ForkKind, std::size_t> kinds;
    std::vector<std::size_t> positions; ///< Sorted.
    Share prompts;
    std::optional<double> gridStep;
};

struct ChangedChoice {
    Pair pair; ///< Its position is the question's, in `a`.
    PromptId prompt{};
    std::string question, from, to;
    std::optional<double> marginBefore, marginAfter;
};

/// What one probe, or the comparison with the control, did to a suite of decision requests.
struct DecisionFindings {
    std::string probe;
    Share itemsMoved;
    double largestMove = 0;
    std::vector<ChangedChoice> changed; ///< Each change of an item's question once.
};

/// Sizes that one round had together.
struct RoundSize {
    std::optional<int> width;
    std::optional<std::int64_t> promptTokens, answerTokens;

    bool operator==(const RoundSize&) const = default;
};

/// How far an arm was tried. "No difference" says nothing of what lies beyond. What the server does not show is empty.
struct Coverage {
    std::optional<int> width;                               ///< The widest that was reached.
    std::optional<std::int64_t> promptTokens, answerTokens; ///< The longest.
    /// Those three may each come from another round. These are the rounds that had them: one, if a round had them all.
    std::vector<RoundSize> together;
    std::size_t rounds = 0;
    std::size_t starts = 0;
};

struct ArmFindings {
    std::string name;
    std::string engine;
    std::optional<Grade> evidence;
    Verdict verdict = Verdict::NotMeasured; ///< Does this arm repeat?
    std::size_t answers = 0;
    std::size_t failed = 0;
    std::size_t starts = 0;
    std::vector<StartId> failedStarts; ///< Those that no resumed run has made good.

    std::vector<ProbeFindings> everyProbe; ///< The same names, in the same order, for every arm.
    /// Made from `everyProbe` once that is complete: those with a row of their own, under which the others count.
    std::vector<ProbeFindings> probes;
    /// A probe that has no row of its own counts under `repeat`. This is the one that decided its verdict, if any did.
    std::optional<ProbeFindings> shownUnderRepeat;
    Coverage covered;
    std::vector<std::string> causes;
    std::vector<std::string> suspects;
    std::vector<std::string> remedy; ///< The engine's usual switches against a cause, which no arm has tried.

    Cells cells;
    Remarks remarks;
    ArmForks forks;
    ArmTimings timings;
    std::vector<DecisionFindings> decisions;
    std::optional<Pair> clearestPair;
    bool isTrial = false; ///< Its verdict says whether its switches are a cure, and is no part of the run's.
    std::map<std::string, Attempts, std::less<>> attempts; ///< By probe.

    /// Null if the study does not have that probe.
    const ProbeFindings* probe(std::string_view probeName) const;
    bool hasRival(Reason reason) const;
    bool hasRemark(remark::Simple wanted) const;
    /// Whether the probe of this factor saw a difference.
    bool differsUnder(std::string_view factor) const;
    const Attempts& attemptsUnder(std::string_view factor) const;
    /// Whether a few answers can show this factor. The clock cannot be made to move, and where solo answers often vary,
    /// any two answers may differ.
    bool canBeShrunk(std::string_view factor) const;
    /// If it differs all the same, that is only under probes that name no cause.
    bool repeatsAloneWithNoSuspect() const;
    /// Null unless tokens were forced.
    const remark::ForcedScores* forced() const;
    /// Null unless its answers were scored again by its prefill.
    const LogprobMismatch* prefill() const;
};

/// An arm's noise, against the control's.
enum class Noise { Unknown, Less, Alike, More };
std::string_view nameOf(Noise noise);

/// Distances between whole starts, in one measure.
struct EffectSize {
    Distance measure = Distance::Drift;
    std::vector<double> withinControl, withinArm, across; ///< A value for each pair of starts.
    double controlNoise = 0, armNoise = 0, between = 0;   ///< Their means.
    double effect = 0;                                    ///< `between`, less the mean of the two noises.
    std::optional<double> bound;                          ///< On the effect, from above, at 95%.
    Noise noise = Noise::Unknown;
    bool noiseByDrift = false; ///< The measure is the text, but drift shows the noise better.
};

/// What else differs between two arms, besides what the study meant to change.
enum class Mismatch { NotInterleaved, Build, GpuDriver, Machine, PromptTokens, SameBitsFromOtherModel };

/// Does an arm match the control?
struct ArmComparison {
    /// What the verdict rests on.
    enum class Basis {
        Bits,         ///< Each arm repeats, so their answers were compared directly.
        PlainTexts,   ///< The same, and they differ only in the texts of plain requests.
        ForcedTokens, ///< The same, and they differ only in how they score a given text.
        TooFewAnswers,
        Permutation, ///< Solo answers vary, so whole starts were permuted.
        TooFewStarts,
        SteadyControl, ///< The arm gave what the steady control never did, but in too few starts to tell.
        FailedAnswers,
        SaturatedNoise,      ///< Every two starts are as far apart as the measure goes, so no change could show.
        OtherNodes,          ///< They differ, but ran on other Slurm nodes, which may be why.
        VariesUnlikeControl, ///< Under `probe`, the arm's answers vary and the control's do not.
        FailsUnlikeControl,  ///< Under `probe`, the arm's requests fail.
        PartOfBaseline,      ///< The arm's recording lacks prompts, probes, widths or lengths that the control's has.
        SavedReplies,
        Tolerance, ///< They differ, and their KL was held against the study's `max_kl`.
    };

    ArmId arm{};
    ArmId control{};
    Verdict verdict = Verdict::Inconclusive;
    Basis basis = Basis::Bits;
    std::string probe; ///< For VariesUnlikeControl and FailsUnlikeControl.
    std::size_t startsOfControl = 0, startsOfArm = 0;
    std::vector<Pair> pairs; ///< The first solo answers of the two, for each prompt.
    Share promptsDiffering;
    Share startsUnlikeControl;        ///< For SteadyControl.
    std::optional<double> p;          ///< Set where starts were permuted.
    std::optional<EffectSize> effect; ///< Set with `p`.
    std::optional<int> startsNeeded;  ///< Set where there were too few.
    std::vector<Mismatch> mismatches;
    std::optional<Quality> quality;
    std::optional<RowCounts> rows; ///< Set for saved replies.
    std::optional<Pair> clearestPair;
};

/// One value of a sweep, on one arm.
struct SweepStep {
    ArmId arm{};
    std::string value;
    Verdict repeats = Verdict::NotMeasured;
    std::optional<ArmId> against;           ///< The arm of the value before, or for `prompt_tokens` the control.
    Verdict verdict = Verdict::NotMeasured; ///< Against that arm, by bits.
    std::optional<Pair> clearestPair;       ///< Against that arm, or else within this one.
    Comparison comparison;                  ///< Of that pair.
    std::optional<double> driftWithin;      ///< The largest within this arm, at this value.
    std::optional<Pair> pairWithin;         ///< The pair with that drift. Empty if nothing differs within.
};

struct Findings {
    Verdict verdict = Verdict::Inconclusive; ///< Never NotMeasured.
    bool complete = false;
    std::vector<ArmFindings> arms; ///< In the study's order, so an ArmId indexes it.
    std::vector<ArmComparison> comparisons;
    std::vector<SweepStep> sweep;
    IdVector<AnswerId, AnswerFindings> answers;
    std::optional<double> controlDrift; ///< The largest drift within the control.
    std::optional<AsSent> asSent;
    std::optional<Investigation> investigation;
    IdVector<TraceId, TraceFindings> traces;
    std::optional<MapFindings> map;
    std::optional<LogprobMismatch> mismatch; ///< Set for a saved rollout and its rescoring.
    /// The best cure that was seen to work: a trial of an investigation, or else one of the study's own arms.
    std::optional<Trial> cure;
    Advice advice;

    // What to show first.
    std::optional<ArmId> leadArm;
    std::optional<std::size_t> leadComparison; ///< Set if a comparison has more to say than the arms by themselves.
    std::optional<Pair> clearestPair;          ///< Empty if nothing could be compared.
    /// Of saved replies: the first two files, or the clearest pair if a file holds several runs.
    std::optional<Pair> pairOfFiles;
    std::optional<TraceId> leadTrace; ///< The first that has an origin, or else the last.
};

/// A pure function of the recording, which may be unfinished. Throws Cancelled on a stop.
Findings analyse(const Recording& recording, const std::stop_token& stop = {});

/// The trace that found where these two answers part. Their order matters, because a trace's words name A and B.
std::optional<TraceId> traceWithOriginOf(const Findings& findings, const Pair& pair);

/// The arms that the user gave, without the trials that an investigation added.
std::vector<std::reference_wrapper<const ArmFindings>> givenArmsOf(const Findings& findings);

/// The first arm with the worst verdict, trials aside.
ArmId worstArmOf(const Findings& findings);

/// Which question decides.
enum class Gate { Both, Repeats, MatchesControl };

/// Never NotMeasured: a question that nothing answered is inconclusive.
Verdict verdictAt(const Findings& findings, Gate gate);

/// Any two answers, compared and judged as the findings would.
struct PairFindings {
    AnswerKind kind = AnswerKind::Tokens;
    bool sameRequest = true; ///< If not, their differences say nothing about the server.
    Comparison comparison;
    Drifts drift; ///< By position, up to and including the fork.
    std::optional<ForkJudgement> fork;
    std::optional<ExpertChanges> experts; ///< Set if both replies list the experts that were chosen.
    /// What the two replies say of themselves that differs: their model, their prompt's length.
    std::vector<Discrepancy> discrepancies;
    std::string labelAtFork; ///< The question whose choice changed.
    std::vector<VectorDifference> vectors;
    OrderOfVectors order;
};

PairFindings analysePair(const Recording& recording, const Findings& findings, AnswerId a, AnswerId b);
PairFindings analysePair(const Payload& a, const Payload& b, CompareOptions options, const ForkContext& context);

} // namespace neartie
