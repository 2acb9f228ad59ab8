#pragma once

#include "evidence/answer.h"

#include <vector>

namespace neartie::test {

/// One position: its top-k as ids and logprobs. The first is the one chosen.
using Top = std::vector<std::pair<int, double>>;

/// Token N is spelled " tN".
PayloadPtr payloadOf(const std::vector<Top>& positions, const std::string& ending = "length");
PayloadPtr textOnly(const std::string& text);
/// A reply in tests/fixtures/replies.
Answer recordedReply(const std::string& name);

} // namespace neartie::test
