#include "support/llama_client.h"

#include <httplib.h>

#include <array>
#include <atomic>
#include <future>
#include <random>

namespace neartie::test {

LlamaClient::LlamaClient(Arm arm)
    : m_study{.arms = {std::move(arm)}}, m_masker(m_study),
      m_server(m_study, m_study.arms.front(), m_masker, {.log = [](const std::string&) {}}, {}) {
    Facts unused;
    m_server.open(unused);
}

Json LlamaClient::post(const std::string& route, const Json& body) const {
    httplib::Client client(m_server.endpoint().root);
    client.set_read_timeout(std::chrono::minutes(10));
    const httplib::Result reply = client.Post(route, body.dump(), "application/json");
    if (!reply || reply->status != 200)
        throw Error(route + " failed: " + (reply ? reply->body : to_string(reply.error())));
    return parseJson(reply->body);
}

Json LlamaClient::complete(const Json& prompt, int tokens, const Json& fields) const {
    Json body{{"prompt", prompt}, {"n_predict", tokens}, {"temperature", 0}, {"ignore_eos", true}};
    body.update(fields);
    return post("/completion", body);
}

void LlamaClient::amongNeighbours(int times, int longest, const std::function<void()>& ask,
                                  const std::string& route) const {
    std::atomic<int> left = times;
    std::array<std::future<void>, 5> clients;
    for (unsigned client = 0; client < clients.size(); ++client) {
        clients.at(client) = std::async(std::launch::async, [&, client] {
            std::mt19937 random(client);
            const auto upTo = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
            while (client < 2 ? left-- > 0 : left > 0) {
                if (client < 2)
                    ask();
                else if (route.empty())
                    complete(tokenIds(upTo(longest), random()), upTo(24));
                else
                    post(route, {{"input", tokenIds(upTo(longest), random())}});
            }
        });
    }
    for (const auto& client : std::span(clients).first(2))
        client.wait();
    // If `ask` has thrown, the neighbours must end all the same.
    left = 0;
    for (auto& client : clients)
        client.get();
}

Json tokenIds(int count, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<int> ids(count);
    std::ranges::generate(ids, [&] { return std::uniform_int_distribution(300, 1200)(random); });
    return ids;
}

} // namespace neartie::test
