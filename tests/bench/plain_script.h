#pragma once

#include "support/paths.h"
#include "support/program.h"

#include <stdexcept>

namespace neartie::bench {

/// Runs the Python script, and gives the seconds that its work took, without its start-up.
inline double secondsOfScript(const Path& folder, std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"/usr/bin/env", "python3", (test::sourceFolder() / "tests/bench/plain_script.py").string()});
    const test::Program::Result result = test::Program(folder, words).wait();
    if (result.status != 0)
        throw std::runtime_error(result.err);
    return std::stod(result.out);
}

} // namespace neartie::bench
