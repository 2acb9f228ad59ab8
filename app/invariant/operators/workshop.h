#pragma once

// What the invariant operators are given to work with.

#include "invariant/kernels/kernels.h"
#include "preload/ggml_api.h"

#include <atomic>
#include <optional>
#include <vector>

namespace neartie::preload::invariant {

/// Those that this CPU can run, the widest first.
std::vector<const Kernels*> kernelsOfThisCpu();

/// One of ggml's types. If there is no kernel for it, its own functions make the general path.
struct TypeInfo {
    std::optional<Format> format;
    void (*toFloats)(const void* row, float* floats, std::int64_t length) = nullptr;
    /// Converts a row to the type that `dot` takes as its second.
    void (*toSecond)(const float* floats, void* row, std::int64_t length) = nullptr;
    std::size_t secondBlockLength = 1, secondBlockSize = 0;
    void (*dot)(int length, float* result, std::size_t, const void* first, std::size_t, const void* second, std::size_t,
                int rows) = nullptr;
};

struct Workshop {
    const Kernels& kernels;
    std::vector<TypeInfo> types; ///< By ggml's numbers.

    const TypeInfo& typeOf(const Tensor& tensor) const { return types[tensor.type]; }
};

/// One of the threads that run an operator together. Each of them makes the same calls.
struct Worker {
    std::size_t index = 0, count = 1;
    void (*barrier)(void* pool) = nullptr;
    void* pool = nullptr;

    bool leads() const { return index == 0; }
    void waitForAll() const { barrier(pool); }
};

/// Hands out the parts of an operator's work. Which thread takes which part changes no result.
class PartCounter {
public:
    /// The leader calls this before the workers wait for each other.
    void reset(const Worker& leader) { m_next.store(leader.count, std::memory_order_relaxed); }
    /// A worker's first part is its own index.
    std::size_t next() { return m_next.fetch_add(1, std::memory_order_relaxed); }

private:
    alignas(64) std::atomic<std::size_t> m_next = 0;
};

/// Memory that begins at a cache line, and only grows.
class Scratch {
public:
    char* withRoomFor(std::size_t bytes) {
        m_lines.resize(std::max(m_lines.size(), bytes / sizeof(Line) + 1));
        return data();
    }
    char* data() { return reinterpret_cast<char*>(m_lines.data()); }

private:
    struct alignas(64) Line {
        std::array<char, 64> bytes;
    };
    std::vector<Line> m_lines;
};

/// True for an operator's result, and false for weights, caches and inputs.
inline bool isComputed(const Tensor& tensor) {
    return ownerOf(tensor).op != 0;
}

inline std::size_t partsOf(std::size_t count, std::size_t partSize) {
    return (count + partSize - 1) / partSize;
}

inline char* rowOf(const Tensor& tensor, std::size_t i1, std::size_t i2 = 0, std::size_t i3 = 0) {
    return static_cast<char*>(tensor.data) + i1 * tensor.nb[1] + i2 * tensor.nb[2] + i3 * tensor.nb[3];
}

inline float* floatRowOf(const Tensor& tensor, std::size_t i1, std::size_t i2 = 0, std::size_t i3 = 0) {
    return reinterpret_cast<float*>(rowOf(tensor, i1, i2, i3));
}

} // namespace neartie::preload::invariant
