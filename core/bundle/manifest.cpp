#include "bundle/manifest.h"

#include "base/json.h"
#include "base/resources.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie {

// cmake/HashSources.cmake defines it.
extern const char* const SourceHash;

std::string thisBuild() {
    return fmt::format("{}+{}", version(), SourceHash);
}

std::string manifestText(const std::vector<Figure>& figures) {
    Json json{{"neartie", thisBuild()}, {"figures", Json::array()}};
    for (const Figure& figure : figures)
        json["figures"].push_back({{"name", figure.name}, {"caption", figure.caption}});
    return dumpJson(json, 2) + "\n";
}

Manifest parseManifest(std::string_view text) {
    const Json json = parseJsonOrNull(text);
    Manifest manifest{textOf(member(json, "neartie"))};
    for (const Json& figure : arrayAt(json, "figures"))
        manifest.figures.push_back({textOf(member(figure, "name")), textOf(member(figure, "caption"))});
    return manifest;
}

} // namespace neartie
