#pragma once

#include "base/files.h"
#include "evidence/payload.h"
#include "model/ids.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace neartie {

inline constexpr const char* DecisionRoute = "/v1/systemone";

/// Stands for the arm's key in the value of a header.
inline constexpr const char* KeyPlaceholder = "{key}";

AnswerKind kindOfRoute(std::string_view route);

/// How long the answers to one prompt are, whatever the study's `max_tokens` says.
struct AnswerLength {
    int maxTokens = 0;
    bool ignoreEnd = false; ///< Go on to `maxTokens`, if the engine can be told to.
    bool plain = false;     ///< Ask as a client does: with no logprobs, and with the server's own samplers.

    bool operator==(const AnswerLength&) const = default;
};

/// One place of a request in a workload. The requests of a group overlap, and a group begins when the last has ended.
struct Turn {
    int number = 0; ///< Its place among the user's requests, from 0.
    int group = 0;
    double at = 0; ///< In seconds after its group began.

    bool operator==(const Turn&) const = default;
};

/// A request of a workload that generates nothing, such as POST /sleep. It is sent before the requests of its group.
struct Call {
    int group = 0;
    std::string route;
    std::optional<std::string> body; ///< Set for a POST.

    bool operator==(const Call&) const = default;
};

/// What a workload holds besides its prompts, which have their own turns.
struct Workload {
    std::vector<Call> calls;
    std::vector<std::string> leftOut; ///< A sentence for each part of the user's file that cannot be sent.

    bool operator==(const Workload&) const = default;
};

/// Another request, which is sent before a prompt or together with it. Its answer is compared with nothing.
struct Companion {
    /// That of its turn. A call, and a request of Neartie's own, have a negative one that tells them apart.
    int number = 0;
    std::optional<PromptId> prompt; ///< Empty for a call.
    /// Set if it overlaps the prompt: the seconds by which it begins later, which may be negative.
    std::optional<double> at;
    std::size_t call = 0; ///< Its place among the workload's calls.

    bool operator==(const Companion&) const = default;
};

/// One thing to ask. JSON is held as text, to keep its key order and to keep the JSON library out of headers.
struct Prompt {
    std::string text;     ///< A single user turn or a raw completion. For the forms below, what to show of them.
    std::string messages; ///< A JSON array, for a conversation.
    std::string body;     ///< A JSON object to send as it is: a pasted request, or a decision request.
    std::string route;    ///< Where `body` goes.
    /// Set on the prompts that an investigation added, and on no others. They come after those that the user gave.
    std::optional<AnswerLength> length;
    std::string expected; ///< The right answer, if the user gave one.
    std::string extra;    ///< A JSON object of the fields that came with it, such as `tools` and `stop`.

    /// Where the user's workload has it. A prompt that an investigation added keeps the turn that it was made from.
    std::vector<Turn> turns;
    /// If set, probes that need other requests use these, and none of their own. Only added prompts have it.
    std::optional<std::vector<Companion>> company;

    /// Whether they ask the same. What is expected only scores the answers, so it may change when a run is resumed.
    bool operator==(const Prompt& other) const {
        return std::tie(text, messages, body, route, length, extra, company) ==
               std::tie(other.text, other.messages, other.body, other.route, other.length, other.extra, other.company);
    }

    /// The kind of answer that it asks for.
    AnswerKind kind() const { return kindOfRoute(route); }
    const KindTraits& answers() const { return traitsOf(kind()); }
    bool isSentAsItIs() const { return !body.empty(); }
    /// Whether the server's own samplers act on it, and it may have no logprobs.
    bool isAsClientsSend() const { return isSentAsItIs() || (length && length->plain); }
    bool wasAdded() const { return length.has_value(); }
};

struct RequestSettings {
    int maxTokens = 64;
    int topLogprobs = 5;
    double timeoutSeconds = 300;
    bool stream = true;
    bool chat = true;
    double temperature = 0;
    std::optional<std::int64_t> seed;
    std::string extra; ///< A JSON object merged into every body.
    bool operator==(const RequestSettings&) const = default;
};

/// An arm's own request keys.
struct RequestOverrides {
    std::optional<int> maxTokens;
    std::optional<int> topLogprobs;
    std::optional<double> timeoutSeconds;
    std::optional<bool> stream;
    std::optional<bool> chat;
    std::optional<double> temperature;
    std::optional<std::int64_t> seed;
    std::string extra;
    bool operator==(const RequestOverrides&) const = default;

    RequestSettings appliedTo(RequestSettings settings) const;
};

struct Arm {
    std::string name;
    std::vector<std::string> command; ///< Empty for a server that runs already.
    std::string url;                  ///< With a command: where that command listens, if it takes no {port}.
    std::string engine;               ///< Empty: detected.
    std::string model;
    std::string apiKeyEnv;
    std::string pastedKey; ///< From a curl command. It is never written anywhere.
    /// Sent with every request. If none has KeyPlaceholder, the key goes as a bearer token.
    std::map<std::string, std::string> headers;
    std::map<std::string, std::string> env;
    std::string cwd; ///< Relative to the study's folder, as `fresh` is.
    std::vector<std::string> fresh;
    std::map<std::string, std::string> edits; ///< A fresh file's name to a JSON object with "set" and "append".
    std::vector<std::string> stop;
    std::vector<std::string> ssh;                  ///< What follows `ssh`, if the server runs on another machine.
    std::optional<std::vector<std::string>> slurm; ///< What follows `srun`, if it runs as a job. That may be nothing.
    double readyTimeoutSeconds = 600;
    double stopTimeoutSeconds = 60;
    RequestOverrides request;
    std::vector<int> widths; ///< Empty: the study's.
    bool compare = true;
    bool invariant = false; ///< Its server is launched with Neartie's invariant kernels.
    std::string sweepValue; ///< Set on the arms that a sweep made.
    /// Set on a trial: an arm that an investigation made from the control, by adding these switches.
    std::vector<std::string> switches;
    bool operator==(const Arm&) const = default;

    bool launched() const { return !command.empty(); }
    bool runsElsewhere() const { return !ssh.empty() || slurm; }
    bool runsInSamePlaceAs(const Arm& other) const { return ssh == other.ssh && slurm == other.slurm; }
    /// "ssh login, then srun -p h100". Empty if it runs here.
    std::string place() const;
    /// The command as a user would type it, which for an invariant arm begins with `neartie invariant --`.
    std::vector<std::string> typedCommand() const;
    bool isTrial() const { return !switches.empty(); }
};

struct LoadSettings {
    int answers = 1000; ///< To each prompt.
    int concurrency = 32;
    std::vector<Prompt> prompts; ///< The other traffic. Empty: generated.
    bool operator==(const LoadSettings&) const = default;
};

struct CacheSettings {
    int prefixTokens = 160; ///< vLLM on a CPU caches in blocks of 128.
    int suffixTokens = 16;
    bool operator==(const CacheSettings&) const = default;
};

struct HistorySettings {
    std::vector<Prompt> between;
    bool operator==(const HistorySettings&) const = default;
};

struct QualitySettings {
    int topLogprobs = 20; ///< The most that vLLM and OpenAI allow by default.
    std::string score;    ///< One of ScoringRules. Empty: by the last number where one is expected, and else exactly.
    std::optional<double> maxKl; ///< An arm that lies no further from the control than this matches it.
    bool operator==(const QualitySettings&) const = default;
};

struct Sweep {
    std::string name; ///< "max_tokens", "prompt_tokens", or a {name} in arms.
    std::vector<std::string> values;
    bool expanded = false; ///< The arms or prompts have the values in them already.
    bool operator==(const Sweep&) const = default;
};

/// How far an investigation goes while it sees no difference.
struct Limits {
    int width = 64;
    int promptTokens = 4096;
    int answerTokens = 512;
    int requests = 300; ///< The fewest answers to compare.
    double idleSeconds = 10;
    int generatedTokens = 0; ///< The most to generate in all. 0: no limit.

    bool operator==(const Limits&) const = default;
};

struct Study {
    std::string name;
    std::vector<std::string> probes; ///< Empty: the default ones, where they apply.
    int starts = 5;
    int nodes = 1; ///< How many Slurm jobs may run at once.
    int rounds = 4;
    std::vector<int> widths{1, 2, 4, 8};
    std::vector<Prompt> prompts;
    Workload workload;
    std::vector<Prompt> warmup;
    std::optional<Sweep> sweep;
    std::optional<LoadSettings> load;
    CacheSettings cache;
    HistorySettings history;
    QualitySettings quality;
    std::string forcedText; ///< Empty: a solo answer is forced.
    RequestSettings request;
    std::vector<Arm> arms; ///< The first is the control.
    Path folder;           ///< What relative paths start from. It is not stored.
    /// Sentences on what reading the user's files left out. Each start records them, and the study does not.
    std::vector<std::string> notes;
    /// Set once the control has been investigated. Its rounds then follow no fixed plan. A study file cannot set it.
    std::optional<Limits> investigation;
    bool operator==(const Study&) const = default;

    RequestSettings requestFor(const Arm& arm) const { return arm.request.appliedTo(request); }
    const std::vector<int>& widthsFor(const Arm& arm) const { return arm.widths.empty() ? widths : arm.widths; }
    int widestRoundOf(const Arm& arm) const;
    /// Every prompt of a study asks for the same kind of answer.
    AnswerKind kind() const { return prompts.empty() ? AnswerKind::Tokens : prompts.front().kind(); }
    const KindTraits& answers() const { return traitsOf(kind()); }
    IdRange<ArmId> armIds() const { return IdRange<ArmId>(arms.size()); }
    IdRange<PromptId> promptIds() const { return IdRange<PromptId>(prompts.size()); }
    /// The prompts that the user gave, without those that an investigation added.
    std::vector<PromptId> givenPrompts() const;
    int maxTokensOf(const Arm& arm, PromptId prompt) const;
    /// Whether tokens are drawn. A request that is sent as it is has its own temperature, or the server's.
    bool samples(const Arm& arm, PromptId prompt) const;
    /// Only a request that is sent as it is can sample without a seed: a study must give one.
    bool samplesWithoutSeed(const Arm& arm, PromptId prompt) const;
    /// Whether it is one of the user's requests, sent as it is, and draws its tokens from a seed.
    bool isSeededRequest(const Arm& arm, PromptId prompt) const {
        return prompts[prompt].isSentAsItIs() && samples(arm, prompt) && !samplesWithoutSeed(arm, prompt);
    }
    /// In the fixed plan.
    int startsFor(const Arm& arm) const { return arm.isTrial() ? 0 : arm.launched() ? starts : 1; }
};

/// The small built-in set, for a study that names no prompts.
std::vector<Prompt> defaultPrompts();
/// One request with a question of each type.
Prompt defaultDecision();
/// A short study of a server that runs already, as `neartie check` makes it.
Study checkStudy(const std::string& url);

} // namespace neartie
