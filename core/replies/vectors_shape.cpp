// Embeddings and rerank scores, as OpenAI, llama-server, vLLM, Ollama and TEI give them.
#include "replies/shape.h"

#include "base/base64.h"
#include "base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <map>

namespace neartie {
namespace {

/// The vector or the score of one item of a reply's list. Null if it has none.
const Json& numbersOfItem(const Json& item) {
    for (const char* key : {"embedding", "relevance_score", "score", "data"})
        if (item.contains(key) && (item.contains("index") || std::string_view(key) == "embedding"))
            return member(item, key);
    return item.is_array() && !item.empty() && (item.front().is_number() || item.front().is_null()) ? item
                                                                                                    : member(item, "");
}

/// In the reply's order, which for scores is their rank.
std::vector<const Json*> itemsOf(const Json& frame) {
    if (member(frame, "embedding").is_array())
        return {&frame};
    const char* key = frame.contains("embeddings") ? "embeddings" : frame.contains("results") ? "results" : "data";
    std::vector<const Json*> items;
    for (const Json& item : frame.is_array() ? frame : arrayAt(frame, key))
        items.push_back(&item);
    return items;
}

/// Without pooling there is a row for each token, and they are joined into one vector.
void addComponents(const Json& numbers, std::vector<Logprob>& components, Reading& reading) {
    if (numbers.is_array()) {
        for (const Json& each : numbers)
            addComponents(each, components, reading);
    } else if (!numbers.is_string()) {
        components.push_back(readLogprob(numbers, reading.payload));
    } else if (const auto bytes = fromBase64(textOf(numbers)); bytes && bytes->size() % sizeof(float) == 0) {
        for (std::size_t at = 0; at < bytes->size(); at += sizeof(float)) {
            float value = 0;
            std::memcpy(&value, bytes->data() + at, sizeof value);
            components.push_back(reading.payload.read(value));
        }
    } else {
        reading.error = "a vector is neither a list of numbers nor float32 in base64";
    }
}

/// `firstInput` is the place, in the prompt's own list, of the input that was sent first. Those that came before it
/// there were sent last.
void readVectors(const Json& frame, std::size_t firstInput, Reading& reading) {
    const std::vector<const Json*> items = itemsOf(frame);
    std::map<std::size_t, std::vector<Logprob>> vectors;
    std::vector<std::string> ranking;
    std::vector<double> scores;
    reading.payload.hold(AnswerKind::Vectors);
    for (const Json* item : items) {
        const std::size_t input = integerOf(member(*item, "index")).value_or(vectors.size()) + firstInput;
        const auto [place, isNew] =
            vectors.try_emplace(firstInput > 0 && items.size() > 1 ? input % items.size() : input);
        addComponents(numbersOfItem(*item), place->second, reading);
        ranking.push_back(std::to_string(input));
        if (place->second.size() == 1)
            scores.push_back(place->second.front().value());
        if (!isNew)
            reading.error = "the reply has two vectors with one index";
    }
    for (const auto& [input, components] : vectors) {
        reading.payload.addLabel(std::to_string(input));
        reading.payload.addToken(NoId, {}, components.empty() ? Logprob::null() : components.front());
        for (std::int32_t index = 0; const Logprob component : components)
            reading.payload.addTop(index++, {}, component);
    }
    const std::size_t length = vectors.empty() ? 0 : vectors.begin()->second.size();
    reading.payload.appendText(
        length == 1 ? counted(vectors.size(), "score")
                    : fmt::format("{} of {}", counted(vectors.size(), "vector"), counted(length, "component")));
    reading.counts.promptTokens = integerOf(frame.contains("usage") ? member(member(frame, "usage"), "prompt_tokens")
                                                                    : member(frame, "prompt_eval_count"));
    // Where scores tie, only the reply's order says which document comes first. It is kept as the answer's ending. Sent
    // in another order, tied documents may rightly come back in another.
    if (firstInput == 0 && scores.size() == items.size() && std::ranges::is_sorted(scores, std::greater()) &&
        std::ranges::adjacent_find(scores) != scores.end())
        reading.payload.setEnding(join(ranking, ","));
    reading.ended = true;
}

bool isVectors(const Json& frame) {
    const std::vector<const Json*> items = itemsOf(frame);
    if (items.empty() || numbersOfItem(*items.front()).is_null())
        return false;
    // The rows of an evaluation have an index and a score too, beside outputs that would go uncompared.
    Json rest = items.front()->contains("score") ? *items.front() : Json::object();
    for (const char* key : {"index", "score", "relevance_score", "object", "document", "text", "meta_info"})
        rest.erase(key);
    return rest.empty();
}

} // namespace

ReplyShape vectorsShape() {
    return {"vectors", isVectors, readVectors};
}

} // namespace neartie
