#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace neartie {

using Subset = std::vector<std::size_t>;

enum class Cure { None, Serialises, KeepsBatch };

/// The smallest subset of `count` candidates that keeps the batch, or else the smallest that serialises. Subsets are
/// tried by size, because a switch may help only with another. Past a limit, it takes switches away from the whole set.
std::optional<Subset> findCure(std::size_t count, const std::function<bool(std::size_t, std::size_t)>& clash,
                               const std::function<Cure(const Subset&)>& tryOut);

} // namespace neartie
