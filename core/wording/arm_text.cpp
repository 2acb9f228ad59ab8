#include "base/text.h"
#include "model/workload.h"
#include "stats/statistics.h"
#include "wording/probe_text.h"
#include "wording/remarks.h"
#include "wording/terms.h"
#include "wording/wording.h"
#include "wording/workload_text.h"

#include <fmt/format.h>

#include <set>

namespace neartie {
namespace {

/// The probe whose rate stands for the arm: a cause's before another's, and one that changes the text before one that
/// does not.
const ProbeFindings& leadProbeOf(const Findings& findings, const ArmFindings& arm) {
    const auto& found = findings.investigation;
    return *std::ranges::max_element(arm.everyProbe, {}, [&](const ProbeFindings& each) {
        const bool measuredAfresh =
            found && found->text && found->text->fresh && probeThatShows(found->text->factor) == each.name;
        return std::tuple(each.differs() && each.tally.differing > 0, each.name != probe::AsSent, measuredAfresh,
                          each.status, each.tally.textChanged > 0, each.differs());
    });
}

std::string rateOfAgreement(const ArmFindings& arm) {
    std::set<AnswerId> answers;
    for (const Cell& cell : arm.cells)
        answers.insert(cell.answers.begin(), cell.answers.end());
    return fmt::format("In none of {}.", counted(answers.size(), "answer"));
}

/// What a pass could not show.
std::string describeCaveats(const Recording& recording, const ArmFindings& arm) {
    constexpr std::array limitsOfGrade{"only the text could be compared", "only tokens could be compared, not logprobs",
                                       "logprobs were compared only to the decimals that the server prints", ""};
    std::vector<std::string> clauses;
    addOnce(clauses, limitsOfGrade.at(static_cast<std::size_t>(arm.evidence.value_or(Grade::Bits))));
    // The arm has the grade of its weakest answer, such as one to a request that asks for no logprobs.
    const auto isBetter = [&](AnswerId id) {
        return recording.answers[id].whole() && recording.payloadOf(id).grade() == Grade::Bits;
    };
    if (!clauses.empty() &&
        std::ranges::any_of(arm.cells, [&](const Cell& cell) { return std::ranges::any_of(cell.answers, isBetter); }))
        clauses.front() = "in some answers, " + clauses.front();
    for (const ProbeFindings& probe : arm.probes)
        addOnce(clauses, arm.verdict == Verdict::NoDifferenceSeen ? describe(probe.condition) : "");
    return clauses.empty() ? "" : capitalised(join(clauses, "; ")) + ".";
}

std::string describeCoverage(const Recording& recording, ArmId id, const Coverage& covered) {
    if (covered.together.empty())
        return {};
    const auto upTo = [](std::optional<std::int64_t> tokens) {
        return tokens ? "of up to " + counted(*tokens, "token") : "of unknown length";
    };
    std::vector<std::string> nodes;
    for (const Start& start : recording.starts)
        addOnce(nodes, start.arm == id ? start.node() : "");
    std::vector<std::string> sizes;
    for (const auto& [width, promptTokens, answerTokens] : covered.together)
        addOnce(sizes, fmt::format("{} with prompts {} and answers {}",
                                   width > 1 ? fmt::format("batches of up to {}", *width) : "one request at a time",
                                   upTo(promptTokens), upTo(answerTokens)));
    return fmt::format("That covers {}, in {} and {}{}.", join(sizes, "; "), counted(covered.rounds, "round"),
                       counted(covered.starts, "start"), nodes.empty() ? "" : " on " + listed(nodes));
}

/// Names the probe that keeps the arm from a verdict. A default probe that merely does not apply is the last choice.
std::string whatIsMissing(const ArmFindings& arm, const ArmText& text) {
    if (!text.errors.empty())
        return std::string(split(text.errors.front(), '\n').front());
    const auto open = std::ranges::min_element(arm.probes, {}, [](const ProbeFindings& probe) {
        return probe.verdict == Verdict::Inconclusive  ? 0
               : probe.verdict != Verdict::NotMeasured ? 3
               : probe.testsFactor                     ? 2
                                                       : 1;
    });
    if (open == arm.probes.end() || open->verdict == Verdict::NoDifferenceSeen)
        return "Not everything was measured.";
    return fmt::format("{}: {}", traitsOf(open->name).words.title, uncapitalised(text.probes.at(open->name)));
}

std::string describeForks(const ArmForks& forks) {
    std::vector<std::string> sentences;
    if (const std::vector<std::size_t>& positions = forks.positions; !positions.empty()) {
        std::vector<std::string> kinds;
        kinds.reserve(forks.kinds.size());
        for (const auto& [kind, count] : forks.kinds)
            kinds.push_back(fmt::format("{} {}", grouped(count), nameOf(kind)));
        sentences.push_back(fmt::format("{} ({}): the first at position {}, half by {}, the last at {}.",
                                        counted(positions.size(), "fork"), join(kinds, ", "), positions.front(),
                                        positions[(positions.size() - 1) / 2], positions.back()));
    }
    if (forks.prompts.of > 1) {
        const Interval interval = wilson(forks.prompts.count, forks.prompts.of);
        sentences.push_back(fmt::format("{} fork (95% interval {:.0f}% to {:.0f}%).", describe(forks.prompts, "prompt"),
                                        100 * interval.low, 100 * interval.high));
    }
    if (forks.gridStep)
        sentences.push_back(
            fmt::format("Margins lie on a grid of 1/{}, as with bf16 or f16 logits, so exact ties are to be expected.",
                        1 / *forks.gridStep));
    return join(sentences, " ");
}

/// The runner's notes and errors are in the recording as it wrote them.
void addNotesOfStarts(const Recording& recording, ArmId id, const ArmFindings& arm, ArmText& text) {
    for (const StartId each : recording.starts.ids()) {
        const Start& start = recording.starts[each];
        if (start.arm != id)
            continue;
        for (const std::string& note : start.notes)
            addOnce(text.notes, note);
        if (std::ranges::count(arm.failedStarts, each) > 0)
            addOnce(text.errors, start.error);
        else if (!start.error.empty())
            addOnce(text.notes, "An earlier start failed and was measured again: " + start.error);
    }
}

/// What the arm came to.
std::string headlineOf(const Study& study, const ArmFindings& arm) {
    std::vector<std::string> causes = arm.causes;
    const bool alone = std::erase(causes, probe::Repeat) > 0;
    const Probe::Words subject = factorsInWords(causes, study.kind());
    const std::string moves = subject.factor + (subject.plural ? " move" : " moves");
    if (alone)
        return fmt::format("The answers vary even alone{}.", causes.empty() ? "" : ", and " + moves + " them further");
    if (!causes.empty())
        return capitalised(moves) + " the answers.";
    if (arm.hasRemark(remark::Simple::SeedHasNoEffect))
        return "The seed has no effect.";
    if (arm.hasRemark(remark::Simple::FewerChoicesThanAsked))
        return "Replies have fewer choices than were asked for.";
    if (arm.hasRemark(remark::Simple::RepeatsOnlyWithTheSameLimit))
        return "A gateway may be replaying stored replies, or else the limit on tokens moves the answers.";
    if (const auto* clock = findRemark<remark::FollowsClock>(arm.remarks); clock != nullptr && clock->afterCalls) {
        std::vector<std::string> calls;
        for (const Call& call : study.workload.calls)
            addOnce(calls, "`" + nameOf(call) + "`");
        return fmt::format("Not settled, but the answers changed for good after {}.", listed(calls));
    }
    if (arm.verdict == Verdict::Differs && !arm.suspects.empty())
        return fmt::format("Not settled; the {} {}.", arm.suspects.size() == 1 ? "suspect is" : "suspects are",
                           factorsInWords(arm.suspects, study.kind()).factor);
    if (arm.hasRival(Reason::OnlySampledRequestVaries))
        return findRemark<remark::MisplacedFields>(arm.remarks) != nullptr
                   ? "Your request samples, because its settings belong under `options`, and Ollama ignores them anywhere else."
                   : "The pasted request samples with no seed, so its answers differ.";
    if (arm.differsUnder(probe::AsSent) && arm.repeatsAloneWithNoSuspect())
        return "Not found: your requests differ, but no factor showed that by itself.";
    if (arm.verdict == Verdict::Differs)
        return arm.repeatsAloneWithNoSuspect()
                   ? "The answers repeat alone, and differ only in a test that names no cause."
                   : "None was singled out.";
    if (arm.verdict == Verdict::NoDifferenceSeen)
        return "None, since no difference was seen.";
    if (findRemark<remark::Replayed>(arm.remarks) != nullptr)
        return "Not known: a gateway replays stored replies.";
    if (arm.failed > 0)
        return fmt::format("Not known: {} failed or were cut.", describe(Share{arm.failed, arm.answers}, "answer"));
    return arm.answers > 0 || arm.failedStarts.empty() ? "Not known: not everything was measured."
                                                       : "Not known: the server could not be started or used.";
}

} // namespace

ArmText textOf(const Recording& recording, const Findings& findings, ArmId id) {
    const ArmFindings& arm = findings.arms[id];
    ArmText text{.headline = headlineOf(recording.study, arm),
                 .covered = describeCoverage(recording, id, arm.covered),
                 .forks = recording.study.answers().isGenerated ? describeForks(arm.forks) : ""};
    for (const ProbeFindings& probe : arm.everyProbe)
        text.probes[probe.name] = joinSentences(
            sentencesOf(recording, findings, arm, arm.probe(probe.name) != nullptr ? *arm.probe(probe.name) : probe));
    addNotesOfStarts(recording, id, arm, text);
    for (const Remark& remark : arm.remarks) {
        const RemarkText said = textOf(recording, remark);
        addOnce(said.prominent ? text.alerts : text.notes, said.sentence);
    }
    text.caveats = describeCaveats(recording, arm);
    const ProbeFindings& lead = leadProbeOf(findings, arm);
    const std::string& title = traitsOf(lead.name, recording.study.kind()).words.title;
    text.rate = arm.verdict == Verdict::NoDifferenceSeen             ? rateOfAgreement(arm) + " " + text.covered
                : arm.verdict != Verdict::Differs || !lead.differs() ? whatIsMissing(arm, text)
                : lead.tally.differing > 0 && lead.testsFactor
                    ? fmt::format("{}: {}.", title, describeRate(recording, findings, arm, lead))
                    : fmt::format("{}: {}", title, uncapitalised(text.probes.at(lead.name)));
    if (const std::optional<AsSent>& sent = findings.asSent; sent && id == ControlArm && sent->changed().of > 0) {
        const std::string own =
            fmt::format("{}: {}", traitsOf(probe::AsSent).words.title, describeRate(*sent, recording.study.answers()));
        const std::string batches = sent->width > 1 ? fmt::format(", in batches of up to {}", *sent->width)
                                                    : ", though none was shown to share a batch";
        text.rate = sent->byText() || (sent->changed().count > 0 && lead.tally.textChanged == 0) ? own + "."
                    : sent->changed().count > 0
                        ? own + ". " + text.rate
                        : fmt::format("{}{}. {}", own, batches,
                                      arm.verdict == Verdict::NoDifferenceSeen ? "In all: " + uncapitalised(text.rate)
                                                                               : text.rate);
    }
    return text;
}

} // namespace neartie
