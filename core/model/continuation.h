#pragma once

// Prompts whose answer has been begun for the model, so that it goes on from there.

#include "model/study.h"

namespace neartie {

/// The prompt, with these words added to the beginning of its answer. In a chat they are a last turn of the
/// assistant's.
Prompt withAnswerBegun(Prompt prompt, const std::string& words, bool isChat);
/// Empty unless it is a chat that ends with a turn of the assistant's.
std::string beginningOfAnswer(const Prompt& prompt);
Prompt withoutBegunAnswer(Prompt prompt);

/// The prompt with another text, which in a conversation is the user's last turn. No answer is begun in it.
Prompt withQuestion(Prompt prompt, const std::string& text);

} // namespace neartie
