#pragma once

#include "base/files.h"

#include <string>
#include <vector>

namespace neartie::test {

/// A program of this build, running in a folder.
class Program {
public:
    Program(const Path& folder, const std::vector<std::string>& command,
            const std::vector<std::string>& environment = {});
    ~Program();
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    struct Result {
        int status = 0; ///< Or minus the signal that ended it.
        std::string out;
        std::string err;
        double peakMiB = 0; ///< Its own, or this process's when it was started, whichever is larger.
    };

    void signal(int number) const;
    Result wait();

private:
    TemporaryFolder m_output;
    int m_pid = -1;
};

/// Runs `neartie` with these words, split as a shell would.
Program::Result neartie(const Path& folder, const std::string& words, const std::vector<std::string>& environment = {});

} // namespace neartie::test
