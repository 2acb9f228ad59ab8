#include "lab/engine/conditioning.h"

#include "base/random.h"

namespace neartie::lab {
namespace {

/// Large enough to show in every logprob, and small enough that the model still tells its stories.
constexpr float AdapterStrength = 0.01F;
constexpr float ImageStrength = 0.05F;

/// Adapters and the image encoder are not trained: their weights, from -1 to 1, follow from a seed.
Floats untrainedWeights(std::uint64_t seed, std::size_t count) {
    Random random(seed);
    Floats weights(count);
    for (float& weight : weights)
        weight = static_cast<float>(2 * random.fraction() - 1);
    return weights;
}

} // namespace

std::uint64_t hashImage(std::string_view url) {
    std::uint64_t hash = 0xcbf29ce484222325U; // FNV-1a
    for (const char byte : url)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
    return hash;
}

void applyConditioning(const Conditioning& conditioning, std::span<float> rows) {
    for (const auto& [id, scale] : conditioning.adapters) {
        const Floats down = untrainedWeights(2 * id, RowSize);
        const Floats up = untrainedWeights(2 * id + 1, RowSize);
        for (std::size_t first = 0; first < rows.size(); first += RowSize) {
            const std::span<float> row = rows.subspan(first, RowSize);
            addScaled(row, AdapterStrength * scale * dot(down, row), up);
        }
    }
    for (const std::uint64_t image : conditioning.images) {
        const Floats embedding = untrainedWeights(image, ValueSize);
        for (std::size_t first = 0; first < rows.size(); first += RowSize)
            addScaled(rows.subspan(first + KeySize, ValueSize), ImageStrength, embedding);
    }
}

} // namespace neartie::lab
