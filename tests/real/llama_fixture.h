#pragma once

#include "model/command_line.h"
#include "support/measure.h"

#include <gmock/gmock.h>

namespace neartie::test {

/// Positions and counts change with the CPU, so these tests assert only the kind of result.
class RealLlama : public testing::Test {
protected:
    void SetUp() override {
        if (std::getenv("NEARTIE_LLAMA_SERVER") == nullptr || std::getenv("NEARTIE_MODEL") == nullptr)
            GTEST_SKIP() << "SKIPPED: set NEARTIE_LLAMA_SERVER and NEARTIE_MODEL, or fetch both with ./run llama";
    }

    static Arm llama(const std::string& flags) {
        Arm arm{.name = flags.empty() ? "default" : flags,
                .command = splitCommand("--host 127.0.0.1 --port {port} -c 4096 -t 1 " + flags)};
        arm.command.insert(arm.command.begin(),
                           {std::getenv("NEARTIE_LLAMA_SERVER"), "-m", std::getenv("NEARTIE_MODEL")});
        return arm;
    }

    static Study feynman(std::vector<Arm> arms) {
        Study study = quickStudy({});
        study.prompts = {{.text = "Tell me about Richard Feynman"}};
        study.request = {.maxTokens = 40};
        study.arms = std::move(arms);
        return study;
    }
};

/// For the tests that take minutes.
using LongRealLlama = RealLlama;

} // namespace neartie::test
