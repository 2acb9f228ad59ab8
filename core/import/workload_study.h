#pragma once

#include "import/http_exchange.h"

namespace neartie {

struct PastedStudy {
    /// As it is read, it sends no call, and names each among what its workload leaves out.
    Study study;
    std::string note; ///< Sentences on what else the user should know of how it was read.
    /// The workload for a server that Neartie starts, or if the user has given leave to send the calls.
    Workload withCalls;

    /// The note, and all that the study leaves out.
    std::string caveat() const;
};

/// A short study of the server that the first request for a model goes to. Its first prompt is Neartie's own form of
/// that request, and the others are the requests as they are. `leftOut` has sentences on what did not even become
/// an HttpExchange. Throws Error if nothing can be sent.
PastedStudy studyOfExchanges(const std::vector<HttpExchange>& exchanges, std::vector<std::string> leftOut = {});

} // namespace neartie
