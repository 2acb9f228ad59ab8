#include "ggml_api.h"

#include "next_definition.h"

#include <cstring>

#include <dlfcn.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace neartie::preload {

std::uint64_t hashOf(std::string_view bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Ggml::Ggml() : m_library(libraryAt(nextDefinition("ggml_op_name"))) {}

void* Ggml::find(const std::string& name) const {
    return dlsym(m_library, name.c_str());
}

void Ggml::checkLayout(Graph& graph) const {
    constexpr std::size_t ObjectHeader = 32;
    const Tensor* node = require<Tensor*(Graph*, int)>("ggml_graph_node")(&graph, 0);
    // The size comes first, because the other checks read the tensor's memory.
    const bool known = require<std::size_t()>("ggml_tensor_overhead")() == sizeof(Tensor) + ObjectHeader &&
                       require<const char*(const Tensor*)>("ggml_get_name")(node) == node->name.data() &&
                       require<void*(const Tensor*)>("ggml_get_data")(node) == node->data &&
                       require<std::int64_t(const Tensor*)>("ggml_nelements")(node) == elementsOf(*node) &&
                       require<int(Graph*)>("ggml_graph_n_nodes")(&graph) == graph.nodeCount &&
                       require<Tensor**(Graph*)>("ggml_graph_nodes")(&graph) == graph.nodes &&
                       (graph.leafCount == 0 || graph.leaves == graph.nodes + graph.size);
    if (!known)
        throw Refusal("ggml " + version() + " lays out its tensors or graphs in a way that Neartie does not know");
}

std::string Ggml::version() const {
    void* function = find("ggml_version");
    // Ollama's build has the function, but it gives null.
    const char* number = function != nullptr ? reinterpret_cast<const char* (*)()>(function)() : nullptr;
    return number != nullptr ? number : "of an unknown version";
}

bool Ggml::isWeights(const Tensor& tensor) const {
    constexpr int UsedForWeights = 1;
    void* buffer = ownerOf(tensor).buffer;
    return buffer != nullptr && m_usage(buffer) == UsedForWeights;
}

std::string Ggml::privateLayoutOf(const Tensor& tensor) const {
    void* buffer = ownerOf(tensor).buffer;
    if (buffer == nullptr || m_isHost(buffer))
        return {};
    const std::string name = m_bufferName(buffer);
    return name.starts_with("CPU") || name.starts_with("AMX") ? name : std::string();
}

// The CPU's own special buffers cannot be asked for their contents: ggml would call a null pointer.
bool Ggml::inMainMemory(const Tensor& tensor) const {
    void* buffer = ownerOf(tensor).buffer;
    return buffer == nullptr || m_isHost(buffer) || !privateLayoutOf(tensor).empty();
}

std::string_view Ggml::read(const Tensor& tensor, std::size_t offset, std::size_t size, std::string& room) const {
    if (tensor.data == nullptr || offset + size > spanOf(tensor))
        throw Refusal("the tensor " + std::string(nameOf(tensor)) + " does not hold what the tracer expected");
    if (inMainMemory(tensor))
        return {static_cast<const char*>(tensor.data) + offset, size};
    // Some of its tensors are partial sums, one on each device. ggml aborts on reading one, and does not say which.
    if (std::string_view(m_bufferName(ownerOf(tensor).buffer)).starts_with("Meta("))
        throw Refusal("`-sm tensor` splits each tensor among the devices, where it cannot be read. Measure with "
                      "`-sm layer`: if the difference then goes away, the split is its cause");
    room.resize(size);
    require<void(const Tensor*, void*, std::size_t, std::size_t)>("ggml_backend_tensor_get")(&tensor, room.data(),
                                                                                             offset, size);
    return room;
}

void Ggml::write(Tensor& tensor, std::size_t offset, std::string_view bytes) const {
    if (inMainMemory(tensor))
        std::memcpy(static_cast<char*>(tensor.data) + offset, bytes.data(), bytes.size());
    else
        require<void(Tensor*, const void*, std::size_t, std::size_t)>("ggml_backend_tensor_set")(&tensor, bytes.data(),
                                                                                                 offset, bytes.size());
}

bool Ggml::toFloats(const Tensor& tensor, const char* row, float* floats) const {
    const std::string type(typeOf(tensor));
    if (tensor.nb[0] != elementSize(tensor))
        return false;
    if (type == "f32") {
        std::memcpy(floats, row, tensor.ne[0] * sizeof(float));
        return true;
    }
    void* convert = find(type == "f16"    ? "ggml_fp16_to_fp32_row"
                         : type == "bf16" ? "ggml_bf16_to_fp32_row"
                                          : "dequantize_row_" + type);
    if (convert != nullptr)
        reinterpret_cast<void (*)(const void*, float*, std::int64_t)>(convert)(row, floats, tensor.ne[0]);
    return convert != nullptr;
}

} // namespace neartie::preload
