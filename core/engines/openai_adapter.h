#pragma once

#include "engines/adapter.h"

namespace neartie {

/// Any server with OpenAI's routes, and the base of engines that extend them.
class OpenAiAdapter : public Adapter {
public:
    explicit OpenAiAdapter(Connection connection);
    Facts facts() const override;

protected:
    std::string compose(const Request& request, Json& body) override;

    const std::string& model() const { return m_model; }

private:
    std::string m_model;
    std::size_t m_modelsListed = 0;
};

} // namespace neartie
