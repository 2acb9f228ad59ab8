#pragma once

// The little that the preloaded libraries assume about ggml. They are built without ggml's headers, so that one library
// serves every build of every server, and they check these layouts against ggml's own accessors before they rely on
// them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace neartie::preload {

/// The library cannot do its work in this server. The message completes a sentence such as "Cannot trace, because ...".
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// ggml_tensor.
struct Tensor {
    int type;
    void* buffer;
    std::array<std::int64_t, 4> ne; ///< Elements along each dimension.
    std::array<std::size_t, 4> nb;  ///< Bytes from one to the next.
    int op;
    std::array<std::int32_t, 16> params;
    std::int32_t flags;
    std::array<Tensor*, 10> src;
    Tensor* viewOf;
    std::size_t viewOffset;
    void* data;
    std::array<char, 64> name;
    void* extra;
    std::array<char, 8> padding;
};

/// The beginning of ggml_cgraph, with room for whatever follows it.
struct Graph {
    int size, nodeCount, leafCount;
    Tensor **nodes, **gradients, **accumulators, **leaves;
    std::array<void*, 32> rest;
};

using EvalCallback = bool (*)(Tensor* node, bool asking, void* context);

/// The functions of the ggml that the server has loaded.
class Ggml {
public:
    /// Throws Refusal if the server has loaded none, or one that lacks a function that is needed.
    Ggml();

    /// Throws Refusal unless this graph and its first node are laid out as above.
    void checkLayout(Graph& graph) const;

    std::string version() const;
    std::string_view opOf(const Tensor& tensor) const { return m_opName(tensor.op); }
    /// The same, but "SILU" in place of "UNARY".
    std::string_view describeOp(const Tensor& tensor) const { return m_opDescription(&tensor); }
    std::string_view typeOf(const Tensor& tensor) const { return m_typeName(tensor.type); }
    std::size_t elementSize(const Tensor& tensor) const { return m_typeSize(tensor.type); }
    /// The bytes of so many elements of its type, which may be quantised in blocks.
    std::size_t sizeOf(const Tensor& tensor, std::int64_t elements) const { return m_rowSize(tensor.type, elements); }
    /// From its first byte to its last, with any gaps.
    std::size_t spanOf(const Tensor& tensor) const { return m_bytes(&tensor); }
    bool isWeights(const Tensor& tensor) const;
    /// The name of a buffer that keeps its tensors in an order of its own, such as CPU_REPACK. Otherwise empty.
    std::string privateLayoutOf(const Tensor& tensor) const;

    /// These bytes of the tensor: in place if the CPU can reach them, and otherwise copied into `room`.
    std::string_view read(const Tensor& tensor, std::size_t offset, std::size_t size, std::string& room) const;
    std::string_view read(const Tensor& tensor, std::string& room) const {
        return read(tensor, 0, spanOf(tensor), room);
    }
    void write(Tensor& tensor, std::size_t offset, std::string_view bytes) const;
    /// Converts the first dimension of a tensor, which begins at `row`. False if ggml exports no way to.
    bool toFloats(const Tensor& tensor, const char* row, float* floats) const;

    /// Calls a function of ggml's by its name. The arguments must have exactly the types that it takes.
    template <typename Result, typename... Arguments>
    Result call(const char* name, Arguments... arguments) const {
        return require<Result(Arguments...)>(name)(arguments...);
    }

    template <typename Function>
    Function* require(const char* name) const {
        if (void* found = find(name))
            return reinterpret_cast<Function*>(found);
        throw Refusal(std::string("this build of ggml does not export ") + name);
    }

private:
    void* find(const std::string& name) const;
    bool inMainMemory(const Tensor& tensor) const;

    void* m_library;
    const char* (*m_opName)(int) = require<const char*(int)>("ggml_op_name");
    const char* (*m_opDescription)(const Tensor*) = require<const char*(const Tensor*)>("ggml_op_desc");
    const char* (*m_typeName)(int) = require<const char*(int)>("ggml_type_name");
    std::size_t (*m_typeSize)(int) = require<std::size_t(int)>("ggml_type_size");
    std::size_t (*m_rowSize)(int, std::int64_t) = require<std::size_t(int, std::int64_t)>("ggml_row_size");
    std::size_t (*m_bytes)(const Tensor*) = require<std::size_t(const Tensor*)>("ggml_nbytes");
    int (*m_usage)(void*) = require<int(void*)>("ggml_backend_buffer_get_usage");
    bool (*m_isHost)(void*) = require<bool(void*)>("ggml_backend_buffer_is_host");
    const char* (*m_bufferName)(void*) = require<const char*(void*)>("ggml_backend_buffer_name");
};

/// The argument of ggml_init.
struct ContextOptions {
    std::size_t size = 0;
    void* memory = nullptr;
    bool withoutData = true;
};

inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

inline std::int64_t elementsOf(const Tensor& tensor) {
    return tensor.ne[0] * tensor.ne[1] * tensor.ne[2] * tensor.ne[3];
}

inline std::string_view nameOf(const Tensor& tensor) {
    return tensor.name.data();
}

/// The tensor that owns the memory.
inline const Tensor& ownerOf(const Tensor& tensor) {
    return tensor.viewOf != nullptr ? *tensor.viewOf : tensor;
}

std::uint64_t hashOf(std::string_view bytes, std::uint64_t seed = 0);

/// Always so many digits.
template <typename Unsigned>
std::string hexOf(Unsigned value) {
    std::string digits(2 * sizeof value, '0');
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, value >>= 4U)
        *digit = "0123456789abcdef"[value & 15U];
    return digits;
}

} // namespace neartie::preload
