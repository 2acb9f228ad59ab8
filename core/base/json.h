#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace neartie {

/// Ordered, because the order of a request's keys and options can matter to a server.
using Json = nlohmann::ordered_json;

/// Also takes Python's bare NaN and Infinity, and keeps the sign of -0. Throws Error, also past the limits on shape.
Json parseJson(std::string_view text);
/// Null where parseJson would throw.
Json parseJsonOrNull(std::string_view text);
/// Bytes that are not UTF-8 are replaced.
std::string dumpJson(const Json& value, int indent = -1);

// Servers leave out fields and change their types, so these never throw.
const Json& member(const Json& object, std::string_view key);
const Json& element(const Json& array, std::size_t index);
/// The member if it is an array, else an empty one.
const Json& arrayAt(const Json& object, std::string_view key);
std::string textOf(const Json& value);
/// The value as a row's id, so that 7, 7.0 and "7" are one. pandas writes whole numbers as floats.
std::string idOf(const Json& value);
std::optional<std::int64_t> integerOf(const Json& value);
std::optional<double> numberOf(const Json& value);

} // namespace neartie
