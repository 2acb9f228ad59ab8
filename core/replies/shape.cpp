#include "replies/shape.h"

#include "base/base64.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <utility>

namespace neartie {
namespace {

std::pair<std::int32_t, std::string> readIdentity(const Json& entry) {
    auto [id, bytes] = readTokenName(textOf(member(entry, "token")));
    if (const Json& listed = arrayAt(entry, "bytes"); !listed.empty()) {
        std::string spelled;
        for (const Json& byte : listed)
            spelled += static_cast<char>(integerOf(byte).value_or('?'));
        bytes = readTokenName(std::move(spelled)).second;
    }
    return {id != NoId ? id
                       : readId(member(entry, entry.contains("token") || entry.contains("id") ? "id" : "token_id")),
            std::move(bytes)};
}

Logprob readLogprobOf(const Json& entry, PayloadBuilder& payload) {
    return entry.contains("logprob") ? readLogprob(member(entry, "logprob"), payload) : Logprob::absent();
}

template <typename Number>
void keepIfGiven(std::optional<Number>& kept, std::optional<Number> given) {
    if (given)
        kept = given;
}

} // namespace

const ReplyShape* shapeOf(const Json& frame) {
    static const std::vector<ReplyShape> shapes{decisionShape(), responsesShape(), messagesShape(), tgiShape(),
                                                tritonShape(),   openAiShape(),    llamaShape(),    ollamaShape(),
                                                sglangShape(),   vectorsShape()};
    const auto found = std::ranges::find_if(shapes, [&](const ReplyShape& shape) { return shape.matches(frame); });
    return found == shapes.end() ? nullptr : &*found;
}

Logprob readLogprob(const Json& value, PayloadBuilder& payload) {
    if (const Json spelled = value.is_string() ? parseJsonOrNull(textOf(value)) : Json(); spelled.is_number())
        return payload.read(spelled.get<double>());
    return value.is_number() ? payload.read(value.get<double>()) : Logprob::null();
}

std::int32_t readId(const Json& value) {
    const std::int64_t id = integerOf(value.is_string() ? parseJsonOrNull(textOf(value)) : value).value_or(NoId);
    return id >= 0 && id <= std::numeric_limits<std::int32_t>::max() ? static_cast<std::int32_t>(id) : NoId;
}

std::pair<std::int32_t, std::string> readTokenName(std::string name) {
    constexpr std::string_view prefix = "token_id:";
    std::int32_t id = NoId;
    const char* end = name.data() + name.size();
    if (name.starts_with(prefix) && std::from_chars(name.data() + prefix.size(), end, id).ptr == end && id >= 0)
        return {id, {}};
    return {NoId, std::move(name)};
}

void readEntry(const Json& entry, PayloadBuilder& payload, std::int32_t id) {
    const auto [ownId, bytes] = readIdentity(entry);
    Logprob logprob = readLogprobOf(entry, payload);
    const Json& top = member(entry, "top_logprobs");
    // llama.cpp, whose entries have ids, always gives a top-k. Elsewhere only the whole answer can tell a placeholder.
    if (logprob == Logprob::exactly(0.0) && top.is_array() && top.empty() && entry.contains("id"))
        logprob = Logprob::placeholder();
    payload.addToken(ownId != NoId ? ownId : id, bytes, logprob);
    for (const Json& alternative : arrayAt(entry, "top_logprobs")) {
        const auto [topId, topBytes] = readIdentity(alternative);
        payload.addTop(topId, topBytes, readLogprobOf(alternative, payload));
    }
}

std::size_t forcedCountOf(const Json& frame) {
    const std::string id = textOf(member(frame, "id"));
    std::size_t count = 0;
    if (const std::size_t at = id.find(ForcedIdPrefix); at != std::string::npos)
        std::from_chars(id.data() + at + ForcedIdPrefix.size(), id.data() + id.size(), count);
    return count;
}

void readExperts(const Json& holder, PayloadBuilder& payload) {
    if (const Json& experts = member(holder, "routed_experts"); !experts.is_null()) {
        payload.addExperts(dumpJson(experts));
        if (std::optional<std::string> file = fromBase64(textOf(experts)); file && file->starts_with("\x93NUMPY"))
            payload.setArrayOfExperts(std::move(*file));
    }
}

void readCounts(const Json& frame, ServerCounts& counts) {
    const Json& timings = member(frame, "timings");
    keepIfGiven(counts.reusedTokens, integerOf(member(timings, "cache_n")));
    keepIfGiven(counts.generatedTokens, integerOf(member(timings, "predicted_n")));
    keepIfGiven(counts.draftedTokens, integerOf(member(timings, "draft_n")));
    keepIfGiven(counts.promptMs, numberOf(member(timings, "prompt_ms")));
    keepIfGiven(counts.decodeMs, numberOf(member(timings, "predicted_ms")));
    const Json& usage = member(frame, "usage");
    keepIfGiven(counts.promptTokens, integerOf(member(usage, "prompt_tokens")));
    keepIfGiven(counts.generatedTokens, integerOf(member(usage, "completion_tokens")));
    keepIfGiven(counts.reusedTokens, integerOf(member(member(usage, "prompt_tokens_details"), "cached_tokens")));
}

} // namespace neartie
