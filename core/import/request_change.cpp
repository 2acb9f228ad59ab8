#include "import/request_change.h"

#include "base/text.h"
#include "masking/harmless.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

std::string spellingOf(const Json& value) {
    return value.is_null() ? "(nothing)" : value.is_string() ? textOf(value) : dumpJson(value);
}

/// The change, with the bytes around the first one that differs.
RequestChange changeAt(RequestChange::Kind kind, const std::string& path, const Json& before, const Json& after) {
    constexpr std::size_t Lead = 24;
    const std::string one = spellingOf(before);
    const std::string other = spellingOf(after);
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
    const std::size_t from = shared > Lead ? characterStart(one, shared - Lead) : 0;
    const auto around = [&](const std::string& text) {
        return (from > 0 ? "…" : "") + shortened(text.substr(from), 2 * Lead + 8);
    };
    return {kind, path, around(one), around(other)};
}

std::vector<std::string> keysOfBoth(const Json& before, const Json& after, std::vector<std::string> keys = {}) {
    std::set<std::string> seen(keys.begin(), keys.end());
    for (const Json* each : {&before, &after})
        for (const auto& item : each->items())
            if (seen.insert(item.key()).second)
                keys.push_back(item.key());
    return keys;
}

bool isReordered(const Json& before, const Json& after) {
    const auto itemsOf = [](const Json& list) {
        std::multiset<std::string> items;
        for (const Json& item : list)
            items.insert(dumpJson(item));
        return items;
    };
    return before.size() == after.size() && itemsOf(before) == itemsOf(after);
}

class ChangeFinder {
public:
    std::optional<RequestChange> ofCallId;

    /// `inTurns` is true within the conversation, where a template reads keys by name, whatever their order. The
    /// arguments of a tool are printed as they are.
    std::optional<RequestChange> find(const Json& before, const Json& after, const std::string& path, bool inTurns) {
        using enum RequestChange::Kind;
        if (before == after)
            return std::nullopt;
        if (before.is_array() && after.is_array()) {
            if (isReordered(before, after))
                return changeAt(Order, path, before, after);
            for (std::size_t index = 0; index < std::max(before.size(), after.size()); ++index)
                if (auto change = find(element(before, index), element(after, index),
                                       fmt::format("{}[{}]", path, index), inTurns))
                    return change;
            return std::nullopt;
        }
        if (!before.is_object() || !after.is_object())
            return changeAt(Value, path, before, after);
        for (const std::string& key : keysOfBoth(before, after)) {
            auto change = find(member(before, key), member(after, key), fmt::format("{}.{}", path, key),
                               inTurns && !isAmong(key, " input arguments args "));
            if (change && !(inTurns && isAmong(key, " id tool_call_id call_id tool_use_id ")))
                return change;
            if (change && !ofCallId)
                ofCallId = {CallId, change->path, change->before, change->after};
        }
        return inTurns || before.size() != after.size() ? std::nullopt
                                                        : std::optional(changeAt(Order, path, before, after));
    }
};

} // namespace

std::optional<RequestChange> firstChangeBetween(const Json& before, const Json& after) {
    ChangeFinder finder;
    for (const std::string& key :
         keysOfBoth(before, after, {"model", "tools", "system", "instructions", "messages", "input", "prompt"})) {
        if (namesSomeone(key) || namesSecret(key) || key.starts_with("litellm_") ||
            isAmong(key, " metadata store request_id "))
            continue;
        if (auto change =
                finder.find(member(before, key), member(after, key), key, key == "messages" || key == "input"))
            return change;
    }
    return finder.ofCallId;
}

} // namespace neartie
