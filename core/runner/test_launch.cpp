#include "runner/test_launch.h"

#include "base/json.h"
#include "http/client.h"
#include "masking/masker.h"
#include "model/variations.h"
#include "runner/arm_server.h"

#include <nlohmann/json.hpp>

namespace neartie {

LaunchReport testLaunch(Study study, int arm, const std::stop_token& stop) {
    study.arms = {study.arms.at(arm)};
    study = withEnginesOfItsKind(expandSweep(std::move(study)));
    const Masker masker(study);
    ArmServer server(study, study.arms.front(), masker, {[](const std::string&) {}}, stop);
    try {
        Facts facts;
        const Clock::time_point began = Clock::now();
        server.open(facts);
        LaunchReport report{server.engine().name, secondsSince(began)};
        const Endpoint& endpoint = server.endpoint();
        const Json listing = parseJsonOrNull(fetch(endpoint, {.route = endpoint.apiPath + "/models"}, stop).body);
        for (const Json& model : arrayAt(listing, "data"))
            report.models.push_back(textOf(member(model, "id")));
        return report;
    } catch (const Error& failure) {
        throw Error(masker.mask(failure.what()));
    }
}

} // namespace neartie
