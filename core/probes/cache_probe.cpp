// Reads that reuse a cached prefix, against cold reads of the same request.
#include "probes/background.h"
#include "probes/probe.h"

#include "base/random.h"
#include "model/filler.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace neartie {
namespace {

constexpr const char* ColdRead = "cold";
constexpr const char* WarmRead = "warm";
constexpr const char* FillsCache = "fills the cache";

class CacheProbe : public Probe {
public:
    std::string_view name() const override { return "cache"; }
    std::string_view factor() const override { return "the prefix cache"; }

    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        std::vector<PlannedRound> rounds;
        const auto add = [&](const char* step, PlannedRequest request) {
            request.prompt = prompt;
            request.warm = step != ColdRead && request.warm;
            rounds.push_back(roundOf("cache", step, repetition, std::move(request)));
        };
        if (!context.capabilities.coldRead) {
            const PlannedRequest fresh = neverSent(context, prompt);
            for (const char* step : {ColdRead, WarmRead, WarmRead})
                add(step, fresh);
            return rounds;
        }
        // Where a cold read has a cache of its own, the first warm read only fills the shared one.
        for (const char* step : {ColdRead, WarmRead, WarmRead})
            add(step, {.warm = true});
        if (prompt != repetition % std::ssize(context.study.prompts))
            return rounds;
        // Each read follows the same request, so that only the cache differs between the two.
        for (const auto& [before, read] : {sharedPrefix(context, prompt, repetition), resumed(context, prompt)}) {
            for (const char* step : {WarmRead, ColdRead}) {
                add(FillsCache, before);
                add(step, read);
            }
        }
        return rounds;
    }

    Judgement judge(ArmEvidence& evidence) const override {
        std::map<std::tuple<int, int, std::string_view>, int> colds;
        const auto placeOf = [&](int id) {
            return std::tuple<int, int, std::string_view>(evidence.recording().roundOf(id).start,
                                                          evidence.answer(id).prompt, evidence.answer(id).variant);
        };
        for (const int id : evidence.answersOf(name(), ColdRead))
            if (evidence.answer(id).whole())
                colds.try_emplace(placeOf(id), id);
        const auto baseline = [&](int id) -> std::optional<int> {
            if (evidence.answer(id).variant.empty())
                return evidence.soloBeside(id);
            return colds.contains(placeOf(id)) ? std::optional(colds.at(placeOf(id))) : std::nullopt;
        };
        // A run can be stopped between a warm read and its cold one. Resuming sends both again.
        const auto tells = [&](int id) {
            return evidence.answer(id).variant.empty() || !evidence.answer(id).whole() || baseline(id);
        };
        const AnswerIds reads = filtered(evidence.answersOf(name()), tells);
        const AnswerIds warm = filtered(evidence.answersOf(name(), WarmRead), tells);
        const bool enough =
            !warm.empty() && std::ranges::all_of(warm, [&](int id) { return baseline(id).has_value(); });
        auto [witness, caveat] = witnessHits(evidence, evidence.answersOf(name(), ColdRead), warm);
        Judgement judgement =
            judgeCells(evidence, name(), evidence.cells(name(), reads, baseline), witness, std::move(caveat), enough);

        judgement.strata =
            againstSolos(evidence, filtered(warm, [&](int id) { return evidence.answer(id).variant.empty(); }));
        std::map<int, Groups> byCold;
        for (const int id : warm)
            if (!evidence.answer(id).variant.empty() && evidence.answer(id).whole() && baseline(id))
                byCold.try_emplace(*baseline(id), Groups{{*baseline(id)}, {}}).first->second[1].push_back(id);
        for (auto& stratum : byCold)
            judgement.strata.push_back(std::move(stratum.second));
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        const auto mayHaveHit = [&](int id) {
            return evidence.differs(id) && evidence.answer(id).counts.reusedTokens != 0;
        };
        if (std::ranges::none_of(evidence.answersOf(name(), WarmRead), mayHaveHit))
            own.confoundWith("history", "no answer that differs reused any tokens");
        else if (!evidence.capabilities().coldRead && all.of("history").taints)
            own.confoundWith("history", "a prompt's cold read is also the one that follows another request");
    }

private:
    static PlannedRequest asking(Prompt content, std::string variant) {
        return {.variant = std::move(variant), .warm = true, .shape = [content = std::move(content)](Request& request) {
                    request.prompt = content;
                }};
    }

    /// The words are not from the run's seed, because another run on the same server must not have sent them.
    static PlannedRequest neverSent(const PlanContext& context, int prompt) {
        const std::uint64_t nonce = freshSeed();
        const std::string words = fmt::format("{} {}", nonce, fillerText(context.study.cache.prefixTokens, nonce));
        return asking(prefixed(context.study.prompts[prompt], words), fmt::format("new prompt {}", nonce));
    }

    static std::pair<PlannedRequest, PlannedRequest> sharedPrefix(const PlanContext& context, int prompt,
                                                                  int repetition) {
        Random random(context.seed, fmt::format("prefix {}", repetition));
        const std::string prefix = fillerText(context.study.cache.prefixTokens, random.next());
        const auto ending = [&](const char* word) {
            const std::string suffix = fillerText(context.study.cache.suffixTokens, random.next());
            return prefixed(context.study.prompts[prompt], fmt::format("{}\n{} {}", prefix, word, suffix));
        };
        PlannedRequest other = backgroundRequest(prompt, ending("Earlier:"), 1);
        other.warm = true;
        return {other, asking(ending("Later:"), fmt::format("shared prefix {}", repetition + 1))};
    }

    static std::pair<PlannedRequest, PlannedRequest> resumed(const PlanContext& context, int prompt) {
        const bool chat = context.study.requestFor(context.arm).chat || !context.study.prompts[prompt].messages.empty();
        const auto nextTurn = [chat, prompt](Request& request, const Past& past) {
            const PayloadPtr first = past.solo(prompt);
            if (!first)
                return false;
            Json messages = messagesOf(request.prompt);
            messages.push_back({{"role", "assistant"}, {"content", first->text()}});
            messages.push_back({{"role", "user"}, {"content", "Go on, with more detail."}});
            request.prompt = chat ? Prompt{.text = "Go on, with more detail.", .messages = dumpJson(messages)}
                                  : Prompt{.text = request.prompt.text + first->text() + "\n"};
            return true;
        };
        return {{.background = true, .warm = true}, {.variant = "resumed conversation", .warm = true, .derive = nextTurn}};
    }
};

} // namespace

const Probe& cacheProbe() {
    static const CacheProbe probe;
    return probe;
}

} // namespace neartie
