#pragma once

#include <set>
#include <string>

namespace neartie {

/// Values that the user has chosen to leave as they are.
using SparedValues = std::set<std::string, std::less<>>;

/// Masks what is a key by its own look: sk-..., hf_..., Bearer ...
std::string maskKeyShapes(std::string text, const SparedValues& spared);
/// Masks what is a secret by its place: api_key=..., "password": ..., --token ..., Authorization: ..., user:pw@.
/// JSON stays JSON. A prompt may have such lines for the model to read, so this is for logs and errors only.
std::string maskLabelledSecrets(std::string text, const SparedValues& spared);

} // namespace neartie
