#pragma once

#include "engines/openai_adapter.h"

#include <map>

namespace neartie {

/// llama-server. It prefers the native route, because streamed chat drops the entries of some tokens.
class LlamaAdapter : public OpenAiAdapter {
public:
    /// Where a rendered prompt goes: /completion, or /v1/completions for a proxy that lacks the former.
    enum class Route { Native, OpenAi };

    LlamaAdapter(Connection connection, const Json& props, Route route = Route::Native);

    void forgetPrompts() override { m_rendered.clear(); }
    Facts facts() const override;
    Witness idle() const override;
    std::optional<Prompt> requestForVectors(const std::string& text) const override;
    std::vector<int> tokenize(const std::string& text) override;
    std::vector<int> promptTokens(const Request& request) override;

protected:
    Capabilities offered() const override { return m_can; }
    std::string compose(const Request& request, Json& body) override;
    /// A warm read leaves the field out, because `true` would override the server's --no-cache-prompt.
    void askForColdRead(Json& body) const override { body["cache_prompt"] = false; }

private:
    /// The text that the model reads. Empty if only the chat route can serve this request.
    std::optional<std::string> render(const Request& request);

    Route m_route;
    Capabilities m_can{.coldRead = true};
    Facts m_facts;
    std::string m_otherLoras; ///< The JSON of a `lora` field that differs from the server's default.
    std::map<std::string, std::optional<std::string>> m_rendered;
};

/// What a server's /slots says, in llama-server's form.
Witness idleBySlots(const Connection& connection);

} // namespace neartie
