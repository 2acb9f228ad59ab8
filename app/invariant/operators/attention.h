#pragma once

#include "cell_order.h"

namespace neartie::preload::invariant {

/// ggml's FLASH_ATTN_EXT. It sums in float32, in the order of positions, with splits of a fixed length.
class Attention {
public:
    explicit Attention(const Workshop& workshop) : m_workshop(workshop) {}

    CellOrder& order() { return m_order; }
    void compute(const Tensor& node, const Worker& worker);

private:
    const Workshop& m_workshop;
    CellOrder m_order;
    const std::vector<RowGroup>* m_groups = nullptr;
    PartCounter m_parts;
};

} // namespace neartie::preload::invariant
