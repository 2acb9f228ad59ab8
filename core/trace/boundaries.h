#pragma once

// What is computed from a map of kernels, as plain data. Lines and results are given by their places in the map.

#include "model/kernel_map.h"

#include <array>

namespace neartie {

/// A number of rows, or a length of cache, at which an operator's bits change. Arrays hold what is below it and at it.
struct Boundary {
    std::size_t line = 0;
    std::optional<std::size_t> rows; ///< The least number that gives other bits than one fewer. Empty for a length.
    /// With `rows`: the shortest cache in which that was seen, unless it is the real one. Otherwise the length that
    /// gives other bits than the one before.
    std::optional<std::size_t> cacheLength;
    std::array<std::string, 2> backends;
    std::array<std::size_t, 2> results{};
    bool dependsOnPlace = false; ///< From there on, some step gives a row other bits in one place than in another.
};

/// A result that lies much further from float64 than rounding can explain.
struct WrongKernel {
    std::size_t line = 0, result = 0;
    std::size_t rows = 0; ///< The fewest that gave it.
    std::string backend;
};

struct MapFindings {
    std::vector<Boundary> boundaries;
    std::vector<WrongKernel> wrong; ///< The first of each operator.
    // The first line of each operator of which this is true.
    std::vector<std::size_t> operators, varying, unrepeatable, unmapped;
    std::size_t mostRows = 0;
    std::size_t runs = 0, runsPossible = 0;
    std::vector<std::string> backends;
    bool isWhole = false; ///< Every operator was mapped, and gave the bits that it gives in the graph.

    bool differs() const { return !varying.empty() || !unrepeatable.empty() || !wrong.empty(); }
    /// The most rows that a step can have, and stay under every boundary of rows. Empty if there is none.
    std::optional<std::size_t> rowsUnderEveryBoundary() const;
};

bool givesOnlyNan(const KernelLine& line);
bool isWrong(const KernelLine& line, std::size_t result);

MapFindings analyseMap(const KernelMap& map);

} // namespace neartie
