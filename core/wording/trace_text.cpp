#include "wording/trace_text.h"

#include "base/text.h"
#include "engines/engine.h"
#include "wording/pair_text.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

std::string operatorsInWords(const std::vector<std::string>& operators) {
    constexpr std::size_t MostNamed = 6;
    return operators.empty()              ? "nothing"
           : operators.size() > MostNamed ? counted(operators.size(), "operator")
                                          : listed(operators);
}

/// Within one arm, the step is all that changed. Between arms it may have nothing to do with the difference.
std::string headlineOfKernel(const Origin& origin, bool oneArm) {
    const auto [rowsOfA, rowsOfB] = origin.rows;
    const bool moved = origin.backend[0] != origin.backend[1];
    const std::string move =
        moved ? fmt::format(", which moves it from {} to {}", origin.backend[0], origin.backend[1]) : "";
    if (oneArm && rowsOfA != rowsOfB && origin.outputsOnly)
        return fmt::format("{} gives different bits when it computes {} instead of {}{}.", nameOfOrigin(origin),
                           counted(rowsOfB, "row"), grouped(rowsOfA), move);
    if (oneArm && rowsOfA != rowsOfB)
        return fmt::format("{} gives different bits when the step {} from {} to {}{}.", nameOfOrigin(origin),
                           rowsOfB > rowsOfA ? "grows" : "shrinks", counted(rowsOfA, "row"), grouped(rowsOfB), move);
    const char* inputs = origin.notCompared[1].empty() ? " for the same inputs" : "";
    if (moved || rowsOfA != rowsOfB)
        return fmt::format("{} gives different bits{}: A ran it on {} with {}, and B on {} with {}.",
                           nameOfOrigin(origin), inputs, origin.backend[0], counted(rowsOfA, "row"), origin.backend[1],
                           grouped(rowsOfB));
    return fmt::format("{} gives different bits{}, though both sides ran it on {} with {}.", nameOfOrigin(origin),
                       inputs, origin.backend[0], counted(rowsOfA, "row"));
}

std::string headlineOfSettings(const Origin& origin) {
    const auto layout = [&](std::size_t side) {
        return origin.weightsLayout.at(side).empty() ? "as in the file" : "as " + origin.weightsLayout.at(side);
    };
    if (origin.inputTypes[0] != origin.inputTypes[1])
        return fmt::format("{} gives different bits, and its inputs have different types: {} in A, and {} in B.",
                           nameOfOrigin(origin), origin.inputTypes[0], origin.inputTypes[1]);
    if (origin.weightsLayout[0] != origin.weightsLayout[1])
        return fmt::format("{} gives different bits, and its weights are laid out {} in A, and {} in B.",
                           nameOfOrigin(origin), layout(0), layout(1));
    return fmt::format("{} gives different bits, and it was given different parameters or shapes.",
                       nameOfOrigin(origin));
}

std::string headlineOfOrigin(const Origin& origin, bool oneArm) {
    switch (origin.kind) {
    case Origin::Kind::Weights:
        return fmt::format("The weights differ: {} gives the first different bits, and it reads {}.",
                           nameOfOrigin(origin), origin.weights);
    case Origin::Kind::Graphs:
        return fmt::format(
            "The graphs differ: A runs {} where B runs {}, and {} is the first common tensor with different bits.",
            operatorsInWords(origin.notCompared[0]), operatorsInWords(origin.notCompared[1]), origin.tensor);
    case Origin::Kind::Settings:
        return headlineOfSettings(origin);
    case Origin::Kind::Inputs:
        return fmt::format("{} read other inputs, such as other cells of the cache. That is more than rounding.",
                           nameOfOrigin(origin));
    case Origin::Kind::Kernel:
        break;
    }
    return headlineOfKernel(origin, oneArm);
}

std::string describeSizeOf(const Origin& origin) {
    if (const std::optional<DifferenceSize>& size = origin.size)
        return fmt::format("There, {} of {} differ, with a relative L2 error of {}; the farthest apart are {} and {}.",
                           grouped(size->differing), counted(size->of, "value"), figure(size->relative),
                           size->farthest[0], size->farthest[1]);
    if (origin.estimatedSize > 0.0)
        return fmt::format("There, the outputs differ by a relative L2 error of about {}.",
                           figure(*origin.estimatedSize));
    return "The size of the difference there was not measured.";
}

std::string describeFloat64(const Origin& origin) {
    const auto [ofA, ofB] = origin.float64Error;
    if (!ofA || !ofB || origin.kind == Origin::Kind::Weights)
        return {};
    return fmt::format("{} the float64 result: the largest error is {} in A, and {} in B.",
                       figure(*ofA) == figure(*ofB) ? "Both are equally close to"
                       : *ofA < *ofB                ? "A is closer to"
                                                    : "B is closer to",
                       figure(*ofA), figure(*ofB));
}

std::string detailOfOrigin(const Origin& origin, const TraceFindings& found) {
    const std::string token = origin.position < found.promptLength
                                  ? "in the prompt"
                                  : fmt::format("which reads token {} of the answer and chooses the next",
                                                origin.position - found.promptLength);
    std::vector<std::string> sentences{fmt::format("The origin is the tensor {}, at position {} of the sequence, {}.",
                                                   origin.tensor, origin.position, token),
                                       describeSizeOf(origin), describeFloat64(origin)};
    if (origin.kind != Origin::Kind::Graphs && !origin.notCompared[1].empty())
        sentences.push_back(
            fmt::format("The difference may have begun just before, in {}, which the tracer could not compare.",
                        operatorsInWords(origin.notCompared[1])));
    std::erase(sentences, "");
    return join(sentences, " ");
}

std::string describeFurther(const FurtherOrigin& each) {
    const std::string where = each.layers.empty() ? ""
                              : each.layers.size() == 1
                                  ? fmt::format(" in layer {}", each.layers.front())
                                  : fmt::format(" in {} from {} to {}", counted(each.layers.size(), "layer"),
                                                each.layers.front(), each.layers.back());
    return fmt::format("{}{}: first {} at position {}, on {} with {}{}.", each.op, where, each.tensor, each.position,
                       each.backend, counted(each.rows, "row"),
                       each.largestSize ? fmt::format("; by up to {}", figure(*each.largestSize)) : "");
}

std::string evidenceOf(const Recording& recording, const RecordedTrace& trace, const TraceFindings& found) {
    std::vector<std::string> sentences{fmt::format(
        "The trace is faithful: both traced answers had the bits of untraced ones. It compared {} over {}, in {}.",
        counted(found.hashesCompared, "operator output"), counted(found.positions, "position"), found.tracer)};
    if (trace.withoutFusion)
        sentences.emplace_back(
            "A pause turns a fused kernel off, so Neartie turned fusion off for the traced and the untraced answers alike. The difference remained.");
    else if (trace.sides[0].anew || trace.sides[1].anew)
        sentences.push_back(fmt::format(
            "The bits of {} did not come again, so the same requests were measured anew, in the same steps as under the tracer.",
            !trace.sides[0].anew   ? "B"
            : !trace.sides[1].anew ? "A"
                                   : "A and B"));
    if (found.answers != trace.asked)
        sentences.emplace_back(
            "The answer that was chosen as B was not reproduced, so another one of the run stands for it.");
    if (const std::size_t tokens = trace.sides[1].tokens; tokens < recording.payloadOf(trace.sides[1]).size())
        sentences.push_back(fmt::format(
            "B matched the untraced answer only for its first {}, which include its first differing bit, so the trace ends there.",
            counted(tokens, "token")));
    if (!found.differingWeights.empty())
        sentences.push_back(fmt::format("The models differ in {}, first {}.",
                                        counted(found.differingWeights.size(), "weight tensor"),
                                        found.differingWeights.front()));
    if (found.graphsDiffer)
        sentences.emplace_back("The graphs differ, so only the operators that both have were compared.");
    if (!found.unhashed.empty())
        sentences.push_back(fmt::format("Some outputs of {} could not be divided into rows, and were not compared.",
                                        listed(found.unhashed)));
    return join(sentences, " ");
}

std::string describeDraftedFork(const ForkJudgement& fork) {
    const auto margin = [](std::optional<double> value, bool isBound) {
        return value ? (isBound ? "at least " : "") + figure(*value) : "unknown";
    };
    return fmt::format(
        "The fork, at token {}, was drafted and came without logprobs. The tracer saw margins of {} in A and {} in B. {}",
        fork.position, margin(fork.marginA, fork.marginAIsBound), margin(fork.marginB, fork.marginBIsBound),
        describe(fork, AnswerKind::Tokens));
}

TraceText textWithoutTrace(const RecordedTrace& trace, const TraceFindings& found) {
    const char side = trace.missingSide == 0 ? 'A' : 'B';
    const std::string missing =
        fmt::format("In {} under the tracer, {}", counted(trace.replays, "replay"),
                    side == 'A' || !found.answersDiffer
                        ? fmt::format("no answer had the bits of {}.", side)
                        : "no answer differed from A in a way that also came without the tracer's pauses.");
    switch (trace.outcome) {
    case TraceOutcome::Unfaithful:
        return {
            "The trace is not faithful, so it names no operator.",
            fmt::format(
                "{} Without the pauses, the difference came. So pausing after each operator changes what this server computes, or it "
                "does not repeat even in the same steps. `neartie map` shows a kernel that does not repeat.",
                missing)};
    case TraceOutcome::OnlyWithFusion:
        return {
            "The difference comes from a fused kernel: with fusion turned off, the same steps give none.",
            fmt::format(
                "A fused kernel computes several operators at once, so the tracer cannot pause inside it. These variables turned fusion off: {}.",
                join(switchesAgainstFusion(), " "))};
    case TraceOutcome::NotReproduced:
        return {
            fmt::format("Answer {} was not reproduced, so there is nothing to trace.", side),
            missing +
                " Nor did one without its pauses. The server or its model may have changed since the run, or those bits are rare. Measure anew, or trace another pair."};
    case TraceOutcome::Faithful:
        return {fmt::format("The trace cannot be read: {}.", found.unreadable), "Trace the pair again."};
    case TraceOutcome::Refused:
        break;
    }
    // What follows the first sentence is advice, or a server's log.
    const std::size_t end = std::min(trace.refusal.find(". "), trace.refusal.size());
    const std::string rest(trim(std::string_view(trace.refusal).substr(std::min(end + 1, trace.refusal.size()))));
    return {fmt::format("Cannot trace, because {}.", trace.refusal.substr(0, end)),
            rest.empty() || rest.ends_with('.') || contains(rest, "\n") ? rest : rest + "."};
}

} // namespace

std::string nameOfOrigin(const Origin& origin) {
    return origin.layer ? fmt::format("{} in layer {}", origin.op, *origin.layer)
                        : fmt::format("{} at {}", origin.op, origin.tensor);
}

TraceText textOfTrace(const Recording& recording, const RecordedTrace& trace, const TraceFindings& found) {
    if (!found.wasRead())
        return textWithoutTrace(trace, found);
    TraceText text{.inside = joinSentences({found.experts ? describe(*found.experts) : "",
                                            found.draftedFork ? describeDraftedFork(*found.draftedFork) : ""}),
                   .evidence = evidenceOf(recording, trace, found)};
    if (found.origin) {
        text.headline = headlineOfOrigin(*found.origin, recording.startOf(found.answers[0]).arm ==
                                                            recording.startOf(found.answers[1]).arm);
        text.detail = detailOfOrigin(*found.origin, found);
        // Other tokens outweigh any rounding.
        if (found.promptsDiffer) {
            text.detail = "Compare their chat templates and tokenizers. Before that position, " + text.headline + " " +
                          text.detail;
            text.headline =
                fmt::format("The two sides read different tokens, from position {} of the prompt on.", found.positions);
        }
    } else if (found.promptsDiffer) {
        text.headline = fmt::format(
            "No operator is to blame: the two sides read different tokens, from position {} of the prompt on.",
            found.positions);
        text.detail = "Compare their chat templates and tokenizers.";
    } else if (found.answersDiffer && found.graphsDiffer) {
        text.headline = "The answers differ, but no operator that both graphs have does.";
        text.detail = "So the difference arises in a late operator that only one side has, or after the logits.";
    } else if (found.answersDiffer) {
        text.headline = "The answers differ, but no operator's output does.";
        text.detail = "So the difference arises after the logits: in the sampler, or in how the logprobs are computed.";
    } else {
        text.headline = "No operator's output differs between these two answers.";
    }
    std::ranges::transform(found.further, std::back_inserter(text.further), describeFurther);
    return text;
}

std::string captionOfSchedules(const TraceFindings& found) {
    return fmt::format(
        "The steps that computed A and B, with a line for each request, and above them the rows of each step. "
        "At most {} shared a step with A, and {} with B.{}",
        counted(found.schedules[0].widest - 1, "other request"), grouped(found.schedules[1].widest - 1),
        found.origin ? " The step of the origin is marked." : "");
}

std::string captionOfMap(const TraceFindings& found) {
    return fmt::format(
        "How far each layer's output in B lies from A's, for each position of the sequence up to the fork or the end. "
        "Sizes are relative, and estimated from sketches.{}{}",
        found.origin ? " The origin is ringed." : "",
        found.experts && !found.experts->changed.empty() ? " A diamond marks each router that chose another expert."
                                                         : "");
}

} // namespace neartie
