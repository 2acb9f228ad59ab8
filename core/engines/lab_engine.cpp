// neartie-lab speaks llama-server's protocol, and has switches of its own.
#include "engines/engine.h"
#include "engines/llama_adapter.h"

#include <nlohmann/json.hpp>

namespace neartie {

Engine labEngine() {
    return {.name = "lab",
            .connect = [](const Connection& connection, bool insist) -> std::unique_ptr<Adapter> {
                const Json props = connection.get("/props");
                const bool recognised = textOf(member(props, "build_info")).starts_with("neartie-lab");
                return recognised || insist ? std::make_unique<LlamaAdapter>(connection, props) : nullptr;
            },
            .remedies = {{probe::Width, {"--batch-invariant"}},
                         {probe::Neighbours, {"--slots 1"}},
                         {probe::Cache, {"--no-cache-prompt"}},
                         {probe::Repeat, {"--fixed-share 0.5"}}},
            .disclaimer =
                "These are results of the lab, Neartie's small teaching server, and say nothing of any other engine.",
            .launchTemplate = {"neartie-lab --port {port}"}};
}

} // namespace neartie
