#pragma once

// An ordinary client of llama-server, which shares none of Neartie's code for sending rounds or comparing answers.

#include "base/json.h"
#include "masking/masker.h"
#include "runner/arm_server.h"

#include <nlohmann/json.hpp>

#include <set>

namespace neartie::test {

class LlamaClient {
public:
    /// Launches the arm's server, which lives as long as this does. Throws StartError.
    explicit LlamaClient(Arm arm);

    /// Safe from any thread. Throws Error unless the status is 200.
    Json post(const std::string& route, const Json& body) const;
    /// A greedy answer of just this length. `fields` go over those of the request.
    Json complete(const Json& prompt, int tokens, const Json& fields = Json::object()) const;

    /// Calls `ask` so many times, on two threads. Three more keep sending other prompts of up to `longest` tokens, so
    /// that steps change in size and the cache fragments.
    void amongNeighbours(int times, int longest, const std::function<void()>& ask, const std::string& route = {}) const;

private:
    Study m_study;
    Masker m_masker;
    ArmServer m_server;
};

/// Token ids that every model of the tests has. The same seed gives the same ones.
Json tokenIds(int count, unsigned seed);

} // namespace neartie::test
