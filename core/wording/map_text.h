#pragma once

#include "trace/boundaries.h"

namespace neartie {

struct MapText {
    std::string headline;            ///< "MUL_MAT gives other bits from 32 rows, and FLASH_ATTN_EXT from 64."
    std::vector<std::string> wrong;  ///< A sentence for each wrong kernel.
    std::vector<std::string> limits; ///< What was covered, and then each operator that was not.
};

MapText textOfMap(const KernelMap& map, const MapFindings& found);

/// "MUL_MAT ffn_down", or "FLASH_ATTN_EXT, 512 cells".
std::string nameOfKernel(const KernelLine& line);
/// "an error of 2.7e-03 against float64"
std::string describe(const KernelResult& result);

inline constexpr const char* CaptionOfKernelMap =
    "Each line is one operator, run with more rows from left to right. Within a line, one colour is one set of equal bits. "
    "A line has three bands, for a row that comes first, in the middle and last in its step. Pale stretches were not run.";

} // namespace neartie
