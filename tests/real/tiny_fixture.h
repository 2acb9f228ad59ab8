#pragma once

#include "real/llama_fixture.h"
#include "support/paths.h"
#include "support/program.h"

namespace neartie::test {

/// A real llama-server with the tiny models of tools/tiny_models.py.
class TinyLlama : public testing::Test {
protected:
    void SetUp() override {
        if (std::getenv("NEARTIE_LLAMA_SERVER") == nullptr || std::getenv("NEARTIE_MODEL_PYTHON") == nullptr)
            GTEST_SKIP()
                << "SKIPPED: set NEARTIE_LLAMA_SERVER and NEARTIE_MODEL_PYTHON, or fetch both with ./run llama";
    }

    Path tinyModel(const std::string& family, const std::string& nudged = {}) const {
        Path model = folder / (family + nudged + ".gguf");
        std::vector<std::string> make{std::getenv("NEARTIE_MODEL_PYTHON"), sourceFolder() / "tools/tiny_models.py",
                                      family, model};
        if (!nudged.empty())
            make.push_back("--nudge=" + nudged);
        if (!exists(model)) {
            EXPECT_EQ(Program(folder.path(), make).wait().err, "");
        }
        return model;
    }

    Arm tiny(const std::string& family, const std::string& flags = {}, const std::string& nudged = {}) const {
        Arm arm{.name = family + nudged + flags,
                .command = splitCommand("--host 127.0.0.1 --port {port} -c 2048 -t 1 " + flags)};
        arm.command.insert(arm.command.begin(), {std::getenv("NEARTIE_LLAMA_SERVER"), "-m", tinyModel(family, nudged)});
        return arm;
    }

    static Arm withPlantedFault(Arm arm, const std::string& fault) {
        arm.name += " " + fault;
        arm.env.insert({{"LD_PRELOAD", programFolder() / "planted-fault.so"}, {"PLANTED_FAULT", fault}});
        return arm;
    }

    /// Its prompt is longer than the models' sliding window.
    static Study briefly(const char* probe, std::vector<Arm> arms, int maxTokens = 4) {
        Study study = quickStudy({});
        study.probes = {probe};
        study.rounds = 1;
        study.widths = {3};
        study.prompts = {{.text = " w1 w2 w3 w4 w5 w6 w7"}};
        study.request = {.maxTokens = maxTokens, .chat = false};
        study.arms = std::move(arms);
        return study;
    }

    TemporaryFolder folder;
};

} // namespace neartie::test
