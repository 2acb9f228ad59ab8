#include "analysis/judgement.h"

#include "stats/statistics.h"
#include "base/text.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace neartie {
namespace {

std::size_t total(const std::vector<Cell>& cells, const std::function<std::size_t(const Cell&)>& of) {
    std::size_t sum = 0;
    for (const Cell& cell : cells)
        sum += of(cell);
    return sum;
}

std::optional<std::size_t> earliest(const std::vector<Cell>& cells, std::optional<std::size_t> Cell::*mark) {
    std::optional<std::size_t> first;
    for (const Cell& cell : cells)
        if (cell.*mark && (!first || cell.*mark < first))
            first = cell.*mark;
    return first;
}

std::size_t answersIn(const Cell& cell) {
    return cell.answers.size();
}

std::string describeFailures(const ArmEvidence& evidence, const std::vector<Cell>& cells, const AnswerIds& company) {
    AnswerIds failed = company;
    for (const Cell& cell : cells)
        std::ranges::copy_if(cell.answers, std::back_inserter(failed),
                             [&](int id) { return evidence.answer(id).failed(); });
    if (failed.empty())
        return {};
    return fmt::format("{} of {} failed or were cut ({}).", grouped(failed.size()),
                       counted(total(cells, answersIn) + company.size(), "answer"),
                       shortened(evidence.answer(failed.front()).error, 200));
}

} // namespace

void Judgement::confoundWith(const std::string& factor, std::string_view why) {
    if (findings.status != FactorStatus::Cause && findings.status != FactorStatus::Suspect)
        return;
    findings.status = FactorStatus::Suspect;
    findings.summary += fmt::format(" It cannot be told from {}: {}.", factor, why);
    confounds.push_back(factor);
}

const Judgement& Judgements::of(std::string_view probe) const {
    static const Judgement absent;
    const auto found = find(probe);
    return found == end() ? absent : found->second;
}

std::string describeDifference(const Study& study, const std::vector<Cell>& cells) {
    double drift = 0;
    for (const Cell& cell : cells)
        drift = std::max(drift, cell.maxDrift.value_or(0));
    const std::size_t changed = total(cells, [](const Cell& cell) { return cell.textChanged.count; });
    const std::string answers = counted(total(cells, answersIn), "answer");
    const std::string differing = grouped(total(cells, &Cell::differing));
    if (study.decides())
        return fmt::format("probabilities moved in {} of {}, by up to {}; {}", differing, answers, figure(drift),
                           changed == 0 ? "no choice changed" : "a choice changed in " + grouped(changed));
    const auto fork = earliest(cells, &Cell::firstFork);
    const auto bit = earliest(cells, &Cell::firstBit);
    std::string text;
    if (changed > 0)
        text = fmt::format("the text changed in {} of {}, first at {} {}", grouped(changed), answers,
                           fork ? "token" : "character", fork.value_or(earliest(cells, &Cell::firstChar).value_or(0)));
    else if (fork)
        text = fmt::format("{} of {} differ, with other tokens from position {}", differing, answers, *fork);
    else if (bit)
        text = fmt::format("logprobs only, in {} of {}, first at token {}", differing, answers, *bit);
    else
        text = fmt::format("{} of {} differ in how they end", differing, answers);
    if (drift > 0)
        text += fmt::format("; drift up to {} over {}", figure(drift),
                            counted(total(cells, &Cell::positionsCompared), "position"));
    return text;
}

std::optional<Pair> clearestOf(const ArmEvidence& evidence, const std::vector<std::optional<Pair>>& pairs) {
    const auto rank = [&](const std::optional<Pair>& pair) {
        return pair ? clarityOf(evidence.compare(pair->a, pair->b)) : std::pair(-1, 0.0);
    };
    return pairs.empty() ? std::nullopt : *std::ranges::max_element(pairs, {}, rank);
}

Judgement judgeCells(const ArmEvidence& evidence, std::string_view probe, std::vector<Cell> cells, Witness witness,
                     std::string caveat, bool enough) {
    ProbeFindings findings{.name = std::string(probe), .witness = witness, .caveat = std::move(caveat)};
    if (cells.empty()) {
        findings = {.name = findings.name, .summary = "The run ended before it had answers for this probe."};
        return {std::move(findings)};
    }
    // Without its company, a condition did not hold as planned.
    const AnswerIds company = filtered(evidence.backgroundOf(probe), [&](int id) {
        return evidence.answer(id).outcome == Outcome::Failed || evidence.answer(id).outcome == Outcome::Cut;
    });
    const std::string failures = describeFailures(evidence, cells, company);
    const std::size_t rounds = total(cells, &Cell::rounds);
    if (total(cells, &Cell::differing) > 0) {
        findings.verdict = Verdict::Differs;
        findings.status = findProbe(probe)->factor().empty() ? FactorStatus::Unknown : FactorStatus::Cause;
        findings.summary =
            capitalised(describeDifference(evidence.study(), cells)) + "." + (failures.empty() ? "" : " " + failures);
    } else if (!failures.empty() || !enough) {
        findings.verdict = Verdict::Inconclusive;
        findings.summary = failures.empty() ? "Too few whole answers to compare." : failures;
    } else {
        findings.verdict = Verdict::NoDifferenceSeen;
        findings.status = witness == Witness::Shown ? FactorStatus::RuledOut : FactorStatus::Unknown;
        findings.summary = fmt::format("No difference in {}, {}", counted(total(cells, answersIn), "answer"),
                                       counted(rounds, "round"));
        if (!findings.caveat.empty())
            findings.summary += "; " + findings.caveat;
        if (witness != Witness::Refuted)
            findings.summary += fmt::format(". At 95% confidence, under {:.0f}% of such rounds would differ",
                                            std::ceil(100 * rateRuledOut(rounds)));
        findings.summary += ".";
    }
    std::vector<std::optional<Pair>> pairs;
    std::ranges::transform(cells, std::back_inserter(pairs), &Cell::clearestPair);
    findings.clearestPair = clearestOf(evidence, pairs);
    return {std::move(findings), std::move(cells)};
}

bool haveSolos(const ArmEvidence& evidence, const AnswerIds& ids) {
    return std::ranges::all_of(ids, [&](int id) { return evidence.soloBeside(id).has_value(); });
}

std::vector<Groups> againstSolos(const ArmEvidence& evidence, const AnswerIds& ids) {
    const auto placeOf = [&](int id) {
        return std::pair(evidence.recording().roundOf(id).start, evidence.answer(id).prompt);
    };
    std::map<int, AnswerIds> rounds;
    for (const int id : ids)
        if (evidence.answer(id).whole())
            rounds[evidence.answer(id).round].push_back(id);
    // The mean of a wide round varies less than a solo answer does, so only single answers are exchangeable.
    std::map<std::pair<int, int>, Groups> strata;
    for (const auto& [round, answers] : rounds) {
        const int last = *std::ranges::max_element(answers, {}, [&](int id) { return evidence.answer(id).copy; });
        strata.try_emplace(placeOf(last), 2).first->second[1].push_back(last);
    }
    for (const int id : evidence.solos())
        if (evidence.answer(id).whole() && strata.contains(placeOf(id)))
            strata[placeOf(id)][0].push_back(id);
    std::vector<Groups> list;
    list.reserve(strata.size());
    for (auto& stratum : strata)
        list.push_back(std::move(stratum.second));
    return list;
}

bool missedCache(const ArmEvidence& evidence, int id) {
    const std::optional<int> baseline = evidence.marks(id).baseline;
    if (!baseline)
        return false;
    if (const std::optional<std::int64_t> reused = evidence.answer(id).counts.reusedTokens)
        return reused != evidence.answer(*baseline).counts.reusedTokens;
    // Without a count, a miss shows as the state of the prompt's first answer, which was cold.
    const Round& first = evidence.recording().rounds[evidence.roundsBeside(evidence.recording().roundOf(id)).at(0)];
    return !evidence.readsCold(id) && !first.answers.empty() &&
           evidence.marks(first.answers.front()).state == evidence.marks(id).state;
}

void confoundWithCacheMisses(const ArmEvidence& evidence, Judgement& own, const Judgements& all, const AnswerIds& ids) {
    const AnswerIds moved = filtered(ids, [&](int id) { return evidence.differs(id); });
    if (!moved.empty() && all.of("cache").findings.verdict != Verdict::NoDifferenceSeen &&
        std::ranges::all_of(moved, [&](int id) { return missedCache(evidence, id); }))
        own.confoundWith("cache", "the answers that differ reused another part of the prompt than the solo answer");
}

std::pair<Witness, std::string> witnessHits(const ArmEvidence& evidence, const AnswerIds& cold, const AnswerIds& warm) {
    const auto reused = [&](int id) { return evidence.answer(id).counts.reusedTokens; };
    // A cold read that reuses as much as the warm ones was not cold.
    std::int64_t leastCold = INT64_MAX;
    for (const int id : cold)
        leastCold = std::min(leastCold, reused(id).value_or(0));
    if (std::ranges::any_of(warm, [&](int id) { return reused(id) > leastCold; }))
        return {Witness::Shown, ""};
    if (!warm.empty() && std::ranges::all_of(warm, [&](int id) { return reused(id) == 0; }))
        return {Witness::Refuted, "the cache was never hit"};
    return {Witness::Unknown, "the server does not show whether its cache was hit"};
}

std::pair<Witness, std::string> witnessOverlap(const std::vector<Cell>& cells) {
    int asked = 0;
    int reached = 0;
    bool unknown = false;
    for (const Cell& cell : cells) {
        asked = std::max(asked, cell.width);
        reached = std::max(reached, cell.widthReached.value_or(0));
        unknown = unknown || !cell.widthReached;
    }
    if (reached > 1)
        return {Witness::Shown,
                reached < asked ? fmt::format("width {} was reached, of {} asked for", reached, asked) : ""};
    if (unknown)
        return {Witness::Unknown, "the requests were not shown to overlap"};
    return {Witness::Refuted, "requests were served one at a time"};
}

} // namespace neartie
