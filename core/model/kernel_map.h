#pragma once

// What the tracer measured when it ran each operator at many numbers of rows. docs/map.md describes the records.

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// One set of bits that an operator gave for the probe, which is a row with fixed inputs.
struct KernelResult {
    std::string hash;
    bool hasNan = false;
    /// Its relative L2 error against float64, and the error that coarse rounding allows. Empty without a reference.
    std::optional<double> error, allowance;
};

struct KernelRun {
    std::size_t rows = 0;
    std::string backend;
    /// For each place of the probe in the step, from first to last: which of the line's results it had. Never empty.
    std::vector<std::size_t> results;
};

/// One operator, at one length of cache.
struct KernelLine {
    std::string op, tensor, inputTypes, weights, weightsLayout;
    std::optional<std::size_t> cacheLength, cellsSeen; ///< Set for attention.
    /// The line before it gave the probe the same inputs in a shorter cache, and its results come first among these.
    bool continuesLast = false;
    std::string whyUnmapped; ///< If this is set, it has no runs.
    bool asInGraph = false;  ///< At its real size, it gave the bits that it had given in the server's graph.
    bool repeats = false;    ///< The same step gave the same bits twice.
    std::vector<KernelResult> results;
    std::vector<KernelRun> runs; ///< By their rows, which need not follow one another.
};

struct KernelMap {
    std::string records; ///< As the tracer wrote them.
    /// Why the map is missing or cut short. It completes the sentence "Cannot map, because ...".
    std::string refusal;
    std::string tracer;
    std::vector<KernelLine> lines;
};

using KernelMapPtr = std::shared_ptr<const KernelMap>;

/// Throws Error unless the records fit together.
KernelMapPtr parseKernelMap(std::string records, std::string refusal);

} // namespace neartie
