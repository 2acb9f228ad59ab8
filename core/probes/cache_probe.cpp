// Reads that reuse a cached prefix, against cold reads of the same request.
#include "base/random.h"
#include "base/sha256.h"
#include "model/filler.h"
#include "model/prompt_json.h"
#include "model/variations.h"
#include "probes/attachments.h"
#include "probes/background.h"
#include "probes/probe.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace neartie {
namespace {

constexpr const char* ColdRead = "cold";
using step::WarmRead;
constexpr const char* FillsCache = "fills the cache";
constexpr const char* NewPrompt = "new prompt";
constexpr const char* SharedPrefix = "shared prefix";
constexpr const char* ResumedConversation = "resumed conversation";

class CacheProbe : public Probe {
public:
    explicit CacheProbe(std::set<AnswerKind> kinds)
        : Probe({.name = probe::Cache,
                 .words = {"From the prefix cache", "Sends the request once read afresh, and then from the cache.",
                           "the prefix cache"},
                 .kinds = std::move(kinds),
                 .sizes = {Size::GivenPrompts, Size::LongPrompts, Size::ManyRequests},
                 .longerVariants = {NewPrompt, SharedPrefix, ResumedConversation}}) {}

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        std::vector<PlannedRound> rounds;
        const auto add = [&](const char* step, PlannedRequest request) {
            request.warm = step != ColdRead;
            request.cold = step == ColdRead;
            rounds.push_back(roundOfOne(name(), step, prompt, repetition, std::move(request)));
        };
        const Prompt& own = context.study.prompts[prompt];
        if (own.company)
            return afterEarlierRequests(context, prompt, repetition);
        // The solo answer to a request that is sent as it is was a warm read itself, so its cold read is the baseline.
        const PlannedRequest read = !context.capabilities.coldRead ? asking(neverSent(context, prompt), NewPrompt)
                                    : context.readsCold(prompt)    ? PlannedRequest()
                                                                   : PlannedRequest{.variant = "against a cold read"};
        // There are two warm reads, because on some engines a cold read leaves the shared cache empty.
        for (const char* step : {ColdRead, WarmRead, WarmRead})
            add(step, read);
        if (repetition == 0)
            std::ranges::move(planOtherAttachments(context, prompt), std::back_inserter(rounds));
        if (prompt != context.prompts.at(repetition % context.prompts.size()))
            return rounds;
        if (!context.capabilities.coldRead) {
            // Its first read is cold. A cache that is cut back to a shared prefix then has to give a partial hit.
            const auto [before, partial] = sharedPrefix(context, prompt, freshSeed(), repetition);
            for (const auto& [step, request] :
                 {std::pair(ColdRead, &partial), {FillsCache, &before}, {WarmRead, &partial}})
                if (context.study.answers().isGenerated)
                    add(step, *request);
            return rounds;
        }
        // Each read follows the same request, so that only the cache differs between the two.
        for (const auto& [before, partial] :
             {sharedPrefix(context, prompt, context.seed, repetition), nextTurn(context, prompt)}) {
            for (const char* step : {WarmRead, ColdRead}) {
                add(FillsCache, before);
                add(step, partial);
            }
        }
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds cold = evidence.answersOf(name(), ColdRead);
        const auto isDerived = [&](AnswerId id) { return !evidence.answer(id).variant.empty(); };
        const Baseline baseline = [&, firstCold = firstAmong(evidence, cold)](AnswerId id) {
            return isDerived(id) ? firstCold(id) : evidence.soloFor(id);
        };
        // A run can be stopped between a warm read and its cold one. Resuming sends both again, so the lone read is
        // left out.
        const auto counts = [&](AnswerId id) { return !isDerived(id) || !evidence.answer(id).whole() || baseline(id); };
        const AnswerIds warm = filtered(evidence.answersOf(name(), WarmRead), counts);
        const bool enough =
            !warm.empty() && std::ranges::all_of(warm, [&](AnswerId id) { return baseline(id).has_value(); });

        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), filtered(evidence.answersOf(name()), counts), baseline),
                         witnessCacheHits(evidence, cold, warm), enough);
        const auto mayHaveHit = [&](const Pair& pair) {
            return evidence.roundOf(pair.b).step == WarmRead && evidence.answer(pair.b).counts.reusedTokens != 0;
        };
        seen.clues = cluesWhere({{Clue::NothingWasReused, std::ranges::none_of(differingIn(seen.cells), mayHaveHit)}});

        seen.strata = againstSolos(evidence, filtered(warm, std::not_fn(isDerived)));
        std::map<AnswerId, Groups> byColdRead;
        for (const AnswerId id : evidence.whole(filtered(warm, isDerived)))
            byColdRead.try_emplace(*baseline(id), Groups{{*baseline(id)}, {}}).first->second[1].push_back(id);
        for (auto& stratum : byColdRead)
            seen.strata.push_back(std::move(stratum.second));
        std::erase_if(seen.underFactor, [&](const Pair& pair) { return evidence.roundOf(pair.b).step != WarmRead; });
        observeOtherAttachments(evidence, seen);
        return seen;
    }

private:
    /// Only requests with the same content may share a variant, so it ends in a number of the content's.
    static PlannedRequest asking(const Prompt& content, const char* name) {
        return {.variant = fmt::format("{} {}", name,
                                       toHex(sha256(content.text + content.messages + content.body)).substr(0, 8)),
                .edit = [content](Request& request) { request.prompt = content; }};
    }

    /// Without a cold read, the nearest thing to one is a read after an unrelated request.
    std::vector<PlannedRound> afterEarlierRequests(const PlanContext& context, PromptId prompt, int repetition) const {
        const auto read = [&](const char* step) {
            return roundOfOne(
                name(), step, prompt, repetition,
                {.variant = "after its earlier requests", .warm = step == WarmRead, .cold = step == ColdRead});
        };
        std::vector<PlannedRound> rounds =
            context.capabilities.coldRead
                ? afterItsCompany(context, read(ColdRead), FillsCache)
                : std::vector{roundOfOne(name(), FillsCache, prompt, repetition, unrelatedRequest()), read(ColdRead)};
        std::ranges::move(afterItsCompany(context, read(WarmRead), FillsCache), std::back_inserter(rounds));
        return rounds;
    }

    /// A prompt whose first read is surely cold. Its words are not from the run's seed, because an earlier run on the
    /// same server may have had that seed.
    static Prompt neverSent(const PlanContext& context, PromptId prompt) {
        const std::uint64_t nonce = freshSeed();
        return prefixed(context.study.prompts[prompt],
                        fmt::format("{} {}", nonce, fillerText(context.study.cache.prefixTokens, nonce)));
    }

    /// A request that fills the cache, and one that can reuse a part of it.
    using PartialHit = std::pair<PlannedRequest, PlannedRequest>;

    static PartialHit sharedPrefix(const PlanContext& context, PromptId prompt, std::uint64_t seed, int repetition) {
        Random random(seed, fmt::format("prefix {}", repetition));
        const std::string prefix = fillerText(context.study.cache.prefixTokens, random.next());
        const auto ending = [&](const char* word) {
            const std::string suffix = fillerText(context.study.cache.suffixTokens, random.next());
            return prefixed(context.study.prompts[prompt], fmt::format("{}\n{} {}", prefix, word, suffix));
        };
        return {backgroundRequest(ending("Earlier:"), 1), asking(ending("Later:"), SharedPrefix)};
    }

    static PartialHit nextTurn(const PlanContext& context, PromptId prompt) {
        const bool chat = context.request().chat || !context.study.prompts[prompt].messages.empty();
        const auto goOn = [chat, prompt](Request& request, const EarlierAnswers& earlier) {
            const PayloadPtr first = earlier.solo(prompt);
            if (!first)
                return false;
            Json messages = messagesOf(request.prompt);
            messages.push_back({{"role", "assistant"}, {"content", first->text()}});
            messages.push_back({{"role", "user"}, {"content", "Go on, with more detail."}});
            request.prompt = chat ? Prompt{.text = "Go on, with more detail.", .messages = dumpJson(messages)}
                                  : Prompt{.text = request.prompt.text + first->text() + "\n"};
            return true;
        };
        // If the next turn cannot be made, the first need not fill the cache for it.
        const auto canGoOn = [prompt](Request& /*request*/, const EarlierAnswers& earlier) {
            return earlier.solo(prompt) != nullptr;
        };
        return {{.background = true, .editFromEarlier = canGoOn},
                {.variant = ResumedConversation, .editFromEarlier = goOn}};
    }
};

/// A suite of decisions is long, so each item's first read in the opening serves as its cold read. That fails for the
/// first item, whose first read is also the start's first answer, and on a server that has seen the suite before. So
/// the first item is also sent with an input that was never sent before.
class DecisionCacheProbe : public CacheProbe {
public:
    DecisionCacheProbe() : CacheProbe({AnswerKind::Choices}) {}

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        return prompt == 0 ? CacheProbe::plan({context.study, context.arm, {}, context.seed}, prompt, repetition)
                           : std::vector<PlannedRound>();
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const Observation ofNewInputs = CacheProbe::observe(evidence);
        const AnswerIds firstReads = filtered(evidence.answersAt(step::Priming),
                                              [&](AnswerId id) { return evidence.roundOf(id).block == OpeningBlock; });
        Cells cells = ofNewInputs.cells;
        std::ranges::move(cellsOf(evidence, name(), firstReads), std::back_inserter(cells));

        Observation seen = observeCells(evidence, std::move(cells), ofNewInputs.condition,
                                        evidence.haveSolos(firstReads) && ofNewInputs.verdict != Verdict::Inconclusive);
        std::erase_if(seen.underFactor, [&](const Pair& pair) { return evidence.roundOf(pair.b).step == ColdRead; });
        seen.strata = againstSolos(evidence, firstReads);
        seen.strata.insert(seen.strata.end(), ofNewInputs.strata.begin(), ofNewInputs.strata.end());
        seen.clues = cluesWhere({{Clue::NothingWasReused, ofNewInputs.condition.witness == Witness::Refuted}});
        return seen;
    }
};

} // namespace

const Probe& cacheProbe() {
    static const CacheProbe probe({AnswerKind::Tokens, AnswerKind::Vectors});
    return probe;
}

const Probe& decisionCacheProbe() {
    static const DecisionCacheProbe probe;
    return probe;
}

} // namespace neartie
