#include "conditions.h"

#include "preload/next_definition.h"

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace neartie::preload::invariant {
namespace {

/// Each of these computes a row from that row alone, in one way. ggml shares their rows among its threads.
bool isInvariantInGgml(std::string_view op) {
    return isOneOf(op,
                   {"NONE",    "VIEW",     "RESHAPE",  "PERMUTE", "TRANSPOSE", "CONT",   "CPY",    "DUP",    "GET_ROWS",
                    "CONCAT",  "REPEAT",   "PAD",      "FILL",    "ADD",       "ADD_ID", "SUB",    "MUL",    "DIV",
                    "SCALE",   "CLAMP",    "SQR",      "SQRT",    "LOG",       "UNARY",  "GLU",    "NORM",   "RMS_NORM",
                    "L2_NORM", "SUM_ROWS", "SOFT_MAX", "ROPE",    "ARGSORT",   "TOP_K",  "ARGMAX", "CUMSUM", "SUM"});
}

/// llama.cpp gives this name to the model's last norm too, if it is asked for embeddings with no pooling. Ollama always
/// asks for them.
bool poolsEmbeddings(const Ggml& ggml, const Tensor& node) {
    if (nameOf(node) != "result_embd_pooled")
        return false;
    const Tensor* beforeWeights = &node;
    while (isOneOf(ggml.opOf(*beforeWeights), {"MUL", "ADD"}))
        beforeWeights = beforeWeights->src[0];
    return !isOneOf(ggml.opOf(*beforeWeights), {"NORM", "RMS_NORM"});
}

bool hasOwnLibraries(const std::filesystem::path& ollama) {
    std::error_code ignored;
    for (const char* folder : {"../lib/ollama", "lib/ollama", "build/lib/ollama"})
        for (const auto& entry : std::filesystem::directory_iterator(ollama.parent_path() / folder, ignored))
            if (entry.path().filename().string().starts_with("libggml-cpu"))
                return true;
    return false;
}

} // namespace

void say(const std::string& sentence) {
    static_cast<void>(std::fprintf(stderr, "neartie invariant: %s\n", sentence.c_str()));
}

void checkProgram() {
    if (kernelsOfThisCpu().empty())
        throw Refusal("the invariant kernels need a CPU with AVX2");
    std::error_code ignored;
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
    // Ollama loads ggml in the processes that it starts.
    if (program.filename().string().starts_with("ollama") ? !hasOwnLibraries(program)
                                                          : nextDefinition("ggml_op_name") == nullptr)
        throw Refusal(
            program.filename().string() +
            " does not load ggml as a shared library. Give llama-server or ollama itself, and not a script, a container or "
            "another program that starts it. If it is llama-server, build it with -DBUILD_SHARED_LIBS=ON");
}

void checkVersion(const Ggml& ggml) {
    constexpr std::array Oldest{0, 9}, Newest{1, 0};
    const std::string version = ggml.version();
    std::array<int, 2> numbers{};
    const auto [dot, error] = std::from_chars(version.data(), version.data() + version.size(), numbers[0]);
    // Ollama's own copy of ggml, before 0.30, has no version.
    if (error != std::errc() && nextDefinition("llama_get_memory") == nullptr)
        return;
    if (*dot == '.')
        std::from_chars(dot + 1, version.data() + version.size(), numbers[1]);
    if (numbers < Oldest || numbers > Newest)
        throw Refusal(
            "it has ggml " + version +
            ", and only the operators of 0.9 to 1.0 are known to be invariant. Use such a build, or a newer Neartie");
}

void checkBackend(std::string_view name) {
    if (!isOneOf(name, {"CPU", "BLAS"}))
        throw Refusal(
            "it computes on " + std::string(name) +
            ", and the invariant kernels are for the CPU. Add --device none. For Ollama, hide the GPU, as with CUDA_VISIBLE_DEVICES=-1");
}

void checkNoDeviceIsLoaded() {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
        for (const std::string device : {"cuda", "hip", "vulkan", "sycl"})
            if (line.find("/libggml-" + device) != std::string::npos)
                checkBackend(device);
}

void OperatorCheck::checkProduct(const Tensor& node) const {
    const Tensor& weights = *node.src[0];
    const TypeInfo& type = m_workshop.typeOf(weights);
    const bool isPooling = type.format == Format::F32 && weights.ne[2] * weights.ne[3] * node.ne[2] * node.ne[3] == 1;
    if (weights.extra != nullptr && !m_ggml.privateLayoutOf(weights).empty())
        throw Refusal("it rearranges its weights for " + m_ggml.privateLayoutOf(weights) + ". Add --no-repack");
    const bool isKnown = m_workshop.typeOf(*node.src[1]).format == Format::F32 && node.src[1]->nb[0] == sizeof(float) &&
                         m_workshop.typeOf(node).format == Format::F32 && node.src[3] == nullptr &&
                         weights.nb[0] == m_ggml.elementSize(weights) && (type.format || type.dot != nullptr);
    if (!isKnown || (isComputed(weights) && !isPooling))
        throw Refusal("it has a product, " + std::string(nameOf(node)) +
                      ", of a kind that the invariant kernels do not have. If flash attention is off, turn it on");
}

void OperatorCheck::checkAttention(const Tensor& node) {
    constexpr std::int64_t ValuesAtOnce = 8;
    const Tensor* mask = node.src[3];
    const auto canRead = [&](const Tensor& cache) {
        const TypeInfo& type = m_workshop.typeOf(cache);
        return cache.nb[0] == m_ggml.elementSize(cache) && (type.format == Format::F32 || type.toFloats != nullptr);
    };
    if (m_workshop.typeOf(*node.src[0]).format != Format::F32 || !canRead(*node.src[1]) || !canRead(*node.src[2]) ||
        node.ne[0] % ValuesAtOnce != 0 || node.src[6] != nullptr ||
        (mask != nullptr && (mask->ne[2] != 1 || m_workshop.typeOf(*mask).format != Format::F16)))
        throw Refusal(
            "its attention is of a kind that the invariant kernels do not have. If the cache has an unusual type, try -ctk f16 -ctv f16");
    m_hasCachePerSlot = m_hasCachePerSlot || (!isComputed(*node.src[1]) && ownerOf(*node.src[1]).ne[2] > 1);
    if (node.params[1] != 0 && !isComputed(*node.src[1]))
        throw Refusal(
            "the model's keys do not show their positions, as in models with ALiBi, so a cache that was moved cannot be put in order");
}

void OperatorCheck::check(const Tensor& node) {
    std::optional<Treatment>& treatment = m_operators.at(node.op);
    if (!treatment) {
        const std::string_view op = m_ggml.opOf(node);
        if (op.starts_with("MUL_MAT"))
            treatment = isOneOf(op, {"MUL_MAT", "MUL_MAT_ID"}) ? std::optional(Treatment::Product) : std::nullopt;
        else if (op == "FLASH_ATTN_EXT" || op == "SET_ROWS")
            treatment = op == "SET_ROWS" ? Treatment::Write : Treatment::Attention;
        else if (isInvariantInGgml(op))
            treatment = Treatment::ByGgml;
        if (!treatment)
            throw Refusal(
                "it uses the operator " + std::string(op) +
                ", which is not known to be invariant. Recurrent layers and encoders of pictures have such operators");
        m_softmax = op == "SOFT_MAX" ? node.op : m_softmax;
    }
    if (m_hasCachePerSlot && poolsEmbeddings(m_ggml, node))
        throw Refusal(
            "with a cache for each slot, it may cut an input into several steps and pool only the last. Add -kvu");
    if (treatment == Treatment::Product)
        checkProduct(node);
    else if (treatment == Treatment::Attention)
        checkAttention(node);
    else if (node.op == m_softmax && node.src[1] != nullptr)
        throw Refusal(
            "flash attention is off, and attention then sums in the order of the cache's cells. Add -fa on, or for Ollama set OLLAMA_FLASH_ATTENTION=1");
}

} // namespace neartie::preload::invariant
