#include "study/prompt_file.h"

#include "base/error.h"
#include "base/text.h"
#include "study/prompt_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie {

std::vector<Prompt> loadPrompts(const Path& file) {
    const std::string text = readTextFile(file);
    const bool json = trim(text).starts_with('{');
    std::vector<Prompt> prompts;
    std::size_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
        ++number;
        try {
            if (!trim(line).empty())
                prompts.push_back(json ? promptFromJson(parseJson(line)) : Prompt{.text = std::string(trim(line))});
        } catch (const Error& failure) {
            throw Error(fmt::format("{}, line {}: {}", file.string(), number, failure.what()));
        }
    }
    if (prompts.empty())
        throw Error(fmt::format("{} has no prompts. Write one a line.", file.string()));
    return prompts;
}

} // namespace neartie
