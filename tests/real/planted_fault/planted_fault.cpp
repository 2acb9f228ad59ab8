// Preloaded into a llama-server, this spoils the product with each layer's ffn_down weights on the CPU.
//
// PLANTED_FAULT=wrong halves its result from five rows on. PLANTED_FAULT=fused changes a low bit of it, but as a fused
// kernel would: only if the next operator comes in the same call, and fusion is on.

#include "preload/ggml_api.h"
#include "preload/next_definition.h"

#include <cstdlib>
#include <span>

namespace neartie::preload {

extern "C" int ggml_graph_compute(Graph* graph, void* plan) {
    constexpr std::int64_t WidthOfFeedForward = 128;
    static const auto real = reinterpret_cast<int (*)(Graph*, void*)>(nextDefinition("ggml_graph_compute"));
    static const Ggml ggml;
    const char* given = std::getenv("PLANTED_FAULT");
    const std::string_view fault = given != nullptr ? given : "";
    for (int place = 0; place < graph->nodeCount; ++place) {
        auto one = ggml.call<Graph>("ggml_graph_view", graph, place, place + 1);
        if (const int status = real(&one, plan); status != 0)
            return status;
        const Tensor& node = *graph->nodes[place];
        if (ggml.opOf(node) != "MUL_MAT" || node.src[0]->ne[0] != WidthOfFeedForward)
            continue;
        const bool isFused = place + 1 < graph->nodeCount && std::getenv("GGML_CPU_DISABLE_FUSION") == nullptr;
        const float factor = fault == "wrong" && node.ne[1] >= 5 ? 0.5F : fault == "fused" && isFused ? 1.00001F : 1;
        for (float& value : std::span(static_cast<float*>(node.data), elementsOf(node)))
            value *= factor;
    }
    return 0;
}

} // namespace neartie::preload
