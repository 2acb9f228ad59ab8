#include "lab/server/balancer.h"

#include <algorithm>

namespace neartie::lab {

Balancer::Balancer(std::size_t replicas, Balance balance, std::uint64_t seed)
    : m_balance(balance), m_random(seed, "balance") {
    for (std::size_t replica = 0; replica < replicas; ++replica)
        m_replicas.push_back(std::make_shared<const std::size_t>(replica));
}

Balancer::Lease Balancer::assign() {
    if (m_balance == Balance::LeastBusy)
        return *std::ranges::min_element(m_replicas, {}, [](const Lease& lease) { return lease.use_count(); });
    if (m_balance == Balance::Random)
        return m_replicas[m_random.below(m_replicas.size())];
    return m_replicas[m_assigned++ % m_replicas.size()];
}

} // namespace neartie::lab
