#pragma once

#include <string_view>
#include <vector>

namespace neartie {

struct Resource {
    std::string_view name; ///< Relative to the project's resources folder.
    std::string_view bytes;
};

const std::vector<Resource>& resources();
std::string_view resource(std::string_view name);
std::string_view version();

} // namespace neartie
