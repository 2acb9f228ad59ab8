#include "wording/pair_text.h"

#include "base/text.h"
#include "wording/terms.h"
#include "wording/vector_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace neartie {
namespace {

std::string describeChoices(const PairFindings& pair) {
    const Comparison& comparison = pair.comparison;
    const std::string what = comparison.fork        ? fmt::format("The choice for \"{}\" changed", pair.labelAtFork)
                             : comparison.differs() ? "Same choices, different probabilities"
                             : comparison.relation == Relation::CutShort
                                 ? "The same probabilities, but only for the questions that both have"
                                 : "The same probabilities";
    return fmt::format("{}; largest move {} over {}.", what, figure(comparison.maxDrift.value_or(0)),
                       counted(comparison.positionsCompared, "question"));
}

std::string describeRelation(const Comparison& comparison) {
    switch (comparison.relation) {
    case Relation::Identical:
        return comparison.evidence == Grade::Bits
                   ? "Identical to the bit"
                   : fmt::format("Identical, as far as {} can show", nameOf(comparison.evidence));
    case Relation::CutShort:
        return "One is cut short; they agree as far as it goes";
    case Relation::LogprobsDiffer:
        return fmt::format("Same tokens, different logprobs from position {}", comparison.firstBit.value_or(0));
    case Relation::TokensDiffer:
        return fmt::format("First differing bit at position {}, fork at {}{}", comparison.firstBit.value_or(0),
                           comparison.fork.value_or(0), comparison.firstChar ? "" : " (the text is the same)");
    case Relation::ExpertsDiffer:
        return "The same answer, but other experts were chosen";
    case Relation::TextDiffers:
        break;
    }
    return comparison.firstChar ? fmt::format("The text differs from character {}", *comparison.firstChar)
                                : "The same text, but it ended in another way";
}

std::string describeAnswers(const PairFindings& pair) {
    const Comparison& comparison = pair.comparison;
    if (!pair.sameRequest)
        return "These answer different requests, so their differences say nothing about the server.";
    if (traitsOf(pair.kind).hasInputs)
        return describeVectors(pair);
    if (traitsOf(pair.kind).hasOptions && comparison.positionsCompared > 0)
        return describeChoices(pair);
    if (!comparison.maxDrift)
        return describeRelation(comparison) + ".";
    return fmt::format("{}; {} over {}.", describeRelation(comparison),
                       *comparison.maxDrift > 0
                           ? "the logprob of a chosen token moved by up to " + figure(*comparison.maxDrift)
                           : "no chosen token's logprob moved",
                       counted(comparison.positionsCompared, "position"));
}

} // namespace

std::string describe(const std::vector<Discrepancy>& discrepancies) {
    // These are the names that the replies themselves use.
    constexpr std::array names{"model", "system_fingerprint", "provider", "prompt_tokens", "cached_tokens"};
    std::vector<std::string> parts;
    parts.reserve(discrepancies.size());
    for (const Discrepancy& each : discrepancies)
        parts.push_back(
            fmt::format("{} ({} and {})", names.at(static_cast<std::size_t>(each.attribute)), each.a, each.b));
    return listed(parts);
}

std::string describe(const ExpertChange& change) {
    const auto onlyIn = [&](std::size_t side) {
        std::vector<std::string> numbers;
        for (const int expert : change.chosen.at(side))
            addOnce(numbers, std::ranges::count(change.chosen.at(1 - side), expert) > 0 ? "" : std::to_string(expert));
        return numbers.empty() ? "no other" : (numbers.size() == 1 ? "expert " : "experts ") + listed(numbers);
    };
    const auto [ofA, ofB] = change.margins;
    return fmt::format(
        "In layer {} at position {}, A took {} and B took {}{}.", change.layer, change.position, onlyIn(0), onlyIn(1),
        ofA && ofB ? fmt::format("; the router's margin was {} in A and {} in B", figure(*ofA), figure(*ofB)) : "");
}

std::string describe(const ExpertChanges& experts) {
    if (experts.changed.empty())
        return fmt::format("All {} of experts are the same.", counted(experts.compared, "choice"));
    return fmt::format("{} of {} of experts {}. The first: {}", grouped(experts.changed.size()),
                       counted(experts.compared, "choice"), experts.changed.size() == 1 ? "differs" : "differ",
                       uncapitalised(describe(experts.changed.front())));
}

std::string describe(const PairFindings& pair) {
    const std::string answers =
        joinSentences({describeAnswers(pair), pair.experts && pair.sameRequest ? describe(*pair.experts) : ""});
    if (pair.discrepancies.empty())
        return answers;
    const bool onlyCache = pair.discrepancies.front().attribute == Attribute::ReusedTokens;
    return fmt::format("{} The replies also differ in {}, so {}.", answers, describe(pair.discrepancies),
                       onlyCache ? "they did not find the cache in the same state"
                                 : "they were not the same request to the same server");
}

std::string describe(const ForkJudgement& fork, AnswerKind kind) {
    const KindTraits& terms = traitsOf(kind);
    const double before = fork.driftBefore.value_or(0);
    // The pair's own drift is the plainer measure, wherever it is enough.
    const bool ownSuffices = fork.reason == ForkReason::WithinDrift && std::max(fork.marginA, fork.marginB) <= before;
    const std::string drift = fork.referenceDrift > before && !ownSuffices
                                  ? fmt::format("the control's own noise ({})", figure(fork.referenceDrift))
                              : before > 0 ? fmt::format("the earlier {} ({})", terms.topDrift, figure(before))
                                           : "no drift to compare";
    switch (fork.reason) {
    case ForkReason::NoTopK:
        return "There are no top-k logprobs at the fork to take margins from.";
    case ForkReason::NotLikeliest:
        return fmt::format("An answer did not choose its likeliest {}: a sampler or penalty is active.", terms.entry);
    case ForkReason::ConfidentTokenReplaced:
        return fmt::format("A confident {} was replaced: a margin of {}, with {}.", terms.entry,
                           figure(std::max(fork.marginA.value_or(0), fork.marginB.value_or(0))), drift);
    case ForkReason::ExactTie:
        return fmt::format("The two {}s tie exactly.", terms.entry);
    case ForkReason::WithinGridStep:
        return "The two tokens tie within one step of the logprobs' grid.";
    case ForkReason::WithinDrift:
        return fmt::format("Margins this small are consistent with rounding: they lie within {}.", drift);
    case ForkReason::SomewhatBeyondDrift:
        return fmt::format("The margins are somewhat more than {} explains.", drift);
    case ForkReason::FarBeyondDrift:
        return fmt::format("The margins are far more than {} could close.", drift);
    case ForkReason::OutsideTopK:
        // Ollama, OpenAI and by default vLLM list no more than 20.
        return fmt::format("One answer's {} is outside the other's top {}.{}", terms.entry, fork.topK,
                           fork.topK < 20 ? " A top_logprobs of 20 may show it." : "");
    case ForkReason::NoDrift:
        return "There is no drift to set the margins against.";
    case ForkReason::Drafted:
        return "The fork is at a drafted token: speculation checked it in a wider step, and the server gives no logprobs for it. A trace finds them.";
    case ForkReason::OtherConditions:
        return "The two were not computed under the same conditions, so the margins say nothing about rounding.";
    case ForkReason::Sampled:
        return "The temperature is above 0, so any drift can change which token is drawn.";
    }
    return {};
}

std::string percentOf(double probability, double gap) {
    int decimals = 1;
    while (decimals < 4 && gap > 0 && 100 * gap < std::pow(10, -decimals))
        ++decimals;
    return probability < 0.0005 ? "under 0.1%" : fmt::format("{:.{}f}%", 100 * probability, decimals);
}

std::string describeChoice(const Payload& a, const Payload& b, std::size_t position, std::optional<std::size_t> fork) {
    const bool isOfB = position >= a.size() || position > fork.value_or(position);
    const Payload& own = isOfB ? b : a;
    if (position >= own.size() || own.top(position).size() < 2 || !own.chosen(position).logprob.measured())
        return {};
    const Entry& chosen = own.chosen(position);
    const bool atFork = position == fork && !isOfB && position < b.size();
    const Payload& ofRival = atFork ? b : own;
    const Entry& rival =
        atFork ? b.chosen(position) : own.top(position)[sameToken(own, chosen, own, own.top(position)[0]) ? 1 : 0];
    const auto quoted = [](const Payload& payload, const Entry& token) {
        return "“" +
               std::string(trim(payload.bytes(token)).empty() ? payload.bytes(token) : trim(payload.bytes(token))) +
               "”";
    };

    const Logprob against = lookUp(own, position, ofRival, rival);
    const double lead = against.measured() ? chosen.logprob.value() - against.value() : -1;
    const double gap = lead < 0 ? 0 : std::exp(chosen.logprob.value()) - std::exp(against.value());
    const auto percent = [gap](Logprob logprob) {
        return logprob.measured() ? percentOf(std::exp(logprob.value()), gap) : "too little to be listed";
    };
    return joinSentences(
        {fmt::format("In {}, {} had {} and {}{} had {}.", isOfB ? 'B' : 'A', quoted(own, chosen),
                     percent(chosen.logprob), atFork ? "" : "its rival ", quoted(ofRival, rival), percent(against)),
         lead < 0 ? ""
         : lead == 0
             ? "That is an exact tie."
             : fmt::format(
                   "Moving {} percentage points from one to the other would flip it: a drift of {} in each logprob.",
                   figure(50 * gap), figure(lead / 2)),
         atFork
             ? fmt::format("In B, they had {} and {}.", percent(lookUp(b, position, a, chosen)), percent(rival.logprob))
             : ""});
}

std::string describe(const BranchTree& tree) {
    if (tree.branches.empty())
        return {};
    const Branch& root = tree.branches.front();
    const std::string all = counted(root.answers.size(), "answer");
    const std::string stretch = counted(root.end, tree.characters ? "character" : "token");
    if (root.children.empty())
        return root.answers.size() == 1 ? fmt::format("1 answer, of {}.", stretch)
                                        : fmt::format("{} agree to the end, for {}.", all, stretch);
    const std::size_t most = tree.branches[root.children.front()].answers.size();
    const std::size_t rest = root.answers.size() - most;
    const auto texts = static_cast<std::size_t>(
        std::ranges::count_if(tree.branches, [](const Branch& branch) { return branch.children.empty(); }));
    return fmt::format(
        "{} {} {} {} one way and {} {}.{}", all, root.end == 0 ? "part at once:" : "agree for " + stretch + ", then",
        grouped(most), most == 1 ? "goes" : "go", grouped(rest),
        root.children.size() == 2 ? "the other" : fmt::format("go {} other ways", root.children.size() - 1),
        texts > root.children.size() ? fmt::format(" They end in {} ways.", grouped(texts)) : "");
}

std::string describeAnswer(const Recording& recording, AnswerId answer) {
    const Round& round = recording.roundOf(answer);
    if (recording.saved)
        return recording.startOf(answer).engine;
    if (round.isRepeat() || round.hasOtherForm())
        return fmt::format("{}, start {}", describeRound(round), recording.numberOf(round.start));
    return describeRound(round) + (round.width > 1 ? fmt::format(", copy {}", recording.answers[answer].copy + 1) : "");
}

} // namespace neartie
