#pragma once

#include "support/measure.h"

namespace neartie::test {

/// The default probes, on the lab with these flags.
inline Study labStudy(const std::string& flags) {
    return {.name = "lab",
            .starts = 4,
            .rounds = 4,
            .widths = {1, 4},
            .prompts = {{.text = "Tell me about the lighthouse keeper"}},
            .request = {.maxTokens = 24},
            .arms = {launching("neartie-lab", "--step-ms 1 " + flags, "lab")}};
}

} // namespace neartie::test
