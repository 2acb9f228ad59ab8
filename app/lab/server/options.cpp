#include "lab/server/options.h"

#include <charconv>
#include <map>
#include <sstream>
#include <stdexcept>

namespace neartie::lab {
namespace {

template <typename Number>
Number flagNumber(const std::string& flag, const std::string& text, Number lowest, Number highest) {
    Number number{};
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    if (parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() && number >= lowest && number <= highest)
        return number;
    std::ostringstream message;
    message << flag << " takes a number from " << lowest << " to " << highest << ", not '" << text << "'";
    throw std::runtime_error(message.str());
}

template <typename Choice>
Choice flagChoice(const std::string& flag, const std::string& text, const std::map<std::string, Choice>& choices) {
    if (choices.contains(text))
        return choices.at(text);
    std::string names;
    for (const auto& choice : choices)
        names += (names.empty() ? "" : ", ") + choice.first;
    throw std::runtime_error(flag + " takes one of " + names + ", not '" + text + "'");
}

using NextValue = std::function<std::string()>;
constexpr int LargestCount = 1'000'000'000;

/// Returns false if the flag is not one of the engine's.
bool readEngineFlag(Mechanisms& mechanisms, const std::string& flag, const NextValue& value) {
    if (flag == "--fixed-share")
        mechanisms.fixedShare = flagNumber(flag, value(), 0.0, 1.0);
    else if (flag == "--seed")
        mechanisms.seed = flagNumber(flag, value(), 0, LargestCount);
    else if (flag == "--neighbour-path")
        mechanisms.neighbourPath = flagChoice<NeighbourPath>(flag, value(),
                                                             {{"sampling", NeighbourPath::Sampling},
                                                              {"seed", NeighbourPath::Seed},
                                                              {"penalty", NeighbourPath::Penalty},
                                                              {"adapter", NeighbourPath::Adapter}});
    else if (flag == "--text-depends-on")
        mechanisms.textDependsOn = flagChoice<TextDependsOn>(
            flag, value(), {{"streaming", TextDependsOn::Streaming}, {"logprobs", TextDependsOn::Logprobs}});
    else if (flag == "--cache-ignores")
        mechanisms.cacheIgnores = flagChoice<CacheIgnores>(
            flag, value(), {{"image", CacheIgnores::Image}, {"adapter", CacheIgnores::Adapter}});
    else if (flag == "--fault-every")
        mechanisms.faultEvery = flagNumber(flag, value(), 1, LargestCount);
    else if (flag == "--fault-phase")
        mechanisms.faultPhase = flagNumber(flag, value(), 0, LargestCount);
    else if (flag == "--overlap-every")
        mechanisms.overlapEvery = flagNumber(flag, value(), 1, LargestCount);
    else if (flag == "--fault-from-width")
        mechanisms.faultFromWidth = flagNumber(flag, value(), 2, LargestCount);
    else if (flag == "--fault-from-prompt")
        mechanisms.faultFromPrompt = flagNumber(flag, value(), 0, LargestCount);
    else if (flag == "--fault-from-lag")
        mechanisms.faultFromLag = flagNumber(flag, value(), 0, LargestCount);
    else if (flag == "--fault-from-position")
        mechanisms.faultFromPosition = flagNumber(flag, value(), 0, LargestCount);
    else
        return false;
    return true;
}

/// Returns false if the flag is not one of the server's.
bool readServerFlag(LabOptions& options, const std::string& flag, const NextValue& value) {
    if (flag == "--host")
        options.host = value();
    else if (flag == "--port")
        options.port = flagNumber(flag, value(), 1, 65535);
    else if (flag == "--slots" || flag == "-np")
        options.slots = flagNumber(flag, value(), 1, 1024);
    else if (flag == "--step-ms")
        options.pace.stepTime = Milliseconds(flagNumber(flag, value(), 0.0, 60'000.0));
    else if (flag == "--hold")
        options.pace.holdFor = flagNumber(flag, value(), 1, 1024);
    else if (flag == "--hold-at")
        options.pace.holdAt = flagNumber(flag, value(), 0, LargestCount);
    else if (flag == "--hold-ms")
        options.pace.longestHold = Milliseconds(flagNumber(flag, value(), 0.0, 60'000.0));
    else if (flag == "--profile")
        options.profile = value();
    else if (flag == "--repeat-penalty")
        options.defaults.sampling.repeatPenalty = flagNumber(flag, value(), 0.01F, 100.0F);
    else if (flag == "--xtc-probability")
        options.defaults.sampling.xtcProbability = flagNumber(flag, value(), 0.0F, 1.0F);
    else if (flag == "--no-cache-prompt")
        options.defaults.reusePrefix = false;
    else if (flag == "--adapters")
        options.adapters = flagNumber(flag, value(), 0, 64);
    else if (flag == "--reject")
        options.rejectedFields.push_back(value());
    else if (flag == "--finish-reason")
        options.replyFaults.finishReason = value();
    else if (flag == "--gateway-cache")
        options.gatewayCache = flagChoice<GatewayCache>(
            flag, value(),
            {{"silent", GatewayCache::Silent}, {"header", GatewayCache::Header}, {"litellm", GatewayCache::LiteLlm}});
    else if (flag == "--change-after")
        options.changeAfter = flagNumber(flag, value(), 0, LargestCount);
    else if (flag == "--template-clock")
        options.templateTick = Milliseconds(flagNumber(flag, value(), 0.001, 86'400'000.0));
    else if (flag == "--replicas")
        options.replicas = flagNumber(flag, value(), 1, 64);
    else if (flag == "--balance")
        options.balance = flagChoice<Balance>(
            flag, value(),
            {{"round-robin", Balance::RoundRobin}, {"random", Balance::Random}, {"least-busy", Balance::LeastBusy}});
    else
        return false;
    return true;
}

} // namespace

LabOptions parseOptions(const std::vector<std::string>& arguments) {
    LabOptions options;
    Mechanisms& mechanisms = options.mechanisms;
    const std::map<std::string, bool*> switches{{"--batch-invariant", &mechanisms.batchInvariant},
                                                {"--attention-split", &mechanisms.attentionSplit},
                                                {"--cache-f16", &mechanisms.cacheF16},
                                                {"--autotune", &options.autotune},
                                                {"--timed-share", &mechanisms.timedShare},
                                                {"--slow-first-request", &mechanisms.slowFirstRequest},
                                                {"--stale-slot", &mechanisms.staleSlot},
                                                {"--bf16-logits", &mechanisms.bf16Logits},
                                                {"--openai-only", &options.openAiOnly},
                                                {"--name-replicas", &options.nameReplicas},
                                                {"--coarse-logprobs", &options.replyFaults.coarseLogprobs},
                                                {"--drop-logprobs", &options.replyFaults.dropLogprobs},
                                                {"--help", &options.help},
                                                {"--version", &options.version}};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string& flag = arguments[index];
        const NextValue value = [&] {
            if (++index == arguments.size())
                throw std::runtime_error(flag + " needs a value");
            return arguments[index];
        };
        if (switches.contains(flag))
            *switches.at(flag) = true;
        else if (!readEngineFlag(mechanisms, flag, value) && !readServerFlag(options, flag, value))
            throw std::runtime_error("unknown flag " + flag + "; --help lists them");
    }
    if (mechanisms.faultPhase && *mechanisms.faultPhase >= mechanisms.faultEvery.value_or(0))
        throw std::runtime_error("--fault-phase K needs --fault-every N, with K below N");
    return options;
}

std::string_view usage() {
    return R"(A small, real inference server with llama-server's protocol and planted causes of nondeterminism.

Usage: neartie-lab [FLAG]...

  --host ADDRESS         default 127.0.0.1
  --port N               default 8080
  --slots N, -np N       sequences that can share a step; default 16
  --step-ms X            the least time that a step takes; default 2
  --hold N               hold a step until N requests have come
  --hold-at S            that step, counted from 0 after the server was idle; default 0
  --hold-ms X            the longest that it is held; default 250
  --seed N               make the noise of --timed-share and the choices of --balance random repeat
  --repeat-penalty X     for requests that give none; default 1
  --no-cache-prompt      reuse no prefix unless a request asks for it
  --adapters N           offer N LoRA adapters
  --openai-only          serve only /health, /v1/models and /v1/chat/completions
  --help, --version

Mechanisms, and the cause that each plants:
  (on by default)        width: how a sum is split depends on the number of sequences in the step
  --batch-invariant      removes that
  --attention-split      neighbours: how attention is split depends on the longest sequence in the step
  --cache-f16            cache: a cached prefix is stored as float16
  --autotune             restart: a kernel is picked by timing at each start
  --profile FILE         restart: a kernel is picked from FILE, which is rewritten at exit
  --timed-share          repeat: the clock decides what share of a prompt takes a second path
  --fixed-share X        fixes that share, from 0 to 1
  --slow-first-request   warm-up: the first request takes a fallback kernel
  --stale-slot           history: a bug, by which the first token attends to the slot's last prompt
  --bf16-logits          no cause, but logprobs lie on a grid
  --xtc-probability X    sampler: the chance that a top choice is excluded, for requests that give none
  --text-depends-on streaming|logprobs
                         form: a bug, by which a request without that gets another first token
  --neighbour-path sampling|seed|penalty|adapter
                         neighbours: a greedy request takes another kernel beside one that differs in this
  --cache-ignores image|adapter
                         cache: a bug, by which the cache's key leaves this out
  --fault-every N        repeat: request i, from 0, takes another kernel if i mod N is the phase
  --fault-phase K        that phase; default N-1
  --change-after N       time: a date in the chat template changes after N requests
  --template-clock MS    time: a clock in the chat template ticks every MS milliseconds
  --replicas N           backend: N replicas, each with its own kernel
  --balance round-robin|random|least-busy
                         how a replica is picked; default round-robin
  --name-replicas        system_fingerprint names the replica

What makes a cause hard to see:
  --fault-from-width W   width acts only in steps with at least W sequences
  --fault-from-prompt T  width acts only on prompts of at least T tokens
  --fault-from-position P
                         width acts only from answer position P on
  --fault-from-lag N     width acts only on an answer that is at least N tokens behind another, as a late arrival is
  --overlap-every N      requests run one at a time, and only every Nth backlog shares a batch
  --gateway-cache silent|header|litellm
                         a gateway replays the stored reply to a body that it has seen
  --coarse-logprobs      the chosen token's logprob is printed as 0, and every other as -9999
  --drop-logprobs        about a third of the tokens get a placeholder for their logprobs
  --finish-reason WORD   every chat answer ends with this finish_reason
  --reject FIELD         status 400 for a request with this field; may repeat
)";
}

} // namespace neartie::lab
