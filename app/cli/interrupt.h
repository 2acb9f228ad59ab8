#pragma once

#include <stop_token>

namespace neartie::cli {

/// From now on Ctrl+C, SIGTERM and SIGHUP stop this token. A second Ctrl+C exits at once, and the guardian ends the
/// server. Call it before any thread is started.
std::stop_token stopOnInterrupt();

} // namespace neartie::cli
