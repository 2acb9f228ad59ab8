#pragma once

#include "support/paths.h"

#include <algorithm>
#include <vector>

namespace neartie::test {

/// The recordings that released versions made. They are never rewritten.
inline std::vector<Path> storedRecordings() {
    std::vector<Path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(fixture("")))
        if (entry.path().extension() == ".neartie")
            files.push_back(entry.path());
    std::ranges::sort(files);
    return files;
}

} // namespace neartie::test
