// Reads llama-server's request bodies.
#pragma once

#include "lab/server/options.h"

#include <nlohmann/json.hpp>

#include <stdexcept>

namespace neartie::lab {

using Body = nlohmann::json;

/// A request that is answered with status 400.
struct BadRequest : std::runtime_error {
    explicit BadRequest(const std::string& message, Body fields = {{"type", "invalid_request_error"}})
        : std::runtime_error(message), details(std::move(fields)) {}

    Body details;
};

Body parseBody(const std::string& text);
bool flagIn(const Body& body, const char* key, bool fallback = false);
Tokens readTokens(const Body& ids, const Tokenizer& tokenizer);
std::string applyTemplate(const Body& body);
void rejectFields(const Body& body, const std::vector<std::string>& fields);

std::string adapterName(std::size_t id);
/// The adapter that the request's `model` names, as in vLLM.
std::optional<std::size_t> namedAdapter(const Body& body, std::size_t adapters);

/// One generation for each prompt.
std::vector<Generation> readCompletion(const Body& body, const LabOptions& options, const Tokenizer& tokenizer);
/// The `preamble` goes before the messages.
Generation readChat(const Body& body, const std::string& preamble, const LabOptions& options,
                    const Tokenizer& tokenizer);

} // namespace neartie::lab
