#pragma once

#include <string_view>

namespace neartie {

/// Whether the value of a flag, a variable, a header or a field may be stored.
enum class Sensitivity {
    Harmless,
    Unknown, ///< Nothing says that it is harmless, so it is masked.
    Secret,  ///< Its name says so.
};

Sensitivity sensitivityOf(std::string_view name, std::string_view value);

/// True of --hf-token and API_KEY_PROD, and not of --max-tokens, eos_token or --api-key-file.
bool namesSecret(std::string_view name);
/// Whether this is a flag, a variable or a field of an engine or of a program that launches one.
bool isKnownName(std::string_view name);
/// Whether its value is text for the model, such as a chat template.
bool namesModelText(std::string_view name);
/// Whether a variable that a server only inherits belongs in the facts.
bool steersEngines(std::string_view variable);

/// A number, or several with separators between them: 0.5, 8k, "0,1", 127.0.0.1:{port}.
bool isNumeric(std::string_view value);
/// A value that says there is no secret, or only where it is: true, None, $TOKEN, {swept}.
bool holdsNoSecret(std::string_view value);
/// Whether it has a long run of letters and digits, as generated keys do.
bool looksGenerated(std::string_view value);

} // namespace neartie
