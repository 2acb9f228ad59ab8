#pragma once

#include "base/facts.h"
#include "evidence/answer.h"
#include "model/ids.h"
#include "model/kernel_map.h"
#include "model/names.h"
#include "model/recorded_trace.h"
#include "model/saved_runs.h"
#include "model/study.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// Whether a probe's condition was seen to hold.
enum class Witness { Unknown, Shown, Refuted };
std::string_view nameOf(Witness witness);

enum class Status {
    Running, ///< In a file that nothing is writing, this means that the run crashed.
    Finished,
    Stopped,
    Failed,
};
std::string_view nameOf(Status status);

/// What an adapter can do on the server that it met.
struct Capabilities {
    bool coldRead = false;        ///< A request can bypass the prefix cache.
    bool pinning = false;         ///< One request can hold several copies.
    bool forcing = false;         ///< Given tokens can be scored.
    bool decisions = false;       ///< Answers are Choices.
    bool otherLora = false;       ///< A request can name a LoRA adapter that the arm does not use.
    bool forcesByPrefill = false; ///< Forced tokens are read all at once like a prompt, and not decoded one by one.
    bool operator==(const Capabilities&) const = default;
};

/// The fact that tells whether two starts read the prompts as the same tokens.
inline constexpr const char* PromptTokensFact = "Prompt tokens";
/// The fact that lists the server's default samplers and penalties that act even at temperature 0.
inline constexpr const char* DefaultSamplersFact = "Default samplers";
/// The facts in which a server may tell how many requests it runs at once, and how many tokens one may have.
inline constexpr const char* SlotsFact = "Slots";
inline constexpr const char* ContextFact = "Context of a slot";

/// The fact that marks an arm's first start after a run was resumed.
inline constexpr const char* ResumedFact = "Resumed";

/// The fact that names the Slurm node of a start.
inline constexpr const char* NodeFact = "Node";
/// The fact that holds the port of this machine on which a start found another server.
inline constexpr const char* PortTakenFact = "Port taken";
/// The fact that names a library which the arm preloads, and which its server did not load.
inline constexpr const char* NotLoadedFact = "Not loaded";
/// The fact that names a call of the workload which the server did not carry out.
inline constexpr const char* CallFailedFact = "Call failed";
/// The fact that says why Slurm took a start's node away.
inline constexpr const char* InterruptedFact = "Interrupted";

/// One lifetime of an arm's server.
struct Start {
    ArmId arm{};
    int pass = 0; ///< Which of the study's `starts` this is. A resumed run repeats a pass.
    Status status = Status::Running;
    std::string error;
    std::string engine;
    Capabilities capabilities;
    Facts facts; ///< The command, environment, hashes, the engine's version, the machine.
    std::vector<std::string> notes;
    std::int64_t beganAtMs = 0; ///< Since the Unix epoch.
    std::int64_t endedAtMs = 0;

    /// False if the server never became ready.
    bool metServer() const { return !engine.empty(); }
    /// Empty unless it was a Slurm job.
    std::string node() const { return valueOf(facts, NodeFact); }
    bool wasInterrupted() const { return !valueOf(facts, InterruptedFact).empty(); }
};

/// Why an investigation sent a round. Figures that are reported come only from rounds that were sent after the search
/// had made its choice, so that the choice cannot flatter them.
enum class Purpose {
    None, ///< The round is part of a fixed plan, or of an opening.
    Find,
    FindText, ///< Looks for an answer whose text changes.
    TextRate, ///< Fresh rounds that tell how often the text changes.
    Shrink,
    Case,    ///< Fresh rounds of the smallest case.
    Below,   ///< Fresh rounds just below a threshold.
    Screen,  ///< A first look at a trial.
    Confirm, ///< Rounds of a trial that looked best, on fresh starts.
    Ablate,  ///< Looks for requests, fields and flags that a difference can do without.
    Needs,   ///< Fresh rounds with those that are left, and without each of them.
};
std::string_view nameOf(Purpose purpose);

/// The experiment of an investigation that a round is part of. A priming request has the probe and the width of the
/// experiment that it prepares, and not its own.
struct Aim {
    Purpose purpose = Purpose::None;
    std::string probe;
    int width = 0;
};

/// Requests that were released together.
struct Round {
    StartId start{};
    std::string probe;
    std::string step;  ///< The round's part in its probe: "at once", "staggered", "opening".
    std::string block; ///< Rounds of one block run back to back, and are resumed together.
    PromptId prompt{};
    int width = 1;
    int repetition = 0;
    bool finished = false;
    Witness idleBefore = Witness::Unknown;
    std::int64_t beganAtMs = 0;
    Aim aim;
    AnswerIds answers; ///< In the order of their arrival.

    /// An unmodified request, sent alone: a solo answer, or one that prepares for solo answers.
    bool isRepeat() const { return probe == probe::Repeat; }
    /// Its answer came alone, and after another such answer to the same prompt, so it can be a baseline.
    bool isSolo() const { return step == step::Opening || step == step::Between; }
    /// Its request has fewer or more questions or inputs than the prompt, so only those in common can be compared.
    bool hasOtherItems() const {
        return step == step::QuestionAlone || step == step::InputAlone || step == step::InputsMoved ||
               step == step::BesideShortInputs || step == step::BesideLongInputs;
    }
    /// Its request has another form than the solo answers', so only its text can be compared with theirs.
    bool hasOtherForm() const { return probe == probe::Sampler || probe == probe::Form; }
};

/// A label such as "alone" or "width 4, staggered, round 2".
std::string describeRound(const Round& round);

/// An answer, and its place in the run.
struct RecordedAnswer : Answer {
    RoundId round{};
    int copy = 0; ///< Its place in the round's order of release.
    /// That of its round, unless the round sends several requests of the user's workload.
    PromptId prompt{};
    /// A background request is sent to create a condition, and its answer is compared with nothing.
    bool background = false;
    /// Names a request derived from the prompt. Only answers of one prompt and variant are compared.
    std::string variant;
    std::shared_ptr<const SavedRow>
        saved; ///< Set if it was read from a saved file. A row that the file lacks has none.
};

/// Goes up whenever a run makes checks that earlier ones did not. Version 2 added the plain request, neighbours that
/// sample, other images and adapters, and who gave each reply. Version 3 added the workload as it is, partial cache
/// hits on every engine, and other limits on tokens.
inline constexpr int MethodVersion = 3;

/// What made a recording. One that was resumed keeps the versions with which it began.
struct Versions {
    int parser = 1; ///< See ParserVersion.
    int method = MethodVersion;
};

/// The evidence of one run, without its raw bodies and logs. Copies share their payloads.
struct Recording {
    Study study;
    std::uint64_t seed = 0;
    Status status = Status::Running;
    std::string error;
    std::string neartieVersion;
    Versions versions;
    bool merged = false;              ///< Made in memory from two recordings.
    std::size_t promptsLeftOut = 0;   ///< Of a merged recording: the control's prompts that the other did not have.
    std::optional<SavedOrigin> saved; ///< Set if it was made from saved files, and not measured.
    IdVector<StartId, Start> starts;
    IdVector<RoundId, Round> rounds;
    IdVector<AnswerId, RecordedAnswer> answers;
    IdVector<TraceId, RecordedTrace> traces;
    KernelMapPtr map; ///< Of the control's kernels. Null if they were not mapped.

    const Round& roundOf(AnswerId answer) const { return rounds[answers[answer].round]; }
    const Start& startOf(AnswerId answer) const { return starts[roundOf(answer).start]; }
    const Arm& armOf(AnswerId answer) const { return study.arms[startOf(answer).arm]; }
    /// Which lifetime of its arm's server this is, from 1. Unlike `pass`, that never repeats after a resumption.
    std::size_t numberOf(StartId start) const;
    const Payload& payloadOf(AnswerId answer) const { return *answers[answer].payload; }
    const Payload& payloadOf(const TracedAnswer& traced) const {
        return traced.anew ? *traced.anew : payloadOf(traced.answer);
    }
};

/// The first positive number that a start of this arm has under this fact.
std::optional<int> numberInFact(const Recording& recording, ArmId arm, const char* name);

} // namespace neartie
