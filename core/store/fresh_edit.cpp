#include "store/fresh_edit.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace neartie {
namespace {

bool namesFreshFile(const std::string& name, const std::string& freshFile) {
    return name == freshFile || name == Path(freshFile).filename().string();
}

bool holdsOnlyLists(const Json& table) {
    return table.is_object() && std::all_of(table.begin(), table.end(), [](const Json& value) {
               return value.is_array() || holdsOnlyLists(value);
           });
}

void checkEdit(const std::string& name, const Json& edit) {
    const auto known = edit.count("set") + edit.count("append");
    if (!edit.is_object() || known == 0 || known != edit.size())
        throw Error(
            fmt::format("The edit of {} takes `set` and `append`, and nothing else. Write it as \"{}\" = {{ set "
                        "= {{ parallel = 1 }} }}, with the file's name in quotes.",
                        name, name));
    if (edit.contains("set") && !edit.at("set").is_object())
        throw Error("`set` is a table, such as { parallel = 1 }.");
    if (edit.contains("append") && !holdsOnlyLists(edit.at("append")))
        throw Error(R"(`append` is a table of lists, such as { args = ["--adapt-swaps", "0"] }.)");
}

/// A list that is not there is more likely a typing error than a wish, and a switch that silently did nothing would
/// pass as one that changes nothing.
void appendLists(Json& target, const Json& lists, const std::string& within) {
    for (const auto& item : lists.items()) {
        const std::string& key = item.key();
        if (member(target, key).type() != item.value().type())
            throw Error(fmt::format("it has no {} `{}{}` to append to. Correct the name, or create it with `set`.",
                                    item.value().is_array() ? "list" : "table", within, key));
        if (item.value().is_object())
            appendLists(target[key], item.value(), within + key + ".");
        else
            target[key].insert(target[key].end(), item.value().begin(), item.value().end());
    }
}

void applyEdit(Json& content, const Json& edit) {
    if (!content.is_object())
        throw Error("only a JSON object can be edited. Give the arm a changed copy of the file instead.");
    if (edit.contains("set"))
        content.update(edit.at("set"), true);
    if (edit.contains("append"))
        appendLists(content, edit.at("append"), "");
}

} // namespace

std::map<std::string, std::string> editsFromJson(const Json& table, const std::vector<std::string>& fresh) {
    if (!table.is_object())
        throw Error(R"(Write a table, such as { "config.json" = { set = { parallel = 1 } } }.)");
    std::map<std::string, std::string> edits;
    for (const auto& item : table.items()) {
        if (std::ranges::none_of(fresh, [&](const std::string& file) { return namesFreshFile(item.key(), file); }))
            throw Error(fmt::format("Only a fresh copy is edited, and `{}` is not in `fresh`. Add it there, and write "
                                    "its name in quotes here.",
                                    item.key()));
        checkEdit(item.key(), item.value());
        edits[item.key()] = dumpJson(item.value());
    }
    return edits;
}

std::optional<std::string> editedContent(const Arm& arm, const std::string& freshFile, const Path& folder) {
    std::optional<Json> content;
    for (const auto& [name, edit] : arm.edits) {
        if (!namesFreshFile(name, freshFile))
            continue;
        try {
            if (!content)
                content.emplace(parseJson(readTextFile(folder / freshFile, 64 * MiB)));
            applyEdit(*content, parseJson(edit));
        } catch (const Error& failure) {
            throw Error(fmt::format("Cannot edit {} as JSON: {}", freshFile, failure.what()));
        }
    }
    return content ? std::optional(dumpJson(*content, 2) + "\n") : std::nullopt;
}

} // namespace neartie
