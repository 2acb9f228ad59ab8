#include "probes/attachments.h"

#include "model/prompt_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

constexpr const char* OwnAttachment = "own attachment";
constexpr const char* OtherAttachmentWarm = "other attachment, warm";
constexpr const char* OtherAttachmentCold = "other attachment, cold";

constexpr const char* OtherImage = "another image";
constexpr const char* OtherAdapter = "another adapter";

/// A PNG of 64 by 64 magenta pixels, in base 64.
constexpr const char* MagentaSquare =
    "iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAIAAAAlC+aJAAAAT0lEQVR42u3PQQkAAAgEsItidKMZxQi+hcEKLFP9WgQEBAQEBAQE"
    "BAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQELgvzWAGHtHD03AAAAABJRU5ErkJggg==";

/// The messages with every image replaced, in OpenAI's form and in Ollama's.
Json withOtherImages(Json messages) {
    for (Json& message : messages) {
        if (member(message, "images").is_array())
            std::fill(message["images"].begin(), message["images"].end(), MagentaSquare);
        for (std::size_t part = 0; part < arrayAt(message, "content").size(); ++part)
            if (message["content"][part].contains("image_url"))
                message["content"][part]["image_url"] = {
                    {"url", std::string("data:image/png;base64,") + MagentaSquare}};
    }
    return messages;
}

/// The answer of a step in the same block as `beside`, to the same kind of attachment.
std::optional<AnswerId> attachmentRead(const ArmEvidence& evidence, const AnswerIds& reads, AnswerId beside,
                                       std::string_view step) {
    const auto found = std::ranges::find_if(reads, [&](AnswerId id) {
        return evidence.roundOf(id).step == step && evidence.roundOf(id).start == evidence.roundOf(beside).start &&
               evidence.answer(id).prompt == evidence.answer(beside).prompt &&
               evidence.answer(id).variant == evidence.answer(beside).variant;
    });
    return found == reads.end() ? std::nullopt : std::optional(*found);
}

} // namespace

std::vector<PlannedRound> planOtherAttachments(const PlanContext& context, PromptId prompt) {
    std::vector<PlannedRound> rounds;
    const auto add = [&](const char* variant, const std::function<void(Request&)>& edit) {
        rounds.push_back(
            roundOfOne(probe::Cache, OwnAttachment, prompt, 0, {.variant = variant, .background = true, .warm = true}));
        rounds.push_back(roundOfOne(probe::Cache, OtherAttachmentWarm, prompt, 0,
                                    {.variant = variant, .background = true, .warm = true, .edit = edit}));
        if (context.capabilities.coldRead)
            rounds.push_back(roundOfOne(probe::Cache, OtherAttachmentCold, prompt, 0,
                                        {.variant = variant, .background = true, .edit = edit}));
    };
    const Prompt& own = context.study.prompts[prompt];
    if (own.isSentAsItIs())
        return rounds;
    if (const Json other = withOtherImages(messagesOf(own)); other != messagesOf(own))
        add(OtherImage, [messages = dumpJson(other)](Request& request) { request.prompt.messages = messages; });
    if (context.capabilities.otherLora)
        add(OtherAdapter, [](Request& request) { request.otherLora = true; });
    return rounds;
}

void observeOtherAttachments(const ArmEvidence& evidence, Observation& seen) {
    const AnswerIds reads = evidence.whole(evidence.backgroundOf(probe::Cache));
    const auto agrees = [&](std::optional<AnswerId> one, AnswerId other) {
        return one && !evidence.compare(*one, other).differs();
    };
    for (const AnswerId warm : reads) {
        if (evidence.roundOf(warm).step != OtherAttachmentWarm)
            continue;
        const std::optional<AnswerId> own = attachmentRead(evidence, reads, warm, OwnAttachment);
        const std::optional<AnswerId> cold = attachmentRead(evidence, reads, warm, OtherAttachmentCold);
        if (!agrees(own, warm) && !agrees(evidence.soloFor(warm), warm))
            continue;

        // Only a cold read shows that the attachment matters to the model. It must differ from the solo answer too,
        // since cold and warm reads can differ by rounding alone.
        const bool attachmentMatters =
            cold && !evidence.solosVary() && !agrees(cold, warm) && !agrees(evidence.soloFor(warm), *cold);
        // The same bits cannot be a coincidence, but the same text can.
        const bool certain = attachmentMatters || evidence.answer(warm).payload->grade() >= Grade::Decimals;
        seen.remarks.emplace_back(
            remark::SameAnswerToOtherRequest{evidence.answer(warm).variant == OtherImage, certain, attachmentMatters});
        if (!certain)
            continue;
        seen.verdict = Verdict::Differs;
        seen.details.push_back(seen.remarks.back());
        seen.clues.insert(attachmentMatters ? Clue::AnswerOfOtherRequest : Clue::AttachmentMayBeIgnored);
        if (attachmentMatters)
            seen.clearestPair = pairAt(*cold, warm, evidence.compare(*cold, warm));
    }
}

} // namespace neartie
