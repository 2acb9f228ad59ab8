#include "analysis/findings.h"

#include "base/text.h"

#include <fmt/format.h>

namespace neartie {
namespace {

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
    const auto temperature = [&](int id) {
        return recording.study.requestFor(recording.study.arms[recording.startOf(id).arm]).temperature;
    };
    const RecordedAnswer& first = recording.answers[a];
    const RecordedAnswer& second = recording.answers[b];
    PairFindings pair = analysePair(*first.payload, *second.payload, optionsBetween(recording, a, b),
                                    {temperature(a) > 0 || temperature(b) > 0, findings.controlDrift});
    if (first.prompt != second.prompt || first.variant != second.variant) {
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
        return {.cut = cut};
    const Study& study = recording.study;
    RequestSettings ofFirst = study.requestFor(study.arms[first.arm]);
    const RequestSettings ofSecond = study.requestFor(study.arms[second.arm]);
    ofFirst.timeoutSeconds = ofSecond.timeoutSeconds;
    const Payload& shorter = recording.payloadOf(ofFirst.maxTokens < ofSecond.maxTokens ? a : b);
    return {.scope = ofFirst == ofSecond && first.engine == second.engine ? Scope::Everything : Scope::Shared,
            .cut = cut || (ofFirst.maxTokens != ofSecond.maxTokens && shorter.ending() == "length")};
}

std::string describeAnswer(const Recording& recording, int answer) {
    const Round& round = recording.roundOf(answer);
    if (round.probe == "repeat")
        return fmt::format("{}, start {}", describeRound(round), recording.starts[round.start].pass + 1);
    return describeRound(round) + (round.width > 1 ? fmt::format(", copy {}", recording.answers[answer].copy + 1) : "");
}

} // namespace neartie
