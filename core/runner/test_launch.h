#pragma once

#include "model/study.h"

#include <stop_token>

namespace neartie {

struct LaunchReport {
    std::string engine;
    double readySeconds = 0;
    std::vector<std::string> models; ///< Those that the server lists.
};

/// Launches the arm's server, or attaches to it, recognises it and ends what it launched. It sends no generating
/// request, so a server that runs already is left as it was. Throws Error, with secrets masked, or Cancelled.
LaunchReport testLaunch(Study study, int arm, const std::stop_token& stop);

} // namespace neartie
