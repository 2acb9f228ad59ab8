#include "store/prompt_file.h"

#include "base/error.h"
#include "base/json_values.h"
#include "base/text.h"
#include "model/prompt_json.h"
#include "store/prompt_csv.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>

namespace neartie {
namespace {

/// A prompt may start with a bracket too, so in a file of another name it takes a key or a first item to be JSON.
bool looksLikeJson(std::string_view text) {
    if (text.starts_with('['))
        return trim(text.substr(1)).starts_with('"') || looksLikeJson(trim(text.substr(1, 200)));
    return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

/// Finds the keys of a prompt set that are not used: those without which every prompt is the same.
class UnusedKeys {
public:
    void look(const Json& row, const Prompt& prompt) {
        for (auto field = row.begin(); row.is_object() && field != row.end(); ++field) {
            // These only tell the rows apart, or say that they are a batch's.
            if (field->is_null() || *field == Json("") ||
                contains(" id custom_id method url ", " " + lowercase(field.key()) + " "))
                continue;
            bool& used = m_used[field.key()];
            used = used || isNeeded(row, field.key(), prompt);
        }
    }

    std::string note(const Path& file) const {
        std::vector<std::string> names;
        for (const auto& [key, used] : m_used)
            if (!used)
                names.push_back("`" + shortened(key, 40) + "`");
        return names.empty()
                   ? ""
                   : fmt::format("The prompts of {} were read without {}.", file.filename().string(), listed(names));
    }

private:
    static bool isNeeded(Json row, const std::string& key, const Prompt& prompt) try {
        row.erase(key);
        const Prompt without = promptFromJson(row);
        return without != prompt || without.expected != prompt.expected;
    } catch (const Error&) {
        return true;
    }

    std::map<std::string, bool> m_used;
};

std::vector<Prompt> notEmpty(std::vector<Prompt> prompts, const Path& file) {
    if (prompts.empty())
        throw Error(fmt::format("{} has no prompts. Write one a line.", file.string()));
    return prompts;
}

} // namespace

PromptSet loadPrompts(const Path& file) {
    const std::string text = readLines(file);
    const std::string extension = lowercase(file.extension().string());
    std::vector<Prompt> prompts;
    UnusedKeys unused;
    const auto add = [&](const Json& row) {
        if (prompts.emplace_back(promptFromJson(row)) == Prompt())
            throw Error("This prompt is empty. Fill it in, or remove it.");
        unused.look(row, prompts.back());
    };
    if (extension == ".csv" || extension == ".tsv") {
        forEachCsvRow(text, file, add);
    } else if (contains(extension, "json") || looksLikeJson(trim(text))) {
        forEachJsonValue(text, file, add);
    } else {
        for (const std::string_view line : split(text, '\n'))
            if (!trim(line).empty())
                prompts.push_back({.text = std::string(trim(line))});
    }
    return {notEmpty(std::move(prompts), file), unused.note(file)};
}

std::vector<Prompt> loadDecisions(const Path& file) {
    std::vector<Prompt> prompts;
    forEachJsonValue(readLines(file), file, [&](const Json& body) { prompts.push_back(decisionPrompt(body)); });
    return notEmpty(std::move(prompts), file);
}

} // namespace neartie
