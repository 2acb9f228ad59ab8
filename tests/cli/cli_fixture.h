#pragma once

#include "base/json.h"
#include "support/measure.h"
#include "support/program.h"

#include <gmock/gmock.h>

namespace neartie::test {

/// Runs `neartie` in a folder of its own.
class Cli : public testing::Test {
protected:
    Program::Result run(const std::string& words, const std::vector<std::string>& environment = {}) const {
        return neartie(m_folder.path(), words, environment);
    }

    void write(const Path& name, std::string_view text) const { writeFile(m_folder / name, text, Overwrite::Yes); }

    static FakeOptions forkingUnderLoad() {
        return {.behave = [](const FakeRequest& request, FakeReply& reply) {
            if (request.concurrent > 1) {
                reply.drift(-1e-3);
                reply.forkAt(5);
            }
        }};
    }

    TemporaryFolder m_folder;
};

} // namespace neartie::test
