// Two sets of logprobs for the same tokens: a sampler's, and those that a trainer or a prefill gave them.
#pragma once

#include "import/reply_file.h"

namespace neartie {

/// The rollout and the trainer of a dump of NeMo RL, verl, TRL or slime, with an item for each sequence. A masked token
/// has no logprob. Empty if the text is no such dump. Throws Error if its arrays contradict each other.
std::vector<ReplyFile> readTrainerDump(std::string_view text, const Path& file);

/// If the second reply scores the tokens of the first as part of its prompt, this cuts it down to those tokens and
/// gives true. Throws Error if it scores other tokens.
bool alignRescoring(const ReplyFile& rollout, ReplyFile& rescoring);

} // namespace neartie
