#pragma once

#include "base/json.h"
#include "import/http_exchange.h"

namespace neartie {

struct LogEntry {
    HttpExchange exchange;
    std::optional<double> began; ///< In seconds, from any one moment.
    double seconds = 0;
    std::vector<std::string> maskedHeaders; ///< Those whose value the log does not have.
    bool routeIsGuessed = false;
};

/// The entries of a HAR file, or the one of a line of a log: `request` with its `response`, a line of a batch, a bare
/// body, or a row of LiteLLM's logs. Empty if the value is none of these.
std::vector<LogEntry> logEntriesIn(const Json& value);

} // namespace neartie
