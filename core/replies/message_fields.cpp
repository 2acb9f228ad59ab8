#include "replies/message_fields.h"

#include "base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

/// So that no text of the model's can pass for a heading.
std::string withoutHeadings(const std::string& text) {
    std::string escaped = text;
    for (const char* name : {"reasoning", "content", "refusal", "attachments", "call"})
        escaped = replaceAll(escaped, fmt::format("⟦ {} ", name), fmt::format("⟦⟦ {} ", name));
    return escaped;
}

std::string argumentsOf(const MessageFields::Call& call, bool whole) {
    const Json object = call.parsed ? parseJsonOrNull(call.arguments.empty() ? "{}" : call.arguments) : Json();
    // Unlike Json, this type sorts its keys.
    return !object.is_null() && (whole || !call.arguments.empty()) ? nlohmann::json(object).dump()
           : call.parsed && !whole                                 ? ""
                                                                   : call.arguments;
}

} // namespace

void MessageFields::addToCall(std::int64_t index, const std::string& name, const Json& arguments) {
    Call& call = calls[std::clamp<std::int64_t>(index, INT32_MIN, INT32_MAX)];
    call.name += name;
    call.arguments += arguments.is_structured() ? dumpJson(arguments) : textOf(arguments);
    call.parsed = call.parsed || arguments.is_structured();
}

std::size_t MessageFields::size() const {
    return reasoning.size() + refusal.size() + calls.size() +
           (calls.empty() ? 0 : calls.rbegin()->second.arguments.size());
}

std::string MessageFields::textWith(const std::string& content, bool whole) const {
    std::string text = reasoning.empty() ? "" : "⟦ reasoning ⟧" + withoutHeadings(reasoning);
    text += (text.empty() || content.empty() ? "" : "⟦ content ⟧") + withoutHeadings(content);
    if (!refusal.empty())
        text += "⟦ refusal ⟧" + withoutHeadings(refusal);
    if (!attachments.empty())
        text += "⟦ attachments ⟧" + withoutHeadings(attachments);
    for (const auto& [index, call] : calls) {
        text +=
            fmt::format("⟦ call {} ⟧{}", replaceAll(call.name, "⟧", "⟧⟧"), withoutHeadings(argumentsOf(call, whole)));
        // The pieces of several calls may take turns, so this one may have had more to come.
        if (!whole)
            break;
    }
    return text;
}

} // namespace neartie
