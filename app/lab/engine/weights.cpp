#include "lab/engine/weights.h"

#include "lab/engine/tokenizer.h"

#include <bit>
#include <cstring>
#include <stdexcept>

namespace neartie::lab {

static_assert(std::endian::native == std::endian::little, "the weights are copied as they lie in the file");

Weights::Weights(std::vector<std::string> knownWords)
    : words(std::move(knownWords)), embedding(BeginToken + 1 + words.size(), EmbeddingSize),
      output(HiddenSize, embedding.inputs) {}

Weights Weights::fromBytes(std::string_view bytes) {
    const auto take = [&](std::size_t count) {
        if (count > bytes.size())
            throw std::runtime_error("the model's file is cut short");
        const std::string_view taken = bytes.substr(0, count);
        bytes.remove_prefix(count);
        return taken;
    };
    std::vector<std::string> known;
    for (; !bytes.starts_with('\n'); take(1))
        known.emplace_back(take(bytes.find('\n')));
    take(1);
    Weights weights(std::move(known));
    for (Matrix* matrix : weights.matrices()) {
        const std::string_view stored = take(matrix->values.size() * sizeof(float));
        std::memcpy(matrix->values.data(), stored.data(), stored.size());
    }
    if (!bytes.empty())
        throw std::runtime_error("the model's file is for other sizes: train it again");
    return weights;
}

std::string Weights::toBytes() const {
    std::string bytes;
    for (const std::string& word : words)
        bytes += word + '\n';
    bytes += '\n';
    for (const Matrix* matrix : matrices())
        bytes.append(reinterpret_cast<const char*>(matrix->values.data()), matrix->values.size() * sizeof(float));
    return bytes;
}

} // namespace neartie::lab
