#pragma once

#include "engines/openai_adapter.h"

#include <map>

namespace neartie {

/// llama-server. It prefers the native route, because streamed chat drops the entries of some tokens.
class LlamaAdapter : public OpenAiAdapter {
public:
    LlamaAdapter(Connection connection, const Json& props);

    Capabilities capabilities() const override;
    Facts facts() const override;
    Witness idle() const override;
    std::vector<int> tokenize(const std::string& text) override;
    std::vector<int> promptTokens(const Request& request) override;

protected:
    std::string compose(const Request& request, Json& body) override;

private:
    /// The text that the model reads. Empty if only the chat route can serve this request.
    std::optional<std::string> render(const Request& request);

    Facts m_facts;
    std::map<std::string, std::optional<std::string>> m_rendered;
};

} // namespace neartie
