#pragma once

#include "model/study.h"

namespace neartie {

// What `export --no-prompts` does, before anything is masked.

inline constexpr const char* LeftOut = "(left out)";

Study withoutPrompts(Study study);
std::string requestWithoutPrompts(const std::string& body);
/// An error may quote a prompt, so its words go too.
std::string replyWithoutPrompts(const std::string& body, bool failed);
/// The same for one of Neartie's own sentences, which may quote the server's after a colon or in brackets.
std::string messageWithoutQuotes(std::string_view message);

} // namespace neartie
