#pragma once

#include "invariant/operators/workshop.h"

namespace neartie::preload::invariant {

/// The types of the ggml that the server has loaded, by their numbers. Throws Refusal.
class TypeTable {
public:
    explicit TypeTable(const Ggml& ggml) : m_ggml(ggml) {}

    /// Adds the tensor's type to `types`, unless it is there.
    void learn(const Tensor& tensor, std::vector<TypeInfo>& types);

private:
    const Ggml& m_ggml;
    std::vector<bool> m_learnt;
};

} // namespace neartie::preload::invariant
