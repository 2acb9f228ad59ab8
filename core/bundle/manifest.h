#pragma once

#include "report/figure.h"

#include <string>
#include <string_view>
#include <vector>

namespace neartie {

inline constexpr const char* ManifestMember = "manifest.json";

/// What made a bundle. `verify` holds a bundle to what this Neartie computes only where the same code made it.
struct Manifest {
    std::string build; ///< Empty in a bundle from before there was a manifest.

    std::vector<Figure> figures; ///< Their names and captions, without their bytes.
};

/// The version, and a hash of the sources that compute and word a report.
std::string thisBuild();

/// The manifest of a bundle that this Neartie makes.
std::string manifestText(const std::vector<Figure>& figures);

/// What the text does not say keeps its default.
Manifest parseManifest(std::string_view text);

} // namespace neartie
