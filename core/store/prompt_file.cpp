#include "store/prompt_file.h"

#include "base/error.h"
#include "base/json_values.h"
#include "base/text.h"
#include "model/prompt_json.h"
#include "store/prompt_csv.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// A prompt may start with a bracket too, so in a file of another name it takes a key or a first item to be JSON.
bool looksLikeJson(std::string_view text) {
    if (text.starts_with('['))
        return trim(text.substr(1)).starts_with('"') || looksLikeJson(trim(text.substr(1, 200)));
    return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

std::vector<Prompt> notEmpty(std::vector<Prompt> prompts, const Path& file) {
    if (prompts.empty())
        throw Error(fmt::format("{} has no prompts. Write one a line.", file.string()));
    return prompts;
}

} // namespace

std::vector<Prompt> loadPrompts(const Path& file) {
    const std::string text = readLines(file);
    const std::string extension = lowercase(file.extension().string());
    std::vector<Prompt> prompts;
    if (extension == ".csv" || extension == ".tsv") {
        prompts = promptsFromCsv(text, file);
    } else if (contains(extension, "json") || looksLikeJson(trim(text))) {
        forEachJsonValue(text, file, [&](const Json& value) {
            if (prompts.emplace_back(promptFromJson(value)) == Prompt())
                throw Error("This prompt is empty. Fill it in, or remove it.");
        });
    } else {
        for (const std::string_view line : split(text, '\n'))
            if (!trim(line).empty())
                prompts.push_back({.text = std::string(trim(line))});
    }
    return notEmpty(std::move(prompts), file);
}

std::vector<Prompt> loadDecisions(const Path& file) {
    std::vector<Prompt> prompts;
    forEachJsonValue(readLines(file), file, [&](const Json& body) { prompts.push_back(decisionPrompt(body)); });
    return notEmpty(std::move(prompts), file);
}

} // namespace neartie
