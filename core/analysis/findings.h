#pragma once

#include "evidence/fork.h"
#include "model/recording.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// Raised whenever the same recording would give other findings, so that this is not taken for tampering.
inline constexpr int AnalysisVersion = 1;

/// The first of these that any part has is the verdict of the whole.
enum class Verdict { Differs, Inconclusive, NoDifferenceSeen, NotMeasured };
std::string_view nameOf(Verdict verdict);

/// Two answers of the recording and the position to look at.
struct Pair {
    int a = 0; ///< The baseline.
    int b = 0;
    std::size_t position = 0;
    bool operator==(const Pair&) const = default;
};

/// One entry for each answer of the recording.
struct AnswerFindings {
    /// Numbered within a prompt and variant, across arms, solo states first. Empty unless whole and compared.
    std::optional<int> state;
    std::optional<int> baseline; ///< The answer that `against` compares it with.
    Comparison against;
    std::optional<ForkKind> forkKind;
};

/// "a", "b", ... "z", "aa".
std::string stateLetter(int state);

/// `count` out of `of`.
struct Share {
    std::size_t count = 0;
    std::size_t of = 0;
    std::optional<double> value() const {
        return of == 0 ? std::nullopt : std::optional(static_cast<double>(count) / static_cast<double>(of));
    }
};

/// The answers of one arm to one prompt, under one probe at one width. It pools starts.
struct Cell {
    std::string probe;
    int prompt = 0;
    int width = 1;
    std::optional<int> widthReached;
    std::vector<int> answers; ///< Includes the failed ones.
    std::size_t rounds = 0;
    std::size_t failed = 0;
    std::size_t states = 0; ///< A lower bound on how many the server can give.
    std::size_t texts = 0;
    Share commonestText;

    Share roundsAgreeing;  ///< Rounds whose copies are all in one state.
    Share sameByCopy;      ///< Copies in the state of the same copy of the last round.
    Share sameAsMultiset;  ///< Rounds with the same states as the last round, in any order.
    Share identicalToSolo; ///< Against the baseline, as everything below is.
    Share textChanged;
    Share tokensKept; ///< The baseline's tokens that come before a fork.
    std::size_t positionsCompared = 0;
    std::optional<double> meanDrift, maxDrift;
    std::optional<std::size_t> firstBit, firstFork, firstChar;
    std::optional<Pair> clearestPair; ///< The pair that best shows this cell.
    std::vector<Pair> moved;     ///< Each answer that differs, with its baseline. A cut one counts as far as it goes.

    std::size_t differing() const { return moved.size(); }
};

/// What a probe's result says of its factor.
enum class FactorStatus {
    Unknown,     ///< Not measured, not witnessed, or too many failures.
    RuledOut,    ///< No difference, under a condition that was shown to hold.
    WithinNoise, ///< Differences, but no more than solo answers show.
    Suspect,     ///< Differences that cannot be told from another factor's.
    Cause,
};
std::string_view nameOf(FactorStatus standing);

struct ProbeFindings {
    std::string name;
    Verdict verdict = Verdict::NotMeasured;
    Witness witness = Witness::Unknown;
    FactorStatus standing = FactorStatus::Unknown;
    std::string summary; ///< A sentence or two, with denominators. If not measured: why, and how to make it possible.
    std::string caveat;  ///< What the witness could not show: "requests were served one at a time".
    std::optional<double> p; ///< Against the noise floor, Holm-corrected, where solo answers vary.
    std::optional<Pair> clearestPair;
};

struct ForcedFindings {
    std::optional<double> driftAlone; ///< The largest, against the solo answer whose tokens were forced.
    std::size_t positionsAlone = 0;
    Share flips;                     ///< Positions under load where another token became the likeliest.
    std::optional<double> nllChange; ///< Mean negative log-likelihood under load, minus that alone.
};

/// The median and quartiles of `count` measurements.
struct Spread {
    double median = 0, low = 0, high = 0;
    std::size_t count = 0;
};

struct ArmTimings {
    std::optional<Spread> firstTokenMs, tokensPerSecond; ///< Of solo answers.
    int widest = 0;
    std::optional<Spread> tokensPerSecondAtWidest; ///< Of all copies of a round together.
};

struct ChangedChoice {
    Pair pair; ///< Its position is the question's, in `a`.
    int prompt = 0;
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

struct ArmFindings {
    std::string name;
    std::string engine;
    std::optional<Grade> evidence;
    Verdict verdict = Verdict::NotMeasured; ///< Does this arm repeat?
    std::size_t answers = 0;
    std::size_t failed = 0;
    std::size_t starts = 0;
    std::vector<ProbeFindings> probes; ///< The same names, in the same order, for every arm.
    std::vector<std::string> causes;
    std::vector<std::string> suspects;
    std::vector<Cell> cells;
    std::string headline;                  ///< "Batch width moves this server's answers."
    std::string detail;                    ///< "Alone: 8 of 8 identical. Width 8: 5 states in 32 ..."
    std::string next;                      ///< What to try. May be empty.
    bool requestSamples = false;           ///< A pasted request differs because it samples with no seed.
    std::vector<std::string> nextSwitches; ///< The switches in `next`, as words to add to the arm's command.
    std::vector<std::string> notes;
    std::vector<std::string> errors;
    std::vector<std::string> alerts; ///< Notes that belong beside the verdict: a leak, an active sampler.
    std::map<ForkKind, std::size_t> forkKinds;
    std::vector<std::size_t> forkPositions; ///< Of every answer that forks from its baseline, sorted.
    Share promptsThatFork;
    std::optional<double> gridStep;
    std::string forks; ///< The four fields above, in words. May be empty.
    std::optional<ForcedFindings> forced;
    ArmTimings timings;
    std::vector<DecisionFindings> decisions;
    std::optional<Pair> clearestPair;

    const ProbeFindings* probe(std::string_view probeName) const;
};

/// An arm's noise, against the control's.
enum class Noise { Unknown, Less, Alike, More };
std::string_view nameOf(Noise noise);

/// Distances between whole starts, in one measure.
struct EffectSize {
    std::string measure;                                  ///< "forced drift", "drift", "fork position", "text", "state"
    std::vector<double> withinControl, withinArm, across; ///< A value for each pair of starts.
    double controlNoise = 0, armNoise = 0, between = 0;   ///< Their means.
    double effect = 0;                                    ///< `between`, less the mean of the two noises.
    std::optional<double> bound;                          ///< On the effect, from above, at 95%.
    Noise noise = Noise::Unknown;
    bool noiseByDrift = false; ///< The measure is the text, but drift shows the noise better.
};

/// One value of a sweep, on one arm.
struct SweepStep {
    int arm = 0;
    std::string value;
    Verdict repeats = Verdict::NotMeasured;
    std::optional<int> against;             ///< The arm of the value before, or for `prompt_tokens` the control.
    Verdict verdict = Verdict::NotMeasured; ///< Against that arm, by bits.
    std::optional<Pair> clearestPair;            ///< Against that arm, or else within this one.
    Comparison marks;                       ///< Of that pair.
};

/// Does an arm match the control?
struct ArmComparison {
    int arm = 0;
    int control = 0;
    Verdict verdict = Verdict::Inconclusive;
    std::optional<double> p;           ///< Empty where bits were compared.
    std::optional<int> startsNeeded;   ///< Set where there were too few.
    std::vector<Pair> pairs;           ///< The first solo answers of the two, for each prompt.
    std::optional<EffectSize> effect;  ///< Set with `p`.
    std::vector<std::string> warnings; ///< They end the summary too.
    std::string summary;
    std::optional<Pair> clearestPair;
};

/// Everything that is said about a recording. The window, the terminal and the report only present it.
struct Findings {
    Verdict verdict = Verdict::Inconclusive; ///< Never NotMeasured.
    bool complete = false;
    std::string headline;
    std::string detail;
    std::string next;
    std::optional<int> leadArm; ///< The arm that `detail` and `next` are about.
    std::vector<ArmFindings> arms;
    std::vector<ArmComparison> comparisons;
    std::vector<SweepStep> sweep;
    std::string sweepSummary;
    std::vector<AnswerFindings> answers;
    std::vector<std::string> notes;
    std::optional<Pair> clearestPair;        ///< The pair to open on. Empty if nothing could be compared.
    std::optional<double> controlDrift; ///< The largest drift within the control.
};

/// A pure function of the recording, which may be unfinished.
Findings analyse(const Recording& recording);

/// Which question decides.
enum class Gate { Both, Repeats, MatchesControl };
/// Never NotMeasured: a question that nothing answered is inconclusive.
Verdict verdictAt(const Findings& findings, Gate gate);

/// Any two answers of a recording, compared and judged as the findings would.
struct PairFindings {
    Comparison comparison;
    std::vector<std::optional<double>> drift; ///< By position, up to and including the fork.
    std::optional<ForkJudgement> fork;
    std::string summary; ///< "Same tokens, other logprobs from position 0; largest drift 0.15 over 40 positions."
};
PairFindings analysePair(const Recording& recording, const Findings& findings, int a, int b);
PairFindings analysePair(const Payload& a, const Payload& b, CompareOptions options, const ForkContext& context);
/// Arms that differ in their engine or request are compared on the evidence that they share.
CompareOptions optionsBetween(const Recording& recording, int a, int b);

/// "alone, start 1" or "width 8, staggered, round 2, copy 3". It leaves out the arm.
std::string describeAnswer(const Recording& recording, int answer);

} // namespace neartie
