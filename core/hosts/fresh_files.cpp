#include "hosts/fresh_files.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>

namespace neartie {
namespace {

/// Links are followed, or the server would write through them to the originals.
void copyWritable(const Path& from, const Path& to) {
    if (std::filesystem::is_directory(from)) {
        std::filesystem::create_directory(to);
        for (const auto& entry : std::filesystem::directory_iterator(from))
            copyWritable(entry.path(), to / entry.path().filename());
        return;
    }
    std::filesystem::copy_file(from, to);
    std::filesystem::permissions(to, std::filesystem::perms::owner_write, std::filesystem::perm_options::add);
}

void copyFreshSource(const Path& source, const Path& copy) {
    try {
        if (!std::filesystem::exists(source))
            throw Error(fmt::format("The fresh file {} does not exist. Correct the arm's `fresh`.", source.string()));
        const Path way = std::filesystem::relative(copy, source);
        if (!way.empty() && *way.begin() != "..")
            throw Error(fmt::format("The fresh folder {} would hold its own copy. Name a smaller folder, or set "
                                    "TMPDIR to one outside it.",
                                    source.string()));
        copyWritable(source, copy);
    } catch (const std::filesystem::filesystem_error& error) {
        throw Error(fmt::format("Cannot copy the fresh file {}: {}. Check that it can be read, and that TMPDIR has "
                                "room for it.",
                                error.path1().string(), error.code().message()));
    }
}

} // namespace

std::string LaunchValues::fill(std::string_view text) const {
    return replaceAll(replaceAll(text, "{port}", std::to_string(port)), "{fresh}", fresh.string());
}

Path freshName(const FreshFile& file) {
    const Path normal = file.source.lexically_normal();
    return normal.has_filename() ? normal.filename() : normal.parent_path().filename();
}

void copyFreshFiles(std::span<const FreshFile> files, const Path& folder, const LaunchValues& values) {
    for (const FreshFile& file : files) {
        const Path copy = values.fresh / freshName(file);
        if (std::error_code ignored; std::filesystem::exists(copy, ignored))
            throw Error(fmt::format("The fresh file {} needs a name of its own in {{fresh}}. Rename it, or list a "
                                    "folder that holds it.",
                                    file.source.string()));
        if (file.content)
            writeFile(copy, values.fill(*file.content));
        else
            copyFreshSource(folder / file.source, copy);
    }
}

} // namespace neartie
