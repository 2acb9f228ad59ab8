#include "analysis/near_ties.h"

#include <algorithm>

namespace neartie {

std::vector<CloseCall> closestCalls(const Payload& payload, std::size_t most) {
    std::vector<std::pair<double, std::size_t>> margins;
    for (std::size_t position = 0; position < payload.size(); ++position)
        if (const auto margin = payload.margin(position); margin && payload.top(position).size() >= 2)
            margins.emplace_back(*margin, position);
    std::ranges::sort(margins);
    margins.resize(std::min(most, margins.size()));
    std::vector<CloseCall> calls;
    for (const auto& [margin, position] : margins) {
        // A decision server lists its options in the question's order.
        std::vector<Entry> top(payload.top(position).begin(), payload.top(position).end());
        std::erase_if(top, [](const Entry& entry) { return !entry.logprob.measured(); });
        std::ranges::stable_sort(top, std::greater(), [](const Entry& entry) { return entry.logprob.value(); });
        if (top.size() >= 2)
            calls.push_back({position, margin, std::string(payload.bytes(top[0])), std::string(payload.bytes(top[1]))});
    }
    return calls;
}

} // namespace neartie
