#pragma once

#include "base/files.h"
#include "capture/passage.h"

#include <mutex>

namespace neartie {

/// A new HAR 1.2 file that only its owner can read. It has an entry a line, and is whole after each.
class HarFile {
public:
    /// Throws Error, also if the file exists.
    explicit HarFile(const Path& path);
    ~HarFile();
    HarFile(const HarFile&) = delete;
    HarFile& operator=(const HarFile&) = delete;

    /// Safe from any thread. If it throws Error, the earlier entries stand.
    void append(const Passage& passage);

private:
    /// Puts the text in the place of the closing brackets, and those after it.
    void extend(const std::string& text);

    Path m_path;
    int m_descriptor;
    std::mutex m_mutex;
    std::int64_t m_end = 0;
    bool m_hasEntries = false;
};

} // namespace neartie
