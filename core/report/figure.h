#pragma once

#include <string>

namespace neartie {

/// A picture for the report. Core cannot draw, so the window's code supplies these.
struct Figure {
    std::string name; ///< A file name that ends in .png or .svg.
    std::string caption;
    std::string bytes;
};

} // namespace neartie
