#include "report/document.h"

#include "base/text.h"
#include "wording/pair_text.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

constexpr std::size_t ExcerptBytes = 160;
constexpr std::size_t MostTopRows = 10;

std::string numberOfEntry(Logprob logprob) {
    if (!logprob.measured())
        return logprob == Logprob::minusInfinity() ? "-inf" : logprob == Logprob::null() ? "null" : "not given";
    return logprob.isFloat32() ? fmt::format("{}", static_cast<float>(logprob.value()))
                               : fmt::format("{}", logprob.value());
}

void appendRank(Table::Row& row, const Payload& payload, std::size_t position, std::size_t rank) {
    if (position >= payload.size() || rank >= payload.top(position).size()) {
        row.insert(row.end(), 2, "");
        return;
    }
    const Entry& entry = payload.top(position)[rank];
    const bool chosen = sameToken(payload, entry, payload, payload.chosen(position));
    row.push_back(fmt::format("\"{}\"{}{}", printable(payload.bytes(entry)),
                              entry.id == NoId ? "" : fmt::format(" #{}", entry.id), chosen ? " (chosen)" : ""));
    row.push_back(numberOfEntry(entry.logprob));
}

Table topTable(const Payload& a, const Payload& b, std::size_t position) {
    const std::string number(traitsOf(a.kind()).number);
    const std::string place =
        a.label(position).empty() ? fmt::format("position {}", position) : std::string(a.label(position));
    Table table{"top-k", {"A at " + place, number, "B at " + place, number}};
    const std::size_t inB = a.labels().empty() ? position : b.positionOf(a.label(position)).value_or(b.size());
    const auto ranks = [](const Payload& payload, std::size_t at) {
        return at < payload.size() ? payload.top(at).size() : 0;
    };
    for (std::size_t rank = 0; rank < std::min(std::max(ranks(a, position), ranks(b, inB)), MostTopRows); ++rank) {
        appendRank(table.rows.emplace_back(), a, position, rank);
        appendRank(table.rows.back(), b, inB, rank);
    }
    return table;
}

/// The components that differ, furthest apart first, in the input whose vector moved most.
Table componentTable(const Payload& a, const Payload& b, const VectorDifference& input) {
    Table table{"components", {"input", "component", "A", "B", "B minus A"}};
    for (const std::size_t index : differingComponents(a.top(input.inA), b.top(input.inB), MostTopRows)) {
        const Logprob ofA = a.top(input.inA)[index].logprob;
        const Logprob ofB = b.top(input.inB)[index].logprob;
        table.rows.push_back({input.input, index, numberOfEntry(ofA), numberOfEntry(ofB), ofB.value() - ofA.value()});
    }
    return table;
}

std::string marginText(std::optional<double> margin, bool isBound) {
    return margin ? (isBound ? "at least " : "") + figure(*margin) : "unknown";
}

} // namespace

std::string labelOfAnswer(const Recording& recording, AnswerId answer) {
    const Arm& arm = recording.armOf(answer);
    const bool needsArm = arm.isTrial() || std::ranges::count(recording.study.arms, false, &Arm::isTrial) > 1;
    return recording.saved ? arm.name : (needsArm ? arm.name + ", " : "") + describeAnswer(recording, answer);
}

Excerpt excerptOf(const Payload& own, const Payload& other, std::optional<std::size_t> fork, const std::string& label) {
    const std::string_view text = own.text();
    std::size_t begin = characterStart(text, std::ranges::mismatch(text, other.text()).in1 - text.begin());
    std::size_t length = characterLength(text.substr(begin));
    // Mark the whole token where the tokens spell the text.
    if (fork && *fork < own.size()) {
        std::string spelled;
        for (std::size_t position = 0; position < *fork; ++position)
            spelled += own.bytes(own.chosen(position));
        const std::string_view token = own.bytes(own.chosen(*fork));
        if (!token.empty() && text.starts_with(spelled + std::string(token))) {
            begin = spelled.size();
            length = token.size();
        }
    }
    const std::size_t from = characterStart(text, begin - std::min(begin, ExcerptBytes));
    return {label, (from > 0 ? "…" : "") + std::string(text.substr(from, begin - from)),
            std::string(text.substr(begin, length)), shortened(text.substr(begin + length), ExcerptBytes / 2)};
}

Section pairSection(const Recording& recording, const Findings& findings, const Pair& answers) {
    const PairFindings pair = analysePair(recording, findings, answers.a, answers.b);
    const Comparison& comparison = pair.comparison;
    if (!comparison.differs())
        return {};

    const Payload& a = recording.payloadOf(answers.a);
    const Payload& b = recording.payloadOf(answers.b);
    const std::string labelA = labelOfAnswer(recording, answers.a);
    const std::string labelB = labelOfAnswer(recording, answers.b);
    Section section{.title = "Where they part", .paragraphs = {describe(pair)}, .leading = true};
    if (const auto& fork = pair.fork)
        section.paragraphs.push_back(fmt::format(
            "The fork is judged {}. Margins: {} in A, {} in B; the largest drift among the likeliest tokens before it: {}. {}",
            nameOf(fork->kind), marginText(fork->marginA, fork->marginAIsBound),
            marginText(fork->marginB, fork->marginBIsBound), marginText(fork->driftBefore, false),
            describe(*fork, pair.kind)));
    if (!a.traits().isGenerated)
        section.paragraphs.push_back(fmt::format("A: {}. B: {}.", labelA, labelB));
    else
        section.excerpts = {excerptOf(a, b, comparison.fork, "A: " + labelA),
                            excerptOf(b, a, comparison.fork, "B: " + labelB)};
    if (!pair.vectors.empty())
        section.tables = {componentTable(a, b, std::ranges::max(pair.vectors, {}, [](const VectorDifference& each) {
                                             return std::pair(std::abs(each.largest), each.differing);
                                         }))};
    else if (const auto position = comparison.fork ? comparison.fork : comparison.firstBit)
        if (Table table = topTable(a, b, *position); !table.rows.empty())
            section.tables.push_back(std::move(table));
    return section;
}

} // namespace neartie
