#include "lab/server/gateway.h"

#include <iomanip>
#include <sstream>

namespace neartie::lab {
namespace {

constexpr std::size_t GatewayBytes = std::size_t{256} << 20U;

std::string hexOf(std::uint64_t number) {
    std::ostringstream text;
    text << std::hex << std::setfill('0') << std::setw(16) << number;
    return text.str();
}

bool asksForNoCache(const Body& body) {
    return body.contains("cache") && flagIn(body.at("cache"), "no-cache");
}

} // namespace

std::string uniqueId() {
    return hexOf(freshSeed() << 32U | freshSeed());
}

std::optional<std::string> Gateway::lookUp(const std::string& key, const Body& body, httplib::Response& response) {
    if (m_kind == GatewayCache::LiteLlm && asksForNoCache(body))
        return std::nullopt;
    const std::scoped_lock lock(m_mutex);
    const auto stored = m_replies.find(key);
    const bool hit = stored != m_replies.end();
    if (m_kind == GatewayCache::Header)
        response.set_header("X-Cache", hit ? "HIT" : "MISS");
    if (m_kind == GatewayCache::LiteLlm && hit)
        response.set_header("x-litellm-cache-key", hexOf(std::hash<std::string>()(key)));
    return hit ? std::optional(stored->second) : std::nullopt;
}

void Gateway::store(const std::string& key, const std::string& reply) {
    const std::scoped_lock lock(m_mutex);
    const auto [entry, added] = m_replies.try_emplace(key, reply);
    if (!added)
        return;
    m_oldestFirst.push_back(entry);
    for (m_heldBytes += key.size() + reply.size(); m_heldBytes > GatewayBytes; m_oldestFirst.pop_front()) {
        const Replies::iterator oldest = m_oldestFirst.front();
        m_heldBytes -= oldest->first.size() + oldest->second.size();
        m_replies.erase(oldest);
    }
}

} // namespace neartie::lab
