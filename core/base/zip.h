#pragma once

#include "base/files.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

struct zip;

namespace neartie {

struct ZipMember {
    std::string name;
    std::string bytes;
};

/// The archive's bytes.
std::string makeZip(const std::vector<ZipMember>& members);

/// Reads an archive from a stranger. No member's name ever becomes a path.
class ZipReader {
public:
    /// Throws Error, also if a name climbs out of the archive or stands twice.
    explicit ZipReader(const Path& path);

    const std::vector<std::string>& names() const { return m_names; }
    bool has(const std::string& name) const;
    /// Gives the member to `sink` in blocks. One that holds more than `limit` bytes is an Error.
    void read(const std::string& name, std::size_t limit, const std::function<void(std::string_view)>& sink) const;
    std::string read(const std::string& name, std::size_t limit) const;

private:
    [[noreturn]] void fail(std::string_view what) const;

    Path m_path;
    std::unique_ptr<zip, void (*)(zip*)> m_archive;
    std::vector<std::string> m_names;
};

} // namespace neartie
