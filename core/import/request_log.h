#pragma once

#include "import/workload_study.h"

#include <set>

namespace neartie {

/// The requests of a HAR file, or of a log with a request a line, in the order in which they began. Those that only
/// read, such as GET /health, are not among them.
struct RequestLog {
    std::vector<HttpExchange> exchanges;
    bool isCut = false;                  ///< A capture whose last entry was being written when its program was killed.
    std::set<std::string> maskedHeaders; ///< Their values are not in the file.
    std::set<std::string> guessedRoutes;
};

/// It has no exchanges if the text is no such log. An Error gives the file and the line.
RequestLog readRequestLog(std::string_view text, const Path& file);

/// The study of a log that has exchanges. Throws Error if none of them can be sent.
PastedStudy studyOfLog(const RequestLog& log);

/// The study of whatever holds requests: curl commands, a HAR file, a log, or a prompt set. The arm has no URL if the
/// file names none. Throws Error.
PastedStudy studyOfRequestsFile(const Path& file);

} // namespace neartie
