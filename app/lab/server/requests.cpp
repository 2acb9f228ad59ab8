#include "lab/server/requests.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace neartie::lab {
namespace {

const Body& fieldOf(const Body& body, const char* key) {
    static const Body absent;
    const auto found = body.find(key);
    return found == body.end() ? absent : *found;
}

template <typename Number>
Number numberIn(const Body& body, const char* key, Number fallback, double lowest, double highest) {
    const Body& value = fieldOf(body, key);
    if (value.is_null())
        return fallback;
    if (!value.is_number() || value.get<double>() < lowest || value.get<double>() > highest)
        throw BadRequest(std::string(key) + " must be a number from " + Body(lowest).dump() + " to " +
                         Body(highest).dump());
    return value.get<Number>();
}

/// The one grammar that the lab knows is a row of token ids.
Tokens readGrammar(const std::string& grammar, const Tokenizer& tokenizer) {
    std::istringstream words(grammar);
    std::string rule;
    std::string sign;
    bool valid = words >> rule >> sign && rule == "root" && sign == "::=";
    Body ids = Body::array();
    for (std::string word; valid && words >> word;) {
        Token id = 0;
        if (word.starts_with("<["))
            std::from_chars(word.data() + 2, word.data() + word.size(), id);
        valid = word == "<[" + std::to_string(id) + "]>";
        ids.push_back(id);
    }
    if (!valid || ids.empty())
        throw BadRequest("Failed to parse grammar: the lab takes only the form root ::= <[12]> <[7]>");
    return readTokens(ids, tokenizer);
}

std::map<std::size_t, float> readAdapters(const Body& body, std::size_t adapters) {
    std::map<std::size_t, float> scales;
    if (const std::optional<std::size_t> named = namedAdapter(body, adapters))
        scales[*named] = 1;
    const Body& list = fieldOf(body, "lora");
    if (!list.is_null() && !list.is_array())
        throw BadRequest("lora must be a list of objects with an id and a scale");
    for (const Body& each : list) {
        const std::size_t id = numberIn(each, "id", adapters, 0, INT32_MAX);
        if (id >= adapters)
            throw BadRequest("lora needs an id that /lora-adapters lists");
        scales[id] = numberIn(each, "scale", 0.0F, -10, 10);
    }
    std::erase_if(scales, [](const auto& adapter) { return adapter.second == 0; });
    return scales;
}

Generation readSettings(const Body& body, const LabOptions& options, const Tokenizer& tokenizer) {
    Generation generation = options.defaults;
    // The model never ends an answer, so "no limit" means the default.
    for (const char* key : {"max_tokens", "max_completion_tokens", "n_predict"})
        if (const int limit = numberIn(body, key, -1, -1, INT32_MAX); limit >= 0)
            generation.maxTokens = std::max(limit, 1);
    generation.topLogprobs = numberIn(body, "n_probs", 0, 0, INT32_MAX);
    generation.reusePrefix = flagIn(body, "cache_prompt", generation.reusePrefix);
    generation.streamed = flagIn(body, "stream");
    generation.conditioning.adapters = readAdapters(body, options.adapters);
    Sampling& sampling = generation.sampling;
    sampling.temperature = numberIn(body, "temperature", sampling.temperature, -1e6, 1e6);
    sampling.topK = numberIn(body, "top_k", sampling.topK, -1, INT32_MAX);
    sampling.minP = numberIn(body, "min_p", sampling.minP, 0, 1);
    sampling.repeatPenalty = numberIn(body, "repeat_penalty", sampling.repeatPenalty, 0.01, 100);
    sampling.frequencyPenalty = numberIn(body, "frequency_penalty", 0.0F, -1e6, 1e6);
    sampling.presencePenalty = numberIn(body, "presence_penalty", 0.0F, -1e6, 1e6);
    sampling.xtcProbability = numberIn(body, "xtc_probability", sampling.xtcProbability, 0, 1);
    const auto seed = numberIn<std::int64_t>(body, "seed", -1, -1, 9e18);
    sampling.seedGiven = seed >= 0;
    sampling.seed = seed < 0 && (sampling.temperature > 0 || sampling.xtcProbability > 0) ? freshSeed() : seed;
    if (const Body& grammar = fieldOf(body, "grammar"); !grammar.is_null() && !grammar.get<std::string>().empty())
        generation.forced = readGrammar(grammar.get<std::string>(), tokenizer);
    return generation;
}

Generation withPrompt(Generation generation, const Body& prompt, const Tokenizer& tokenizer) {
    generation.prompt =
        prompt.is_string() ? tokenizer.encode(prompt.get<std::string>(), true) : readTokens(prompt, tokenizer);
    if (generation.prompt.empty())
        throw BadRequest("prompt must not be empty");
    if (generation.prompt.size() >= ContextTokens)
        throw BadRequest("request (" + std::to_string(generation.prompt.size()) +
                             " tokens) exceeds the available context size (" + std::to_string(ContextTokens) +
                             " tokens)",
                         {{"type", "exceed_context_size_error"},
                          {"n_prompt_tokens", generation.prompt.size()},
                          {"n_ctx", ContextTokens}});
    return generation;
}

bool isImage(const Body& part) {
    return fieldOf(part, "type") == "image_url";
}

std::vector<std::uint64_t> readImages(const Body& messages) {
    std::vector<std::uint64_t> images;
    for (const Body& message : messages)
        for (const Body& part : message.at("content"))
            if (isImage(part))
                images.push_back(hashImage(part.at("image_url").at("url").get<std::string>()));
    return images;
}

std::string messageText(const Body& content) {
    if (!content.is_array())
        return content.get<std::string>();
    std::string text;
    for (const Body& part : content)
        text += isImage(part) ? "<image>" : part.at("text").get<std::string>();
    return text;
}

} // namespace

Body parseBody(const std::string& text) {
    Body body = Body::parse(text);
    if (!body.is_object())
        throw BadRequest("the body must be a JSON object");
    return body;
}

bool flagIn(const Body& body, const char* key, bool fallback) {
    const Body& value = fieldOf(body, key);
    return value.is_null() ? fallback : value.get<bool>();
}

Tokens readTokens(const Body& ids, const Tokenizer& tokenizer) {
    const auto known = [&](const Body& id) {
        return id.is_number_integer() && id.get<double>() >= 0 && id.get<double>() < tokenizer.size();
    };
    if (!ids.is_array() || !std::all_of(ids.begin(), ids.end(), known))
        throw BadRequest("expected a list of token ids below " + std::to_string(tokenizer.size()));
    return ids.get<Tokens>();
}

std::string applyTemplate(const Body& body) {
    const Body& messages = fieldOf(body, "messages");
    if (!messages.is_array() || messages.empty())
        throw BadRequest("'messages' is required");
    std::string prompt;
    for (const Body& message : messages) {
        const auto role = message.at("role").get<std::string>();
        // An answer brings its own first space, so a resumed conversation spells the tokens that the cache holds.
        prompt += role == "assistant" ? "Assistant:" : role == "system" ? "System: " : "User: ";
        prompt += messageText(message.at("content")) + '\n';
    }
    // As in llama-server, a last turn of the assistant's is the beginning of the answer.
    return messages.back().at("role") == "assistant" ? prompt.substr(0, prompt.size() - 1) : prompt + "Assistant:";
}

void rejectFields(const Body& body, const std::vector<std::string>& fields) {
    for (const std::string& field : fields)
        if (body.contains(field))
            throw BadRequest("Unrecognized request argument supplied: " + field);
}

std::string adapterName(std::size_t id) {
    return "adapter-" + std::to_string(id);
}

std::optional<std::size_t> namedAdapter(const Body& body, std::size_t adapters) {
    for (std::size_t id = 0; id < adapters; ++id)
        if (fieldOf(body, "model") == adapterName(id))
            return id;
    return std::nullopt;
}

std::vector<Generation> readCompletion(const Body& body, const LabOptions& options, const Tokenizer& tokenizer) {
    const Generation settings = readSettings(body, options, tokenizer);
    const Body& prompt = body.at("prompt");
    if (!prompt.is_array() || prompt.empty() || prompt.front().is_number())
        return {withPrompt(settings, prompt, tokenizer)};
    std::vector<Generation> generations;
    for (const Body& each : prompt)
        generations.push_back(withPrompt(settings, each, tokenizer));
    return generations;
}

Generation readChat(const Body& body, const std::string& preamble, const LabOptions& options,
                    const Tokenizer& tokenizer) {
    Generation generation =
        withPrompt(readSettings(body, options, tokenizer), preamble + applyTemplate(body), tokenizer);
    generation.conditioning.images = readImages(body.at("messages"));
    if (const Body& salt = fieldOf(body, "cache_salt"); !salt.is_null())
        generation.cacheSalt = salt.get<std::string>();
    if (flagIn(body, "logprobs"))
        generation.topLogprobs = numberIn(body, "top_logprobs", 20, 0, INT32_MAX);
    return generation;
}

} // namespace neartie::lab
