#pragma once

#include "hosts/server.h"

#include <span>
#include <string>
#include <string_view>

namespace neartie {

/// What {port} and {fresh} stand for in one start.
struct LaunchValues {
    int port = 0;
    Path fresh;

    std::string fill(std::string_view text) const;
};

/// The name of its copy.
Path freshName(const FreshFile& file);
/// Copies the files into `values.fresh`. Relative sources are in `folder`.
void copyFreshFiles(std::span<const FreshFile> files, const Path& folder, const LaunchValues& values);

} // namespace neartie
