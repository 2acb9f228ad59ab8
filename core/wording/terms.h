#pragma once

#include "probes/probe.h"

namespace neartie {

/// Factors as the subject of a sentence: "batch width and the prefix cache".
Probe::Words factorsInWords(const std::vector<std::string>& factors, AnswerKind kind);

/// What a request that a probe made from a prompt was: "scored on a fixed text".
std::string describeVariant(const std::string& variant);

/// A clause: "logprobs, but not the text, changed".
std::string_view describe(AnswerChange change, const KindTraits& terms);

/// "3 of 1,024", or with a noun "3 of 1,024 answers".
std::string describe(const Share& share, std::string_view noun = {});

/// The parts that are not empty, with spaces between them.
std::string joinSentences(std::vector<std::string> parts);

/// Adds an item that is not empty, unless the list has it.
void addOnce(std::vector<std::string>& list, const std::string& item);

} // namespace neartie
