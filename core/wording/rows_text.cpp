#include "wording/rows_text.h"

#include "base/text.h"
#include "stats/statistics.h"

#include <fmt/format.h>

namespace neartie {

std::string describe(const RowCounts& rows) {
    std::vector<std::string> sentences{fmt::format("{} of {} {}.", grouped(rows.differing.size()),
                                                   counted(rows.compared, "compared row"),
                                                   rows.differing.size() == 1 ? "differs" : "differ")};
    std::vector<std::string> settings;
    settings.reserve(rows.otherSettings.size());
    for (const auto& [name, values] : rows.otherSettings)
        settings.push_back(
            fmt::format("{} ({} and {})", name, shortened(values.first, 40), shortened(values.second, 40)));
    if (!settings.empty())
        sentences.front() += fmt::format(
            " The runs were generated with different settings, which may be the reason: {}.", listed(settings));
    std::vector<std::string> apart;
    for (const auto& [count, why] : {std::pair(rows.cached, "came from a cache"),
                                     {rows.otherPrompt, "had a different prompt in each run"},
                                     {rows.failed, "failed, went missing or got cut"}})
        if (count > 0)
            apart.push_back(fmt::format("{} that {}", counted(count, "row"), why));
    if (!apart.empty())
        sentences.push_back(fmt::format("Nothing can be told from {}.", listed(apart, "or")));
    for (const ScoreChange& score : rows.scores)
        if (score.up.size() + score.down.size() > 0)
            sentences.push_back(describe(score));
    if (!rows.scores.empty() && sentences.size() == (apart.empty() ? 1 : 2))
        sentences.emplace_back("No score changed in the compared rows.");
    return join(sentences, " ");
}

std::string describe(const ScoreChange& score) {
    return fmt::format("The mean of {} went from {:.4g} to {:.4g}: {} rose and {} fell, which is {} (p = {}).",
                       score.name, score.before, score.after, counted(score.up.size(), "row"),
                       grouped(score.down.size()),
                       score.p <= Significance ? "more than flips in both directions would explain"
                                               : "no more than flips in both directions would explain",
                       figure(score.p));
}

std::string describe(const LogprobMismatch& mismatch) {
    const LogprobMismatch::Sums& all = mismatch.all;
    if (all.tokens > 0 && mismatch.oneSideIsZero())
        return fmt::format(
            "On one side every logprob is 0, which shows nothing about its {}. NeMo RL writes such zeros under force_on_policy_ratio.",
            counted(all.tokens, "token"));
    std::string text =
        fmt::format("{} of {} in {} {} different logprobs.", grouped(all.differing), counted(all.tokens, "token"),
                    counted(mismatch.bySequence.size(), "sequence"), all.differing == 1 ? "has" : "have");
    if (all.differing > 0)
        text += fmt::format(
            " The largest difference is {:.6g}, at sequence {}, position {}. The mean is {:.6g}, and the KL estimate k3 is {:.6g}.",
            all.largest, mismatch.worstSequence, mismatch.worstPosition, all.mean(), mismatch.k3());
    if (mismatch.unusable > 0)
        text +=
            fmt::format(" Left out: {} for which one side has no finite logprob.", counted(mismatch.unusable, "token"));
    return text;
}

std::vector<FrameworkMetric> metricsOf(const LogprobMismatch& mismatch) {
    return {
        {RlFramework::NemoRl, "NeMo RL", "token_mult_prob_error", "mean of exp(|d|)", mismatch.meanRatio(), 1.05},
        {RlFramework::NemoRl, "NeMo RL", "gen_kl_error", "mean of exp(d) - 1 - d, if its KL type is k3", mismatch.k3(),
         0.001},
        {RlFramework::Verl, "verl", "rollout_probs_diff_mean", "mean absolute difference of probabilities",
         mismatch.meanProbabilityDifference(), 0.005},
        {RlFramework::Trl, "TRL", "sampling_logp_difference/mean", "mean of |d|", mismatch.all.mean(), std::nullopt},
        {RlFramework::Trl, "TRL", "sampling_logp_difference/max", "largest |d|", mismatch.all.largest, std::nullopt},
        {RlFramework::Slime, "slime", "train_rollout_logprob_abs_diff", "mean of each sequence's mean |d|",
         mismatch.meanOfSequenceMeans(), 0.1}};
}

std::string describeOwnMetrics(const LogprobMismatch& mismatch, const SavedOrigin& origin) {
    if (mismatch.oneSideIsZero())
        return {};
    if (origin.mayBeCopy)
        return "But the trainer's numbers may be a copy of the rollout's, as under verl's bypass_mode: the two are equal in every place, "
               "masked or not. Dump a batch that has padding, with logprobs that the trainer computed.";
    std::vector<std::string> sentences;
    for (const FrameworkMetric& each : metricsOf(mismatch))
        if (each.framework == origin.framework && mismatch.all.tokens > 0)
            sentences.push_back(fmt::format(
                "{}'s {} is {:.6g}{}{}.", each.frameworkName, each.name, each.value,
                contains(each.meaning, "k3") ? " with the KL type k3" : "",
                each.limit
                    ? fmt::format(", {} its limit of {}", each.value > *each.limit ? "over" : "within", *each.limit)
                    : ""));
    return join(sentences, " ");
}

} // namespace neartie
