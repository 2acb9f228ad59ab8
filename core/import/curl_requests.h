#pragma once

#include "import/http_exchange.h"

namespace neartie {

/// What one curl command would send.
struct CurlRequest : HttpExchange {
    std::vector<std::string> flagsLeftOut;  ///< Those that change how curl connects.
    std::vector<std::string> programsAfter; ///< Those up to the next request that could send one, or change it.
    std::size_t line = 0;                   ///< Where it stands in the paste. The requests of a loop share one.
};

/// Whether a line of the paste starts a curl command.
bool hasCurlCommand(std::string_view paste);

/// Reads every curl command of a paste. Variables come from the paste's own assignments, or else from the
/// environment. `&`, `wait`, `sleep` and `for` give their order and overlap. Throws Error.
std::vector<CurlRequest> curlRequestsIn(std::string_view paste, const Path& folder);

} // namespace neartie
