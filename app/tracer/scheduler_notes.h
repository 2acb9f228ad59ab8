#pragma once

#include "preload/ggml_api.h"

#include <unordered_map>
#include <vector>

namespace neartie::preload::tracer {

/// What one of ggml's schedulers was given. It cannot be asked for this later.
struct SchedulerNotes {
    std::vector<void*> backends;
    bool offloadsOperators = false; ///< A device takes over operators whose weights are in main memory.
    std::size_t microBatch = 0;     ///< The most rows that a step can have.

    // Of its last graph. A scheduler reorders the nodes, and puts a copy in the place of each input that lies on
    // another device. The copy has only the name of its source, and two tensors can have one name.
    const Graph* graph = nullptr;
    std::vector<Tensor*> nodesAsBuilt;
    std::unordered_map<const Tensor*, const Tensor*> sourceOfCopy;

    const Tensor* original(const Tensor* tensor) const {
        const auto copied = sourceOfCopy.find(tensor);
        return copied != sourceOfCopy.end() ? copied->second : tensor;
    }
};

} // namespace neartie::preload::tracer
