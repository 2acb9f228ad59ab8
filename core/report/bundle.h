#pragma once

#include "base/files.h"

#include <stop_token>
#include <string>
#include <vector>

namespace neartie {

/// A picture for the report. Core cannot draw, so the window's code supplies these.
struct Figure {
    std::string name; ///< A file name that ends in .png or .svg.
    std::string caption;
    std::string bytes;
};

struct ExportOptions {
    std::vector<Figure> figures;
    Overwrite overwrite = Overwrite::No;
};

/// Writes the bundle of a recording, or of another bundle. The target is either whole or as it was.
void exportBundle(const Path& recording, const Path& zip, const ExportOptions& options, const std::stop_token& stop = {});

} // namespace neartie
