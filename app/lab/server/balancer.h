#pragma once

#include "base/random.h"

#include <memory>
#include <vector>

namespace neartie::lab {

enum class Balance { RoundRobin, Random, LeastBusy };

/// Spreads requests over replicas. One thread at a time may call it.
class Balancer {
public:
    /// A replica's number. The replica is busy with the request for as long as this is held, on any thread.
    using Lease = std::shared_ptr<const std::size_t>;

    Balancer(std::size_t replicas, Balance balance, std::uint64_t seed);

    Lease assign();

private:
    Balance m_balance;
    std::vector<Lease> m_replicas;
    std::size_t m_assigned = 0;
    Random m_random;
};

} // namespace neartie::lab
