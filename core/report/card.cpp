#include "report/card.h"

#include "base/text.h"
#include "masking/redactor.h"
#include "model/continuation.h"
#include "wording/pair_text.h"
#include "wording/terms.h"
#include "wording/try_text.h"

#include <fmt/format.h>

#include <cmath>

namespace neartie {
namespace {

std::vector<ForkPicture::Choice> choicesAt(const Payload& a, const Payload& b, std::size_t position) {
    std::vector<ForkPicture::Choice> choices;
    if (position >= std::min(a.size(), b.size()) || !a.chosen(position).logprob.measured() ||
        !b.chosen(position).logprob.measured())
        return choices;
    for (const Payload* owner : {&a, &b}) {
        const auto probabilityIn = [&](const Payload& payload) {
            const Logprob logprob = lookUp(payload, position, *owner, owner->chosen(position));
            return logprob.measured() ? std::optional(std::exp(logprob.value())) : std::nullopt;
        };
        choices.push_back({std::string(owner->bytes(owner->chosen(position))), {probabilityIn(a), probabilityIn(b)}});
    }
    const auto gapIn = [&](std::size_t side) {
        return std::abs(choices[0].probability.at(side).value_or(0) - choices[1].probability.at(side).value_or(0));
    };
    for (ForkPicture::Choice& choice : choices)
        for (const std::size_t side : {0, 1})
            if (const std::optional<double> probability = choice.probability.at(side))
                choice.percent.at(side) = percentOf(*probability, std::min(gapIn(0), gapIn(1)));
    return choices;
}

/// How the answer was asked for, without the numbers of its start, its round and its copy.
std::string plainLabelOf(const Recording& recording, AnswerId answer) {
    const Round& round = recording.roundOf(answer);
    return round.width > 1                ? fmt::format("one of {} requests sent together", round.width)
           : round.step == step::WarmRead ? "asked alone, from the cache"
                                          : "asked alone";
}

/// A reader's first thought is that the answers were sampled.
std::string howWordsWereChosen(const Recording& recording, const std::optional<Pair>& pair) {
    return pair && !recording.saved && recording.answers[pair->b].variant.empty() &&
                   recording.study.answers().isGenerated &&
                   !recording.study.samples(recording.armOf(pair->b), recording.answers[pair->b].prompt)
               ? "  ·  no sampling"
               : "";
}

/// A card is made to be posted, so its flags and names are masked as a bundle's are. Prompts and answers are not.
CardContent masked(CardContent card, const Recording& recording) {
    const Redactor redactor(recording, {});
    for (std::string* words : {&card.headline, &card.versions})
        *words = redactor.text(*words);
    for (Fact& line : card.lines)
        line.value = redactor.text(line.value);
    for (Excerpt& answer : card.fork.answers)
        answer.label = redactor.text(answer.label);
    return card;
}

bool differOnlyInSwitches(const Try& one, const Try& other) {
    BenchSettings changed = one.settings;
    changed.takeSwitches(other.settings.switches());
    return changed == other.settings && one.settings != other.settings;
}

} // namespace

ForkPicture forkPictureOf(const Recording& recording, const Findings& findings, const Pair& pair) {
    constexpr std::size_t CharactersOfEqualText = 150;
    const PairFindings found = analysePair(recording, findings, pair.a, pair.b);
    const RecordedAnswer& answer = recording.answers[pair.b];
    const Prompt& prompt = recording.study.prompts[answer.prompt];
    ForkPicture picture{prompt.text};
    if (const std::string begun = beginningOfAnswer(prompt); !begun.empty())
        picture.prompt += fmt::format(" (the answer was begun with “{}”)", begun);
    if (!answer.variant.empty())
        picture.prompt = fmt::format("({}) {}", describeVariant(answer.variant), picture.prompt);
    const Payload& a = recording.payloadOf(pair.a);
    const Payload& b = *answer.payload;
    for (const auto& [id, other] : {std::pair(pair.a, &b), {pair.b, &a}}) {
        const Payload& own = recording.payloadOf(id);
        if (own.traits().isGenerated)
            picture.answers.push_back(
                own.text() == other->text()
                    ? Excerpt{labelOfAnswer(recording, id), shortened(own.text(), CharactersOfEqualText)}
                    : excerptOf(own, *other, found.comparison.fork, labelOfAnswer(recording, id)));
    }
    // Where these words do not tell the two apart, or leave out what does, the recording's own labels stay.
    if (const std::array plain{plainLabelOf(recording, pair.a), plainLabelOf(recording, pair.b)};
        !recording.saved && plain[0] != plain[1] && recording.startOf(pair.a).arm == recording.startOf(pair.b).arm &&
        !recording.armOf(pair.b).isTrial() && std::ranges::count(recording.study.arms, false, &Arm::isTrial) == 1)
        for (std::size_t side = 0; side < picture.answers.size(); ++side)
            picture.answers[side].label = plain.at(side);
    for (Excerpt& excerpt : picture.answers)
        if (const std::size_t space = excerpt.rest.rfind(' ');
            excerpt.rest.ends_with("…") && space != std::string::npos)
            excerpt.rest.replace(space, std::string::npos, "…");
    if (found.fork && a.traits().isGenerated)
        picture.choices = choicesAt(a, b, found.fork->position);
    // Only a near-tie is plain from its two bars.
    picture.remark = picture.choices.empty()                        ? describe(found)
                     : found.fork.value().kind != ForkKind::NearTie ? describe(found.fork.value(), found.kind)
                                                                    : "";
    return picture;
}

std::optional<Pair> pairToShow(const Recording& recording, const Findings& findings) {
    const std::optional<Pair> clearest = findings.pairOfFiles ? findings.pairOfFiles : findings.clearestPair;
    if (!clearest || !findings.investigation || recording.answers[clearest->b].variant.empty())
        return clearest;
    std::vector<std::optional<Pair>> forks;
    for (const Pair& pair : differingIn(findings.arms.front().cells))
        if (const Comparison& against = findings.answers[pair.b].against;
            against.fork && recording.answers[pair.b].variant.empty())
            forks.emplace_back(pair);
    return forks.empty() ? clearest : Comparer(recording).clearestOf(forks);
}

CardContent cardOf(const Recording& recording, const Findings& findings, const FindingsText& text,
                   const std::optional<Pair>& pair) {
    CardContent card{findings.verdict,
                     replaceAll(nameOf(findings.verdict), "-", " ") + (findings.complete ? "" : ", incomplete") +
                         howWordsWereChosen(recording, pair),
                     text.headline,
                     pair ? forkPictureOf(recording, findings, *pair) : ForkPicture(),
                     {{"Cause", text.cause}, {"How often", text.howOften}},
                     provenanceOf(recording)};
    // A card has no room for what was not looked for.
    if (const std::optional<TraceId> ofPair = pair ? traceWithOriginOf(findings, *pair) : std::nullopt)
        card.lines.push_back({"Operator", "For these two answers: " + text.traces[*ofPair].headline});
    else if (findings.leadTrace)
        card.lines.push_back({"Operator", text.operatorLine});
    if (findings.cure)
        card.lines.push_back({"Cure", text.cure});
    return masked(std::move(card), recording);
}

CardContent cardOfTry(const Recording& recording, const TriesFindings& found, std::size_t place) {
    const Try current = pooledWithItsLike(found, found.tries.at(place));
    Try shown = current;
    for (const Try& other : found.tries)
        if (looksLike(current) == Verdict::NoDifferenceSeen && differOnlyInSwitches(other, current) &&
            other.differing.count > 0 && (other.textChanged.count > 0 || shown.textChanged.count == 0))
            shown = pooledWithItsLike(found, other);
    const Verdict look = looksLike(shown);
    CardContent card{look,
                     "tried at the bench, not confirmed" + howWordsWereChosen(recording, shown.pair),
                     look == Verdict::Inconclusive       ? "This try shows nothing either way."
                     : look == Verdict::NoDifferenceSeen ? "This try showed no difference, which rules none out."
                     : shown.textChanged.count > 0       ? "This server gave different answers to the same request."
                                                         : "This server gave different bits for the same request.",
                     forkPictureOf(recording, found.findings, shown.pair.value()),
                     {},
                     provenanceOf(recording)};
    const auto addLine = [&](const char* name, const Try& tried) {
        card.lines.push_back({name, fmt::format("At {}: {}", describe(tried.settings), outcomeOf(tried))});
    };
    addLine("How often", shown);
    // A few rounds cannot tell a cure from luck.
    if (shown.settings != current.settings)
        addLine("Then tried", current);
    return masked(std::move(card), recording);
}

std::string provenanceOf(const Recording& recording) {
    std::vector<std::string> parts{recording.study.name};
    if (!recording.starts.empty() && !recording.saved) {
        const auto met = std::ranges::find_if(recording.starts, &Start::metServer);
        const Start& start = met != recording.starts.end() ? *met : recording.starts.front();
        const std::string build = valueOf(start.facts, "Engine version");
        parts.emplace_back(trim(contains(build, start.engine) ? build : start.engine + " " + build));
        parts.push_back(Path(valueOf(start.facts, "Model")).filename().string());
        if (recording.study.arms.at(start.arm).launched())
            for (const char* name : {"GPU", "CPU"})
                parts.push_back(valueOf(start.facts, name));
    }

    parts.push_back(counted(recording.answers.size(), "answer"));
    parts.push_back("Neartie " + recording.neartieVersion);
    std::erase(parts, "");
    return join(parts, "  ·  ");
}

} // namespace neartie
