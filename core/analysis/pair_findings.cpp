#include "analysis/findings.h"

#include "base/text.h"

#include <fmt/format.h>

namespace neartie {
namespace {

/// A decision request, and one of its questions alone.
bool oneIsPartOfOther(const Recording& recording, int a, int b) {
    return (recording.roundOf(a).step == step::QuestionAlone) != (recording.roundOf(b).step == step::QuestionAlone);
}

/// An answer that ends by itself where the other goes on is another answer, whatever their limits.
bool ranOutFirst(const Payload& limited, const Payload& other) {
    return limited.ending() == "length" && limited.text().size() <= other.text().size();
}

/// Replies that agree on the questions that both have are not the same reply.
bool answerOtherQuestions(const Payload& one, const Payload& other) {
    for (std::size_t position = 0; position < one.columns().labels.size(); ++position)
        if (!other.positionOf(one.label(position)))
            return true;
    return one.columns().labels.size() != other.columns().labels.size();
}

std::string describeChoices(const Payload& a, const Comparison& marks) {
    const std::string what = marks.fork        ? fmt::format("The choice for \"{}\" changed", a.label(*marks.fork))
                             : marks.differs() ? "Same choices, other probabilities"
                             : marks.relation == Relation::CutShort
                                 ? "The same probabilities, but only for the questions that both have"
                                 : "The same probabilities";
    return fmt::format("{}; largest move {} over {}.", what, figure(marks.maxDrift.value_or(0)),
                       counted(marks.positionsCompared, "question"));
}

std::string describeMarks(const Comparison& marks) {
    switch (marks.relation) {
    case Relation::Identical:
        return marks.evidence == Grade::Bits ? "Identical to the bit"
                                             : fmt::format("Identical, as far as {} can show", nameOf(marks.evidence));
    case Relation::CutShort:
        return "One is cut short; they agree as far as it goes";
    case Relation::LogprobsDiffer:
        return fmt::format("Same tokens, other logprobs from position {}", marks.firstBit.value_or(0));
    case Relation::TokensDiffer:
        return fmt::format("First differing bit at position {}, fork at {}{}", marks.firstBit.value_or(0),
                           marks.fork.value_or(0), marks.firstChar ? "" : " (the text is the same)");
    case Relation::TextDiffers:
        break;
    }
    return marks.firstChar ? fmt::format("The text differs from character {}", *marks.firstChar)
                           : "The same text, but it ended in another way";
}

} // namespace

PairFindings analysePair(const Payload& a, const Payload& b, CompareOptions options, const ForkContext& context) {
    PairFindings pair{.comparison = compare(a, b, options), .drift = driftByPosition(a, b)};
    if (pair.comparison.fork)
        pair.fork = judgeFork(a, b, context);
    if (a.kind() == Payload::Kind::Distributions && pair.comparison.positionsCompared > 0) {
        pair.summary = describeChoices(a, pair.comparison);
        return pair;
    }
    pair.summary = describeMarks(pair.comparison);
    if (pair.comparison.maxDrift)
        pair.summary += fmt::format("; {} over {}",
                                    *pair.comparison.maxDrift > 0 ? "largest drift " + figure(*pair.comparison.maxDrift)
                                                                  : "no drift",
                                    counted(pair.comparison.positionsCompared, "position"));
    pair.summary += ".";
    return pair;
}

PairFindings analysePair(const Recording& recording, const Findings& findings, int a, int b) {
    const auto sampled = [&](int id) {
        return recording.study.samples(recording.study.arms[recording.startOf(id).arm], recording.answers[id].prompt);
    };
    const RecordedAnswer& first = recording.answers[a];
    const RecordedAnswer& second = recording.answers[b];
    PairFindings pair = analysePair(*first.payload, *second.payload, optionsBetween(recording, a, b),
                                    {sampled(a) || sampled(b), findings.controlDrift});
    if (first.prompt != second.prompt || (first.variant != second.variant && !oneIsPartOfOther(recording, a, b))) {
        pair.fork.reset();
        pair.summary = "These answer different requests, so their differences say nothing about the server.";
    }
    return pair;
}

CompareOptions optionsBetween(const Recording& recording, int a, int b) {
    const Start& first = recording.startOf(a);
    const Start& second = recording.startOf(b);
    const bool cut = !recording.answers[a].whole() || !recording.answers[b].whole();
    if (first.arm == second.arm)
        return {oneIsPartOfOther(recording, a, b) ? Scope::Shared : Scope::Everything, cut};
    if (recording.saved) {
        // Nothing tells what limit each was asked with, so one that ran out first is only shorter.
        const Payload& one = recording.payloadOf(a);
        const Payload& other = recording.payloadOf(b);
        const bool sameCount = one.size() > 0 && one.size() == other.size();
        return {first.engine == second.engine ? Scope::Everything : Scope::Shared,
                cut || answerOtherQuestions(one, other) ||
                    (!sameCount && one.text().size() != other.text().size() &&
                     (ranOutFirst(one, other) || ranOutFirst(other, one)))};
    }
    const Study& study = recording.study;
    RequestSettings ofFirst = study.requestFor(study.arms[first.arm]);
    const RequestSettings ofSecond = study.requestFor(study.arms[second.arm]);
    ofFirst.timeoutSeconds = ofSecond.timeoutSeconds;
    const auto [tighter, looser] = ofFirst.maxTokens < ofSecond.maxTokens ? std::pair(a, b) : std::pair(b, a);
    return {.scope = ofFirst == ofSecond && first.engine == second.engine ? Scope::Everything : Scope::Shared,
            .cut = cut || (ofFirst.maxTokens != ofSecond.maxTokens &&
                           ranOutFirst(recording.payloadOf(tighter), recording.payloadOf(looser)))};
}

std::string describeAnswer(const Recording& recording, int answer) {
    const Round& round = recording.roundOf(answer);
    if (recording.saved)
        return recording.starts[round.start].engine;
    if (round.probe == "repeat")
        return fmt::format("{}, start {}", describeRound(round), recording.starts[round.start].pass + 1);
    return describeRound(round) + (round.width > 1 ? fmt::format(", copy {}", recording.answers[answer].copy + 1) : "");
}

} // namespace neartie
