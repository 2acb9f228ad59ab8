#include "bundle/without_prompts.h"

#include "base/patterns.h"
#include "base/text.h"
#include "model/prompt_json.h"
#include "replies/framing.h"
#include "replies/shape.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// Servers repeat the prompt as text or as ids. Of a scored prompt, the last `forced` positions are the answer.
void removePrompts(Json& value, std::size_t forced) {
    static const Pattern holdsPrompt(
        "prompt|prompt_text|input_ids|inputs|context|prefill|system|state|instructions|criteria|legend|"
        "query|queries|text_1|text_2|document|text_input");
    if (!value.is_structured())
        return;
    for (const auto& item : value.items()) {
        Json& each = item.value();
        if ((item.key() == "prompt_token_ids" || item.key() == "prompt_logprobs") && each.is_array())
            std::fill_n(each.begin(), each.size() - std::min(forced, each.size()), nullptr);
        else if (item.key() == "messages")
            each = Json::array({{{"role", "user"}, {"content", LeftOut}}});
        else if (holdsPrompt.matches(item.key()) && !each.is_null())
            each = LeftOut;
        else if (item.key() != "probabilities" && item.key() != "top_logprobs")
            removePrompts(each, forced);
    }
}

void removeWords(Json& value) {
    if (value.is_string())
        value = LeftOut;
    else if (value.is_structured())
        for (Json& each : value)
            removeWords(each);
}

} // namespace

Study withoutPrompts(Study study) {
    for (auto* prompts :
         {&study.prompts, &study.warmup, &study.history.between, study.load ? &study.load->prompts : nullptr}) {
        for (std::size_t index = 0; prompts != nullptr && index < prompts->size(); ++index) {
            Prompt& prompt = (*prompts)[index];
            Prompt bare = prompt.isSentAsItIs() ? promptAsItIs(requestWithoutPrompts(prompt.body), prompt.route)
                                                : Prompt{.text = fmt::format("(prompt {} left out)", index)};
            std::tie(bare.length, bare.turns, bare.company) = std::tie(prompt.length, prompt.turns, prompt.company);
            prompt = std::move(bare);
        }
    }
    for (Call& call : study.workload.calls)
        if (call.body)
            call.body = requestWithoutPrompts(*call.body);
    study.forcedText = study.forcedText.empty() ? "" : LeftOut;
    study.request.extra = requestWithoutPrompts(study.request.extra);
    for (Arm& arm : study.arms)
        arm.request.extra = requestWithoutPrompts(arm.request.extra);
    return study;
}

std::string requestWithoutPrompts(const std::string& body) {
    Json json = parseJsonOrNull(body);
    removePrompts(json, 0);
    // A reply has fields of these names too, and there they are the answer.
    for (const char* key : {"text", "input", "content", "documents", "texts"})
        if (json.contains(key))
            json[key] = LeftOut;
    return json.is_null() ? "" : dumpJson(json);
}

std::string replyWithoutPrompts(const std::string& body, bool failed) {
    const Framing framing = splitFrames(body);
    return rewriteFrames(
        body, framing,
        [](std::string_view other) {
            return std::string(trim(other).empty() ? other : other.starts_with(':') ? ":" : LeftOut);
        },
        [&](Json& json) {
            removePrompts(json, forcedCountOf(json));
            if ((failed && !framing.streamed) || reportsError(json))
                removeWords(json);
        });
}

std::string messageWithoutQuotes(std::string_view message) {
    const std::size_t end = std::min({message.find(": "), message.find(" ("), message.find('\n')});
    return end == std::string_view::npos ? std::string(message) : fmt::format("{} {}", message.substr(0, end), LeftOut);
}

} // namespace neartie
