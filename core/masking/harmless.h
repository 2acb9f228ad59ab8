#pragma once

#include <string_view>

namespace neartie {

/// Whether the value of a flag, a variable, a header or a field may be stored.
enum class Sensitivity {
    Harmless,
    Private, ///< A host, a user or a folder. The recording keeps it, and a bundle does not.
    Unknown, ///< Nothing says that it is harmless, so it is masked.
    Secret,  ///< Its name says so.
};

Sensitivity sensitivityOf(std::string_view name, std::string_view value);

/// True of --hf-token and API_KEY_PROD, and not of --max-tokens, eos_token or --api-key-file.
bool namesSecret(std::string_view name);
/// Whether this is a flag, a variable or a field of an engine or of a program that launches one.
bool isKnownName(std::string_view name);
/// Whether its value says who is asking: user, safety_identifier, --tenant-id.
bool namesSomeone(std::string_view name);
/// Whether its value is the address of a machine: --host, MASTER_ADDR.
bool namesHost(std::string_view name);
/// Whether its value is text for the model, such as a chat template or a request's messages.
bool namesModelText(std::string_view name);
/// Whether a variable that a server only inherits belongs in the facts.
bool steersEngines(std::string_view variable);

/// A header or a URL parameter that every client sends. In these places even a small number may be somebody's id.
bool isCommonHeader(std::string_view name);
/// A part of an API's route: v1, chat, completions.
bool isRouteWord(std::string_view word);
/// A folder whose name says nothing about its owner: build, bin, models.
bool isCommonFolder(std::string_view name);
/// This machine's loopback address, or the host of a public provider.
bool isPublicHost(std::string_view host);
/// A host whose paths are public too, such as one that serves models or source code.
bool hasPublicPaths(std::string_view host);
/// A word that switches usually take: auto, q8_0, cuda:0.
bool isKnownWord(std::string_view value);
bool hasKnownExtension(std::string_view file);

/// A number, or several with separators between them: 0.5, 8k, "0,1", 127.0.0.1:{port}.
bool isNumeric(std::string_view value);
/// A value that says there is no secret, or only where it is: true, None, $TOKEN, {swept}.
bool holdsNoSecret(std::string_view value);
/// Whether it has a long run of letters and digits, as generated keys do.
bool looksGenerated(std::string_view value);

} // namespace neartie
