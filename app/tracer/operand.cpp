#include "operand.h"

#include <cstring>
#include <fstream>
#include <memory>
#include <mutex>

namespace neartie::preload::tracer {
namespace {

struct ModelFiles {
    std::mutex mutex;
    std::vector<std::string> paths;

    /// It is never destroyed, because the server's threads may compute while it exits.
    static ModelFiles& instance() {
        static auto* const only = new ModelFiles;
        return *only;
    }
};

/// Where the file keeps these weights, if it has them.
std::optional<std::size_t> offsetInFile(const Ggml& ggml, const std::string& path, const Tensor& weights) {
    struct Options {
        bool withoutData = true;
        void* context = nullptr;
    };
    const std::unique_ptr<void, void (*)(void*)> file(ggml.call<void*>("gguf_init_from_file", path.c_str(), Options()),
                                                      ggml.require<void(void*)>("gguf_free"));
    const std::int64_t id = file ? ggml.call<std::int64_t>("gguf_find_tensor", file.get(), weights.name.data()) : -1;
    if (id < 0 || ggml.call<int>("gguf_get_tensor_type", file.get(), id) != weights.type ||
        ggml.call<std::size_t>("gguf_get_tensor_size", file.get(), id) != ggml.spanOf(weights))
        return std::nullopt;
    return ggml.call<std::size_t>("gguf_get_data_offset", file.get()) +
           ggml.call<std::size_t>("gguf_get_tensor_offset", file.get(), id);
}

Operand weightsFromFile(const Ggml& ggml, const Tensor& weights) {
    ModelFiles& files = ModelFiles::instance();
    std::unique_lock lock(files.mutex);
    const std::vector<std::string> paths = files.paths;
    lock.unlock();
    // A draft model has weights of the same names, but it is loaded later.
    for (const std::string& path : paths) {
        const std::optional<std::size_t> start = offsetInFile(ggml, path, ownerOf(weights));
        if (!start)
            continue;
        const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
        const auto read = [file, first = *start + weights.viewOffset](std::size_t offset, std::size_t size) {
            std::string bytes(size, '\0');
            if (!file->seekg(static_cast<std::streamoff>(first + offset)).read(bytes.data(), std::ssize(bytes)))
                throw Refusal("the model's file can no longer be read");
            return bytes;
        };
        return {weights, read, &weights};
    }
    throw Refusal("its weights are rearranged in a " + ggml.privateLayoutOf(weights) +
                  " buffer, and the model's file was not found. Try the server with --no-repack");
}

} // namespace

std::vector<float> floatsIn(std::string_view bytes) {
    std::vector<float> floats(bytes.size() / sizeof(float));
    std::memcpy(floats.data(), bytes.data(), floats.size() * sizeof(float));
    return floats;
}

std::string typesOfInputs(const Ggml& ggml, const Tensor& node) {
    std::string types;
    for (const Tensor* source : node.src)
        if (source != nullptr)
            types.append(types.empty() ? "" : ", ").append(ggml.typeOf(*source));
    return types;
}

Operand operandOf(const Tensor& tensor, std::string bytes) {
    return {tensor, [kept = std::make_shared<const std::string>(std::move(bytes))](
                        std::size_t offset, std::size_t size) { return kept->substr(offset, size); }};
}

void noteModelFile(const char* path) {
    ModelFiles& files = ModelFiles::instance();
    const std::scoped_lock lock(files.mutex);
    if (std::ranges::count(files.paths, path) == 0)
        files.paths.emplace_back(path);
}

Operator operatorOf(const Ggml& ggml, const Tensor& node, const std::function<const Tensor*(const Tensor*)>& original) {
    Operator taken{node};
    for (std::size_t slot = 0; slot < node.src.size(); ++slot) {
        if (node.src[slot] == nullptr)
            continue;
        const Tensor& source = *original(node.src[slot]);
        const auto readInPlace = [&ggml, &source](std::size_t offset, std::size_t size) {
            std::string room;
            return std::string(ggml.read(source, offset, size, room));
        };
        if (std::string room; !ggml.isWeights(source))
            taken.inputs[slot] = operandOf(*node.src[slot], std::string(ggml.read(*node.src[slot], room)));
        else if (ggml.privateLayoutOf(source).empty())
            taken.inputs[slot] = {source, readInPlace, &source};
        else
            taken.inputs[slot] = weightsFromFile(ggml, source);
    }
    return taken;
}

} // namespace neartie::preload::tracer
