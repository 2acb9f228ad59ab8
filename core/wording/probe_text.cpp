#include "wording/probe_text.h"

#include "base/text.h"
#include "stats/statistics.h"
#include "wording/remarks.h"
#include "wording/terms.h"
#include "wording/vector_text.h"
#include "wording/workload_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

/// Why a factor cannot be told from its rival. Empty for a row that is not worded in this way.
std::string_view clauseFor(Reason reason) {
    switch (reason) {
    case Reason::ServerWasBusy:
        return "the server was busy with other traffic, so these answers were not alone";
    case Reason::OnlyColdRead:
        return "the first answer to a prompt is also its only cold read";
    case Reason::SolosDependOnRequestBefore:
        return "solo answers also depend on the request before them";
    case Reason::CopiesAreUnsteady:
        return "identical copies at this width do not keep to one output either";
    case Reason::ServedOneAtATime:
        return "the requests were served one at a time, so no batch was wider than 1";
    case Reason::CopiesFollowedAnotherRequest:
        return "only copies that may have followed another request differ";
    case Reason::SlotHeldAnotherRequest:
        return "the prompt may have taken a slot after another request";
    case Reason::OnlyShorterCopiesDiffer:
        return "the copies that differ may have been padded to a longer request";
    case Reason::ReusedOtherPrefix:
        return "the answers that differ took another number of tokens from the cache than the solo answer";
    case Reason::OnlyFirstReadsDiffer:
        return "only the first read of a question alone differs";
    case Reason::NothingWasReused:
        return "no answer that differs reused any tokens";
    case Reason::ColdReadFollowsAnotherRequest:
        return "a prompt's cold read is also the one that follows another request";
    case Reason::CacheMayHaveChanged:
        return "the other request may have changed what was cached";
    case Reason::AbortedRequestMayStillRun:
        return "the aborted request may still have been running";
    case Reason::ServerChanged:
        return "answers differ only between starts whose server changed";
    case Reason::ChangedOnlyOnce:
        return "only one of the restarts changed the answers, or the prompt's own tokens changed too";
    case Reason::OneOtherState:
        return "the copies that differ all have one other output, and no round differs as a whole, as when a balancer uses a second replica";
    case Reason::MayBeChance:
        return "a rare fault that strikes any request could give so few differences by chance, and more `rounds` would tell";
    case Reason::FewStartsOnEachNode:
        return "most nodes had only one start, and more `starts` would tell a node from a restart";
    case Reason::SingleGlitch:
        return "only one answer differed";
    case Reason::SamplerNotConfirmed:
        return "plain answers did not differ clearly more often than those with neutral samplers";
    case Reason::NeutralSamplersVaryToo:
        return "plain requests vary with neutral samplers too";
    case Reason::DraftsNotConfirmed:
        return "too few answers differed, or other noise was not excluded by answers with logprobs";
    case Reason::PartsOnlyAfterDrafts:
    case Reason::OnlySampledRequestVaries:
    case Reason::ExplainedByOtherFactor:
    case Reason::ChangeNotLasting:
    case Reason::OnlySteadyStates:
    case Reason::OnlyWideRoundsReachedOthers:
    case Reason::StatesFollowResponders:
    case Reason::PromptLengthFollowsClock:
    case Reason::AnswerOfOtherRequest:
    case Reason::AttachmentMayBeIgnored:
    case Reason::RestartedOnResume:
    case Reason::OtherTrafficOnResume:
    case Reason::FirstAnswerAgrees:
    case Reason::MarkerLeaked:
        break;
    }
    return {};
}

std::string describeAgreement(const ProbeFindings& probe) {
    // A bound from the number of rounds would be too tight where the trials are starts.
    if (probe.starts)
        return fmt::format("No difference in {} from {}.", counted(probe.tally.answers, "solo answer"),
                           counted(*probe.starts, "start"));
    std::string text = fmt::format("No difference in {}, {}", counted(probe.tally.answers, "answer"),
                                   counted(probe.tally.rounds, "round"));
    if (probe.condition.witness == Witness::Shown && probe.trials < probe.tally.rounds)
        text += fmt::format("; the probe's condition was seen to hold in {} of them", grouped(probe.trials));
    if (probe.condition.caveat != Caveat::None)
        text += "; " + describe(probe.condition);
    if (probe.condition.witness != Witness::Refuted && probe.trials > 0)
        text += fmt::format(". At 95% confidence, under {:.0f}% of such rounds would differ",
                            std::ceil(100 * rateRuledOut(probe.trials)));
    return text + ".";
}

std::string describeSize(const Tally& tally, const KindTraits& terms) {
    std::vector<std::string> clauses;
    if (const auto first = tally.firstFork   ? tally.firstFork
                           : tally.firstChar ? tally.firstChar
                                             : tally.firstBit;
        first && terms.isGenerated)
        clauses.push_back(fmt::format("the earliest change is at {} {}",
                                      tally.firstChar && !tally.firstFork ? "character" : "token", *first));
    if (tally.maxDrift > 0)
        clauses.push_back(fmt::format("a {} moved by up to {}", terms.number, figure(tally.maxDrift)));
    if (tally.minCosine)
        clauses.push_back("the lowest cosine is " + cosineText(*tally.minCosine));
    return clauses.empty() ? "" : capitalised(listed(clauses)) + ".";
}

std::vector<std::string> describeMeasurement(const Recording& recording, const ProbeFindings& probe,
                                             const std::string& rate) {
    if (probe.obstacle == Obstacle::NoAnswersYet && recording.status == Status::Running)
        return {"This probe has no answers yet."};
    if (probe.obstacle)
        return {describe(*probe.obstacle)};
    if (std::ranges::count(probe.rivals, Reason::RestartedOnResume, &Rival::reason) > 0)
        return {"Solo answers agree within each start, but differ from before the run was resumed."};

    std::vector<std::string> sentences;
    if (probe.tally.differing > 0)
        sentences = {capitalised(rate) + ".", describeSize(probe.tally, recording.study.answers())};
    if (probe.firstFailure)
        sentences.push_back(fmt::format("{} of {} failed or were cut ({}).", grouped(probe.failures.count),
                                        counted(probe.failures.of, "answer"),
                                        shortened(recording.answers[*probe.firstFailure].error, 200)));
    if (sentences.empty() && (!probe.differs() || probe.details.empty()) && probe.tally.answers > 0)
        sentences.push_back(probe.enoughAnswers ? describeAgreement(probe) : "Too few whole answers to compare.");
    return sentences;
}

std::vector<std::string> ownSentencesOf(const Recording& recording, const Findings& findings, const ArmFindings& arm,
                                        const ProbeFindings& probe) {
    std::vector<std::string> sentences =
        describeMeasurement(recording, probe, describeRate(recording, findings, arm, probe));
    for (const Remark& detail : probe.details)
        if (const RemarkText text = textOf(recording, detail); !text.sentence.empty())
            sentences.insert(text.prominent ? sentences.begin() : sentences.end(), text.sentence);
    if (probe.p)
        sentences.push_back(fmt::format("That is {} than solo answers vary (p = {}).",
                                        *probe.p > Significance ? "not shown to be more" : "more", figure(*probe.p)));
    if (std::ranges::count(probe.rivals, Reason::ExplainedByOtherFactor, &Rival::reason) > 0)
        sentences.emplace_back("Drafted tokens, the time, or which backend answered may account for all of that.");
    for (const Rival& rival : probe.rivals)
        if (const std::string_view why = clauseFor(rival.reason); !why.empty())
            sentences.push_back(rival.factor.empty()
                                    ? fmt::format("It is only a suspect: {}.", why)
                                    : fmt::format("It cannot be told from {}: {}.",
                                                  factorsInWords({rival.factor}, recording.study.kind()).factor, why));
    return sentences;
}

} // namespace

std::string describe(Obstacle obstacle) {
    switch (obstacle) {
    case Obstacle::NoAnswersYet:
        return "The run ended before it had answers for this probe.";
    case Obstacle::NoWideRound:
        return "No width above 1 was asked for. Add one to `widths`.";
    case Obstacle::NeedsText:
        return "This probe is for servers that generate text. Remove it from `probes`.";
    case Obstacle::NotLaunched:
        return "Neartie did not start this server, so it cannot restart it. Give the arm a `command`.";
    case Obstacle::OneStart:
        return "There is only one start. Set `starts` to 2 or more.";
    case Obstacle::OneQuestion:
        return "No request has more than one question. Add one that has.";
    case Obstacle::OneInput:
        return "This route takes one input at a time. Use one that takes a list, such as /api/embed.";
    case Obstacle::CannotPin:
        return "This engine cannot queue several prompts together. `width` measures the same without that.";
    case Obstacle::CannotForce:
        return "This engine cannot score given tokens over HTTP, so drift is known only up to each fork.";
    case Obstacle::NoLogprobs:
        return "Forced tokens show nothing without logprobs. Set top_logprobs to 1 or more.";
    case Obstacle::NothingDrafted:
        return "Speculation is on, but no reply showed a drafted token. Ask for longer answers.";
    case Obstacle::Replayed:
        return "A gateway replayed replies from its cache, so their agreement shows nothing.";
    case Obstacle::NothingToForce:
        return "Nothing was forced: that takes a whole solo answer with token ids, or `forced.text_file`.";
    }
    return {};
}

std::string describe(const Condition& condition) {
    switch (condition.caveat) {
    case Caveat::None:
        break;
    case Caveat::ServerWasBusy:
        return "the server was busy with other traffic";
    case Caveat::OtherTrafficPossible:
        return "other traffic not excluded";
    case Caveat::NarrowerThanAsked:
        return fmt::format("width {} was reached, of {} asked for", condition.widthReached, condition.widthAsked);
    case Caveat::OverlapNotShown:
        return "the requests were not shown to overlap";
    case Caveat::OverlapSeldomShown:
        return fmt::format("the requests were shown to overlap in only {} of {}", condition.rounds->count,
                           counted(condition.rounds->of, "round"));
    case Caveat::CacheSeldomHit:
        return fmt::format("the cache was hit in only {} of {}", condition.rounds->count,
                           counted(condition.rounds->of, "warm read"));
    case Caveat::ServedOneAtATime:
        return "requests were served one at a time";
    case Caveat::CacheNeverHit:
        return "the cache was never hit";
    case Caveat::CacheHitsNotShown:
        return "the server does not show whether its cache was hit";
    case Caveat::NoAnswersAroundAnother:
        return "no comparable answers before and after another request";
    case Caveat::NothingForcedUnderLoad:
        return "nothing was forced under load";
    }
    return {};
}

std::string describeRate(const Recording& recording, const Findings& findings, const ArmFindings& arm,
                         const ProbeFindings& probe) {
    const KindTraits& terms = recording.study.answers();
    const Tally& tally = probe.tally;
    if (probe.name == probe::AsSent && findings.asSent && &arm == &findings.arms.front())
        return describeRate(*findings.asSent, terms);
    if (const auto& found = findings.investigation; found && found->text && found->text->fresh &&
                                                    &arm == &findings.arms.front() &&
                                                    probeThatShows(found->text->factor) == probe.name)
        return fmt::format("{} in {}{}", terms.resultChanged, describe(found->text->answers, "fresh answer"),
                           found->text->shape.width > 1 ? fmt::format(" at width {}", found->text->shape.width) : "");
    // A failed answer was not compared, unless it differs in the part that arrived.
    const std::size_t answers = std::max(tally.answers - tally.failed, tally.differing);
    return fmt::format("{} in {}", describe(tally.largestChange, terms),
                       describe(Share{tally.textChanged > 0 ? tally.textChanged : tally.differing, answers}, "answer"));
}

std::vector<std::string> sentencesOf(const Recording& recording, const Findings& findings, const ArmFindings& arm,
                                     const ProbeFindings& probe) {
    std::vector<std::string> own = ownSentencesOf(recording, findings, arm, probe);
    if (probe.name != probe::Repeat || !arm.shownUnderRepeat)
        return own;
    const ProbeFindings& other = *arm.shownUnderRepeat;
    const Probe::Words& words = traitsOf(other.name).words;
    std::vector<std::string> sentences = ownSentencesOf(recording, findings, arm, other);
    if (sentences.empty())
        sentences.push_back(fmt::format("Answers differ with {}.", words.factor));
    else
        sentences.front() = fmt::format("{}: {}", words.title, uncapitalised(sentences.front()));
    own.front() = "Solo answers: " + uncapitalised(own.front());
    if (!probe.obstacle)
        sentences.insert(sentences.end(), own.begin(), own.end());
    return sentences;
}

} // namespace neartie
