#pragma once

#include "engines/adapter.h"

#include <map>

namespace neartie {

/// Any server with OpenAI's routes, and the base of engines that extend them.
class OpenAiAdapter : public Adapter {
public:
    /// Where a server departs from OpenAI's API, in a way that it would not report as an error.
    struct Dialect {
        std::string defaultModel; ///< A name for the model that it was launched with.
        bool streamsLogprobs = true;
        bool givesTopLogprobs = true;
        bool batchesSeededRequests = true;
        bool countsLogprobs = false;      ///< In a chat too, `logprobs` is the number of alternatives.
        bool penalisesRepetition = false; ///< Unless `repetition_penalty` says otherwise.
    };

    explicit OpenAiAdapter(Connection connection);
    OpenAiAdapter(Connection connection, Dialect dialect);
    std::optional<Prompt> requestForVectors(const std::string& text) const override;
    Facts facts() const override;
    void forgetPrompts() override { m_tokenized.clear(); }

protected:
    Capabilities offered() const override { return {.otherLora = !m_otherModel.empty()}; }
    /// The arm's model, or for a request that asks for another adapter, that adapter's name.
    const std::string& modelFor(const Request& request) const {
        return request.otherLora && !m_otherModel.empty() ? m_otherModel : m_model;
    }
    std::string compose(const Request& request, Json& body) override;

    const std::string& model() const { return m_model; }
    /// The base model of a LoRA adapter that the server lists. Empty for any other name.
    std::string baseOf(const std::string& name) const { return m_bases.contains(name) ? m_bases.at(name) : ""; }
    /// The prompt's ids from the /tokenize of vLLM and SGLang, which takes a text or messages.
    std::vector<int> tokenizePrompt(const Request& request);

private:
    Dialect m_dialect;
    std::map<std::string, std::vector<int>> m_tokenized;
    std::string m_model;
    std::string m_otherModel; ///< Another adapter of the same base model, or that base itself.
    std::map<std::string, std::string> m_bases;
};

/// Who the first entry of a list of models is `owned_by`, in lower case. Several engines give their own name.
std::string ownerIn(const Json& models);
/// False if a server's OpenAPI schema is known and lacks the field. Such a server would ignore it without a word.
bool mayAccept(const std::string& schema, std::string_view field);

} // namespace neartie
