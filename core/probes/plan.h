#pragma once

#include "model/recording.h"
#include "model/request.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// What the run has recorded so far, for requests that are made from it.
class EarlierAnswers {
public:
    virtual ~EarlierAnswers() = default;
    /// This start's first whole solo answer, or null.
    virtual PayloadPtr solo(PromptId prompt) const = 0;
    /// The run's first whole solo answer whose ids mean the same on this server, or null.
    virtual PayloadPtr reference(PromptId prompt) const = 0;
    /// The texts of this start's whole answers at a step.
    virtual std::set<std::string> texts(PromptId prompt, std::string_view step) const = 0;
    virtual bool wasSent(PromptId prompt, std::string_view step) const = 0;
    virtual std::vector<int> tokenize(const std::string& text) const = 0;

    std::set<std::string> soloTexts(PromptId prompt) const {
        std::set<std::string> all = texts(prompt, step::Opening);
        all.merge(texts(prompt, step::Between));
        return all;
    }
};

/// A request for the prompt of its round.
struct PlannedRequest {
    std::string variant;
    bool background = false;
    bool warm = false; ///< May reuse a cached prefix, even where the engine has a cold read.
    int copies = 1;
    bool cold = false; ///< Bypasses the cache even if it is sent as it is, which it then no longer quite is.
    std::optional<PromptId> prompt; ///< If that is not the round's.
    double delaySeconds = 0;
    /// When to release it, and when to hang up: how much of the solo answer's decoding has passed by then.
    std::optional<double> lag, abortAt;
    /// Changes the request from the prompt's own.
    std::function<void(Request&)> edit;
    /// The same, from earlier answers. False if they are missing, which drops the round.
    std::function<bool(Request&, const EarlierAnswers&)> editFromEarlier;
};

struct PlannedRound {
    std::string probe;
    std::string step;
    PromptId prompt{};
    int repetition = 0;
    std::vector<PlannedRequest> requests;
    int concurrency = 0;     ///< If set, only so many are in flight, and the end of one releases the next.
    double pauseSeconds = 0; ///< How long the server is left idle before this round.

    Aim aim;
    std::vector<Call> callsBefore, callsAfter;
    std::stop_token abandon; ///< Ends this round's requests, and leaves the server running.

    int answers() const;
    int width() const { return concurrency > 0 ? concurrency : answers(); }
};

/// A label such as "width 4, staggered, round 2".
std::string describeRound(const PlannedRound& round);

/// A round's time, in solo answers. `gainOfBatching` is the speed of a wide round over that of a solo answer, and its
/// default is a guess for a server that has not been met.
double costOf(const PlannedRound& round, double gainOfBatching = 1.6);

/// `copies` identical requests for a prompt, released at once.
PlannedRound roundOfCopies(std::string_view probe, std::string step, PromptId prompt, int repetition, int copies = 1);
PlannedRound roundOfOne(std::string_view probe, std::string step, PromptId prompt, int repetition,
                        PlannedRequest request);

/// Rounds that run back to back.
struct Block {
    std::string name;    ///< Unique within a start.
    int repetition = -1; ///< -1: part of the opening.
    std::vector<PlannedRound> rounds;
    std::function<bool(const EarlierAnswers&)>
        onlyIf;        ///< If set, the block is sent only if this holds when its turn comes.
    std::string probe; ///< The one that planned it, if any did.
};

/// Fresh rounds that confirm or refute what earlier ones turned up.
struct FollowUp {
    std::function<bool(const EarlierAnswers&)> onlyIf;
    std::vector<PlannedRound> rounds;
};

struct PlanContext {
    const Study& study;
    const Arm& arm;
    Capabilities capabilities;
    std::uint64_t seed = 0;
    // What the rounds are planned for. An investigation sets these anew for each experiment.
    std::vector<PromptId> prompts = study.givenPrompts();
    std::vector<int> widths = study.widthsFor(arm);

    int widestRound() const { return widths.empty() ? 1 : std::ranges::max(widths); }
    RequestSettings request() const { return study.requestFor(arm); }
    /// Whether the prompt's ordinary request bypasses the cache. One that is sent as it is cannot.
    bool readsCold(PromptId prompt) const { return capabilities.coldRead && !study.prompts[prompt].isSentAsItIs(); }
    int maxTokens(PromptId prompt) const { return study.maxTokensOf(arm, prompt); }
};

/// Sends the prompt once, so that the next answer to it follows no other request. What a cache holds of a related
/// request would otherwise last through every repeat. So it is read cold, or else an unrelated request comes first.
std::vector<PlannedRound> planPriming(const PlanContext& context, PromptId prompt, int repetition);

class Probe;

/// Those of these probes that can run in this context, in the order in which their blocks are sent.
std::vector<const Probe*> inOrderOfSending(const PlanContext& context, std::vector<const Probe*> probes);

/// One prompt's part of the block with which a start begins: so many solo answers, and what these probes add to them.
Block planOpening(const PlanContext& context, const std::vector<const Probe*>& active, PromptId prompt, int solos);

/// Appends a block for each of these probes to `blocks`, whose last one is what the server has just been sent. Blocks
/// named in `done` are left out.
void planRepetition(const PlanContext& context, const std::vector<const Probe*>& active, PromptId prompt,
                    int repetition, std::set<std::string>& done, std::vector<Block>& blocks);

/// Every start has the same opening. Only the first pass goes on to the other probes, a repetition at a time, so
/// that a run that is stopped early has touched them all. Blocks named in `done` are left out, but never the opening.
///
/// The plan of many prompts would not fit into memory, so each block is made when its turn comes, for the context as it
/// is by then. The walk ends if `visit` gives false.
void walkPlan(const PlanContext& context, int pass, std::set<std::string> done,
              const std::function<bool(const Block&)>& visit);

/// How much a plan sends. Most runs need no follow-up, so none is counted.
struct PlanSize {
    std::size_t rounds = 0, requests = 0;
    double cost = 0;
};
std::map<std::string, PlanSize> sizeByProbe(PlanContext context, int pass, const std::set<std::string>& done = {});

struct PlannedStart {
    ArmId arm{};
    int pass = 0;
    std::string node; ///< The Slurm node to ask for first.
};

/// Pass by pass, with the arms in an order that the seed shuffles anew for each. But where the control's answers are
/// forced through the other arms, it has the very first start.
std::vector<PlannedStart> planStarts(const Study& study, std::uint64_t seed);

} // namespace neartie
