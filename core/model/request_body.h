// What a request that is sent as it is asks for, whichever API its body is written for.
#pragma once

#include "base/json.h"
#include "model/study.h"

namespace neartie {

/// A cache salt that no request has had, and whether a salt is one of those.
std::string freshSalt();
bool isSaltOfNeartie(std::string_view salt);

/// The most tokens that it allows an answer.
std::optional<int> limitOfAnswer(const Json& body);
/// The fields of a request to Ollama that stand outside `options`, where Ollama ignores them.
std::vector<std::string> fieldsThatOllamaIgnores(const Prompt& prompt);
/// Its body without those.
Json fieldsInEffect(const Prompt& prompt);
/// How many choices it asks for each prompt, with `n`.
int choicesPerPrompt(const Json& body);
bool hasListOfPrompts(const Json& body);
/// Whether its reply will hold several answers: to a list of prompts, or with `n` above 1.
bool asksForSeveralAnswers(const Json& body);

/// The texts, or lists of token ids, that a request for vectors wants embedded or ranked. Empty if it has none.
Json inputsOf(const Json& body);
/// Whether its route takes a list of them.
bool takesSeveralInputs(const Prompt& prompt);
/// The same request, for these inputs.
Prompt withInputs(const Prompt& prompt, const Json& inputs);

/// Whether a body that goes to a route which Neartie does not know asks a model all the same.
bool looksLikeGeneration(const Json& body);

} // namespace neartie
