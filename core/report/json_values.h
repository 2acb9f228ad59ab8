#pragma once

#include "analysis/spending.h"
#include "base/json.h"

#include <nlohmann/json.hpp>

#include <optional>

namespace neartie {

// What was not measured is null.

template <typename T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

inline Json shareToJson(const Share& share) {
    return share.of == 0 ? Json() : Json{{"count", share.count}, {"of", share.of}};
}

inline Json spendingToJson(const Spending& spent, std::optional<std::int64_t> tokensToCause = {}) {
    return {{"requests", spent.requests},
            {"generated_tokens", spent.generatedTokens},
            {"seconds", spent.seconds},
            {"tokens_to_cause", orNull(tokensToCause)}};
}

} // namespace neartie
