// Triton Inference Server, by the /generate route of one model. It gives only text.
#include "base/text.h"
#include "engines/adapter.h"
#include "engines/engine.h"

namespace neartie {
namespace {

class TritonAdapter : public Adapter {
public:
    using Adapter::Adapter;

    Facts facts() const override { return {{"Model", connection().root.substr(connection().root.rfind('/') + 1)}}; }

protected:
    /// A field that is no input of the model reaches its backend as a parameter.
    std::string compose(const Request& request, Json& body) override {
        body = {{"text_input", request.prompt.text},
                {"max_tokens", request.settings.maxTokens},
                {"temperature", request.settings.temperature}};
        return "/generate";
    }
};

} // namespace

Engine tritonEngine() {
    return {.name = "triton", .connect = [](const Connection& connection, bool insist) -> std::unique_ptr<Adapter> {
                return insist || contains(connection.root, "/v2/models/") ? std::make_unique<TritonAdapter>(connection)
                                                                          : nullptr;
            }};
}

} // namespace neartie
