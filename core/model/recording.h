#pragma once

#include "base/facts.h"
#include "evidence/answer.h"
#include "model/study.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace neartie {

enum class Witness { Unknown, Shown, Refuted };
std::string_view nameOf(Witness witness);

enum class Status {
    Running, ///< In a file that nothing is writing: crashed.
    Finished,
    Stopped,
    Failed,
};
std::string_view nameOf(Status status);

/// What an adapter can do on the server that it met.
struct Capabilities {
    bool coldRead = false;  ///< A request can bypass the prefix cache.
    bool pinning = false;   ///< One request can hold several copies.
    bool forcing = false;   ///< Given tokens can be scored.
    bool decisions = false; ///< Answers are distributions.
    bool operator==(const Capabilities&) const = default;
};

/// The fact that tells whether two starts read the prompts as the same tokens.
inline constexpr const char* PromptTokensFact = "Prompt tokens";

/// The fact that marks an arm's first start after a run was resumed.
inline constexpr const char* ResumedFact = "Resumed";

/// Every id below is an index into the recording's vector of that kind. Arms and prompts index the study's.
struct Start {
    int arm = 0;
    int pass = 0; ///< Which of the study's `starts` this is. A resumed run repeats a pass.
    Status status = Status::Running;
    std::string error;
    std::string engine;
    Capabilities capabilities;
    Facts facts; ///< The command, environment, hashes, the engine's version, the machine.
    std::vector<std::string> notes;
    std::int64_t beganAtMs = 0; ///< Since the Unix epoch.
    std::int64_t endedAtMs = 0;
};

/// Steps that the plan, the runner and the analysis share.
namespace step {
inline constexpr const char* WarmUp = "warm-up request"; ///< From the study's `warmup`.
inline constexpr const char* Rejected = "rejected";      ///< Refused for a field, so it generated nothing.
inline constexpr const char* First = "first";            ///< The start's first answer to any prompt.
inline constexpr const char* LeadIn = "lead-in";         ///< Alone, but after other traffic.
inline constexpr const char* Opening = "opening";        ///< Alone, in the part that every start shares.
inline constexpr const char* Between = "between";        ///< Alone, between the rounds of other probes.
inline constexpr const char* AtOnce = "at once";
inline constexpr const char* Staggered = "staggered";
inline constexpr const char* OneRequest = "in one request";
inline constexpr const char* QuestionAlone = "one question alone";
inline constexpr const char* ForcedAlone = "alone";
} // namespace step

struct Round {
    int start = 0;
    std::string probe;
    std::string step;  ///< The round's part in its probe: "at once", "staggered", "opening".
    std::string block; ///< Rounds of one block run back to back, and are resumed together.
    int prompt = 0;
    int width = 1;
    int repetition = 0;
    bool finished = false;
    Witness idleBefore = Witness::Unknown;
    std::int64_t beganAtMs = 0;
    std::vector<int> answers; ///< In the order of their arrival.
};

/// "alone" or "width 4, staggered, round 2".
std::string describeRound(const Round& round);

/// An answer, and its place in the run.
struct RecordedAnswer : Answer {
    int round = 0;
    int copy = 0; ///< Its place in the round's order of release.
    int prompt = 0;
    /// Company is sent to make a condition, and is compared with nothing.
    bool background = false;
    /// Names a request derived from the prompt. Only answers of one prompt and variant are compared.
    std::string variant;
};

/// The evidence of one run, without its raw bodies and logs. Copies share their payloads.
struct Recording {
    Study study;
    std::uint64_t seed = 0;
    Status status = Status::Running;
    std::string error;
    std::string neartieVersion;
    bool merged = false; ///< Made in memory from two recordings.
    bool saved = false;  ///< Made in memory from saved replies.
    std::vector<Start> starts;
    std::vector<Round> rounds;
    std::vector<RecordedAnswer> answers;

    const Round& roundOf(int answer) const { return rounds[answers[answer].round]; }
    const Start& startOf(int answer) const { return starts[roundOf(answer).start]; }
    const Payload& payloadOf(int answer) const { return *answers[answer].payload; }
};

} // namespace neartie
