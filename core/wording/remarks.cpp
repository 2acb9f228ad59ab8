#include "wording/remarks.h"

#include "base/text.h"
#include "wording/pair_text.h"
#include "wording/rows_text.h"

#include <fmt/format.h>

#include <variant>

namespace neartie {
namespace {

constexpr bool Prominent = true;

struct RemarkWriter {
    const Recording& recording;

    RemarkText operator()(remark::Simple remark) const {
        using enum remark::Simple;
        switch (remark) {
        case RanWarm:
            return {"This engine has no cheap cold read, so repeat and width ran warm, after one priming request."};
        case OtherTrafficNotExcluded:
            return {"Other traffic was not excluded."};
        case BaselineIsCopies:
            return {"The baseline is identical copies at the same width, not the solo answer."};
        case BatchArithmetic:
            return {"These copies were queued together, so it is the batch's arithmetic and not their arrival."};
        case ArrivalOrderMatters:
            return {"Separate requests do differ, so their order of arrival matters."};
        case EveryQuestionIsInThePrompt:
            return {"Under the header layout every question is in the prompt, so together and alone are different "
                    "prompts. That is not rounding. Compare them under --layout plain.",
                    Prominent};
        case OnlyPastedRequestDiffers:
            return {"Only your request, sent as it is, differs; with temperature 0 and neutral penalties it does not. "
                    "Look at its temperature, seed and penalties, and at whether it streams or asks for logprobs.",
                    Prominent};
        case PastedRequestIsUnseeded:
            return {
                "Your request, sent as it is, samples with no seed, so its answers are meant to differ. Causes were "
                "judged without it.",
                Prominent};
        case OtherSeedGaveSameText:
            return {"Another seed gave the same text, so the seed or the temperature is being ignored, or this prompt "
                    "leaves no choice. Sampling was not shown to repeat.",
                    Prominent};
        case OtherSeedGaveOtherText:
            return {"The same seed repeats alone, and another seed differs."};
        case SeedIgnored:
            return {"One seed drew other tokens from the same logprobs, so the seed is being ignored.", Prominent};
        case LikeliestTokenPassedOver:
            return {"A token other than the likeliest was chosen at temperature 0, so a penalty, bias or sampler is "
                    "still active. Look at the server's flags and the model's generation config.",
                    Prominent};
        case SeedHasNoEffect:
            return {
                "Your request has a seed, yet gets another text nearly every time, while requests at temperature 0 repeat.",
                Prominent};
        case SeedRepeatsAlone:
            return {"Your request samples with a seed, and that seed repeats alone, given the same state of the cache.",
                    Prominent};
        case FewerChoicesThanAsked:
            return {"Some replies have fewer choices than their request asked for with `n`, and others have them all.",
                    Prominent};
        case RepeatsOnlyWithTheSameLimit:
            return {
                "Answers repeat only while the request is exactly the same: with another limit on tokens, they begin differently. Either a gateway "
                "replays stored replies and the server behind it varies, or the limit itself changes the arithmetic. If there is a gateway, check that server by itself.",
                Prominent};
        case NothingWasDrafted:
            return {"Speculation is on, but no reply showed a drafted token, so it was not tested.", Prominent};
        case TokensWereDrafted:
            return {
                "Tokens were drafted by speculation. Where their logprobs are placeholders, they were not compared. "
                "Turn speculation off to compare every bit.",
                Prominent};
        case TokensNotCounted:
            return {"The server counts no tokens, so answers that stopped for length could not be checked against "
                    "max_tokens.",
                    Prominent};
        case LogprobsAreFilledIn:
            return {
                "The server's logprobs take only one or two values, so they are not measurements. Agreement shows only that the tokens are the same.",
                Prominent};
        case ContextTooSmall:
            return {"A prompt and its answer do not fit the context of a slot. Shorten them, or give the server more "
                    "context or fewer slots.",
                    Prominent};
        }
        return {};
    }

    RemarkText operator()(const remark::Releases& releases) const {
        return {fmt::format("Differing: {} of {} at once, {} of {} staggered.", releases.atOnce.count,
                            releases.atOnce.of, releases.staggered.count, releases.staggered.of)};
    }

    RemarkText operator()(const remark::Arrangements& arrangements) const {
        std::vector<std::string> parts;
        parts.reserve(arrangements.differing.size());
        for (const auto& [step, share] : arrangements.differing)
            parts.push_back(
                fmt::format("{} of {} {}{}", share.count, share.of, step == step::InputAlone ? "with " : "", step));
        return {fmt::format("Differing: {}.", join(parts, ", "))};
    }

    RemarkText operator()(const remark::Variety& variety) const {
        return {fmt::format("{} and, counting logprobs, {} in {} to prompt {}; the commonest text in {}.",
                            counted(variety.texts, "text"), counted(variety.states, "different output"),
                            counted(variety.commonestText.of, "answer"), int{variety.prompt},
                            grouped(variety.commonestText.count)),
                Prominent};
    }

    RemarkText operator()(const remark::ForcedScores& scores) const {
        std::vector<std::string> sentences;
        if (scores.driftAlone)
            sentences.push_back(fmt::format("Alone, drift against the solo answer is {} over {}.",
                                            figure(*scores.driftAlone), counted(scores.positionsAlone, "position")));
        if (scores.nllChange)
            sentences.push_back(fmt::format(
                "Under load the likeliest token flipped at {} of {}, and mean NLL changed by {}.",
                grouped(scores.flips.count), counted(scores.flips.of, "position"), figure(*scores.nllChange)));
        return {join(sentences, " ")};
    }

    RemarkText operator()(const remark::PrefillMismatch& found) const {
        return {"Prefill against decoding: " + describe(found.figures)};
    }

    RemarkText operator()(const remark::Leak& leak) const {
        return {fmt::format("A leak: an answer contains {}, the marker of another request.", leak.marker), Prominent};
    }

    RemarkText operator()(const remark::MisplacedFields& fields) const {
        std::vector<std::string> names;
        std::ranges::transform(fields.names, std::back_inserter(names),
                               [](const std::string& name) { return "`" + name + "`"; });
        return {fmt::format("In your request, {} {} under `options`. Ollama ignores {} anywhere else.", listed(names),
                            names.size() == 1 ? "belongs" : "belong", names.size() == 1 ? "it" : "them"),
                Prominent};
    }

    RemarkText operator()(const remark::ServerChanged& change) const {
        return {fmt::format("The server was not the same in every start: \"{}\" changed.", change.fact), Prominent};
    }

    RemarkText operator()(const remark::CheckFailed& check) const {
        const RecordedAnswer& answer = recording.answers[check.answer];
        return {fmt::format("The request \"{}\" failed, so that was not checked ({}).", answer.variant,
                            shortened(answer.error, 160)),
                Prominent};
    }

    static std::string inBrackets(const std::string& text) { return text.empty() ? "" : " (" + text + ")"; }

    RemarkText operator()(const remark::DefaultsChangeText& defaults) const {
        return {fmt::format(
            "The server's defaults include a penalty or sampler{}: with them left on, the text changes, starting at character {}.",
            inBrackets(defaults.samplers), defaults.firstChar)};
    }

    RemarkText operator()(const remark::SamplerDraws& draws) const {
        return {
            fmt::format(
                "Plain requests give different texts, and with neutral samplers they do not. So a default sampler of the server's{} draws tokens at random.",
                inBrackets(draws.samplers)),
            Prominent};
    }

    RemarkText operator()(const remark::FormChangesText& form) const {
        const char* what = form.logprobs && form.streaming
                               ? "whether logprobs are asked for, and with whether it is streamed"
                           : form.logprobs  ? "whether logprobs are asked for"
                           : form.streaming ? "whether it is streamed"
                                            : "whether it is both streamed and has logprobs";
        return {fmt::format("The text of an answer changes with {}. Further requests confirmed that.", what),
                Prominent};
    }

    RemarkText operator()(const remark::FollowsClock& clock) const {
        if (clock.afterCalls)
            return {
                "The solo answer changed when the workload's calls were sent, and never changed back. Investigate without them, to see whether it then repeats.",
                Prominent};
        if (clock.changes == 1 && !clock.lasting)
            return {
                "The solo answer changed once, too near the start or the end of the run to tell whether the change lasts."};
        return {
            fmt::format(
                "The solo answer changed {} during the run, and never changed back. Look for a date or a time in the chat template, or a model that was replaced.",
                clock.changes == 1 ? "once" : counted(clock.changes, "time")),
            Prominent};
    }

    RemarkText operator()(const remark::OtherResponders& responders) const {
        std::vector<Discrepancy> found =
            discrepanciesBetween(recording.answers[responders.pair.a], recording.answers[responders.pair.b]);
        std::erase_if(found, [](const Discrepancy& each) { return each.attribute == Attribute::ReusedTokens; });
        return {
            fmt::format(
                "Replies to the same request differ in {}, so they did not all come from the same backend with the same prompt.",
                describe(found)),
            Prominent};
    }

    RemarkText operator()(const remark::OtherNodes& nodes) const {
        return {
            fmt::format(
                "The nodes {} and {} give different answers. Compare their hardware and drivers, or keep to one kind with srun's --constraint.",
                recording.startOf(nodes.pair.a).node(), recording.startOf(nodes.pair.b).node()),
            Prominent};
    }

    RemarkText operator()(const remark::FewSteadyStates& steady) const {
        return {
            fmt::format(
                "Solo answers keep returning to the same {} outputs, as they do if several replicas stand behind one address. If so, check each by itself.",
                steady.states),
            Prominent};
    }

    RemarkText operator()(const remark::SameAnswerToOtherRequest& same) const {
        const char* what = same.image ? "image" : "adapter";
        if (!same.certain)
            return {fmt::format(
                "A request with another {0} got the same text. Without logprobs, that does not show whether the {0} was used.",
                what)};
        if (!same.coldReadDiffers)
            return {
                fmt::format(
                    "A request with another {0} got the very same answer. Either the server ignores the {0}, or a cache that Neartie could not bypass does.",
                    what),
                Prominent};
        return {
            fmt::format(
                "A request with another {0} got the first one's answer. The cache is keyed on the text, without the {0}.",
                what),
            Prominent};
    }

    RemarkText operator()(const remark::Replayed& replayed) const {
        return {
            fmt::format(
                "A gateway replayed {} of {} replies from its cache, and those say nothing about the server. Turn that cache off, or check the server behind it.",
                grouped(replayed.replies.count), grouped(replayed.replies.of)),
            Prominent};
    }

    RemarkText operator()(const remark::SuspiciousForks& suspicious) const {
        return {fmt::format("{} of {} {} suspicious: more than rounding explains.", grouped(suspicious.forks.count),
                            counted(suspicious.forks.of, "fork"), suspicious.forks.count == 1 ? "is" : "are"),
                Prominent};
    }

    RemarkText operator()(const remark::FarMoreDrift& drift) const {
        return {fmt::format("This arm drifts by up to {}, far more than the control's {}.", figure(drift.ofArm),
                            figure(drift.ofControl)),
                Prominent};
    }
};

} // namespace

RemarkText textOf(const Recording& recording, const Remark& remark) {
    return std::visit(RemarkWriter{recording}, remark);
}

} // namespace neartie
