// Names that study files, recordings and JSON hold. They are released, so none may change.
#pragma once

namespace neartie {

/// The probes that other code refers to. A factor has the name of the probe that tests it.
namespace probe {
inline constexpr const char* Repeat = "repeat";
inline constexpr const char* WarmUp = "warm-up";
inline constexpr const char* Sampler = "sampler";
inline constexpr const char* Form = "form";
inline constexpr const char* Backend = "backend";
inline constexpr const char* Time = "time";
inline constexpr const char* Speculation = "speculation";
inline constexpr const char* AsSent = "as-sent";
inline constexpr const char* Limit = "limit";
inline constexpr const char* Width = "width";
inline constexpr const char* Neighbours = "neighbours";
inline constexpr const char* Cache = "cache";
inline constexpr const char* History = "history";
inline constexpr const char* Idle = "idle";
inline constexpr const char* Restart = "restart";
inline constexpr const char* Pinned = "pinned";
inline constexpr const char* Load = "load";
inline constexpr const char* Forced = "forced";
inline constexpr const char* Quality = "quality";
inline constexpr const char* Prefill = "prefill";
/// The rounds of the bench. They lie in a recording of their own, and no probe reads them.
inline constexpr const char* Bench = "bench";
} // namespace probe

/// What a round is for. These steps have a meaning outside the probe that sends them; a probe may have more of its own.
namespace step {
/// One of the study's `warmup` prompts, or a request that only takes another one's place in the cache.
inline constexpr const char* WarmUp = "warm-up request";
/// The server refused a field of the request, or a gateway replayed its reply. The round was changed and sent again.
inline constexpr const char* Rejected = "rejected";
/// A start's first answer.
inline constexpr const char* First = "first";
/// The request before can affect an answer. So where another request came before a baseline, the prompt is first sent
/// once more, and that answer is kept apart.
inline constexpr const char* Priming = "lead-in";
/// A solo answer in the part that every start has.
inline constexpr const char* Opening = "opening";
/// A solo answer between the rounds of other probes.
inline constexpr const char* Between = "between";
/// The request as a client sends it: with no logprobs, no streaming and no neutral samplers.
inline constexpr const char* Plain = "plain";
/// The user's workload: with its own order and overlap, with no overlap, and several requests at a time.
inline constexpr const char* InOrder = "in its order";
inline constexpr const char* OneAtATime = "one at a time";
inline constexpr const char* UnderLoad = "several at a time";
/// Identical copies, released together.
inline constexpr const char* AtOnce = "at once";
/// Identical copies, sent only as a baseline for a round of different prompts.
inline constexpr const char* AmongCopies = "among copies";
/// Identical copies, released one after another.
inline constexpr const char* Staggered = "staggered";
/// Identical copies within one request.
inline constexpr const char* OneRequest = "in one request";
/// A request that may reuse a cached prefix.
inline constexpr const char* WarmRead = "warm";
/// One question of a decision request, without the others.
inline constexpr const char* QuestionAlone = "one question alone";
/// The inputs of a request for vectors: one of them without the others, all in another order, and with others added.
inline constexpr const char* InputAlone = "one input alone";
inline constexpr const char* InputsMoved = "in another order";
inline constexpr const char* BesideShortInputs = "beside other inputs";
inline constexpr const char* BesideLongInputs = "beside longer inputs";
/// Given tokens, scored with no other traffic.
inline constexpr const char* ForcedAlone = "alone";
} // namespace step

/// The block with which every start begins.
inline constexpr const char* OpeningBlock = "opening";

} // namespace neartie
