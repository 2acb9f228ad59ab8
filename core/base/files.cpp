#include "base/files.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

namespace neartie {
namespace {

struct CloseFile {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string fromUtf16(std::string bytes, const Path& path) {
    std::string out(bytes.size() * 2, '\0');
    char* from = bytes.data();
    char* to = out.data();
    std::size_t left = bytes.size();
    std::size_t room = out.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    if (left != 0)
        throw Error(fmt::format("{} starts as UTF-16 but is not. Save it as UTF-8.", path.string()));
    out.resize(out.size() - room);
    return out;
}

void syncFolder(const Path& folder) {
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

bool moveInto(const Path& from, const Path& to, Overwrite overwrite) {
    if (overwrite == Overwrite::No) {
        if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0)
            return true;
        // Some file systems lack the flag. The caller has looked for the target already.
        if (errno != EINVAL && errno != ENOSYS)
            return false;
    }
    return std::rename(from.c_str(), to.c_str()) == 0;
}

} // namespace

std::string systemError() {
    return std::generic_category().message(errno);
}

std::string readFileStart(const Path& path, std::size_t limit) {
    const File file(std::fopen(path.c_str(), "rbe"));
    std::string bytes;
    std::array<char, 65536> block{};
    while (file && bytes.size() < limit) {
        const std::size_t read = std::fread(block.data(), 1, std::min(block.size(), limit - bytes.size()), file.get());
        if (read == 0)
            break;
        bytes.append(block.data(), read);
    }
    if (!file || std::ferror(file.get()) != 0)
        throw Error(fmt::format("Cannot read {}: {}. Check the path.", path.string(), systemError()));
    return bytes;
}

std::string readFile(const Path& path, std::size_t limit) {
    std::error_code unknown;
    const auto size = std::filesystem::file_size(path, unknown);
    if (unknown || size <= limit)
        if (std::string bytes = readFileStart(path, limit + 1); bytes.size() <= limit)
            return bytes;
    throw Error(fmt::format("{} is larger than {} MiB, the limit for such a file. Check that it is the right one.",
                            path.string(), limit / MiB));
}

std::string readTextFile(const Path& path, std::size_t limit) {
    std::string text = readFile(path, limit);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        text = fromUtf16(std::move(text), path);
    if (text.find('\0') < 2)
        throw Error(fmt::format("{} is not UTF-8 text. It may be UTF-16 without a byte-order mark. Save it as UTF-8.",
                                path.string()));
    while (text.starts_with("\xEF\xBB\xBF"))
        text.erase(0, 3);
    return text;
}

void writeFile(const Path& path, std::string_view bytes, Overwrite overwrite) {
    std::error_code ignored;
    if (overwrite == Overwrite::No && std::filesystem::exists(path, ignored))
        throw Error(fmt::format("{} exists already. Choose another name, or remove it.", path.string()));
    // Renaming over /dev/stdout or a pipe would replace it.
    const bool special = std::filesystem::is_other(path, ignored);
    const Path partial = special ? path : Path(fmt::format("{}.{}.partial", path.string(), getpid()));
    const File file(std::fopen(partial.c_str(), "wbe"));
    const bool written = file &&
                         (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size()) &&
                         std::fflush(file.get()) == 0;
    if (written && (special || (fsync(fileno(file.get())) == 0 && moveInto(partial, path, overwrite)))) {
        syncFolder(std::filesystem::absolute(path).parent_path());
        return;
    }
    const std::string reason = systemError();
    if (!special)
        std::filesystem::remove(partial, ignored);
    throw Error(fmt::format("Cannot write {}: {}. Choose another place.", path.string(), reason));
}

std::string fileStemOf(std::string_view words) {
    std::string name = shortened(words, 60);
    std::ranges::replace_if(
        name, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, '-');
    name.erase(0, name.find_first_not_of('-'));
    return name.empty() ? "study" : name;
}

Path unusedPath(const Path& folder, std::string_view stem, std::string_view extension) {
    const std::string name = fileStemOf(stem);
    Path path = folder / fmt::format("{}{}", name, extension);
    std::error_code ignored;
    for (int number = 2; std::filesystem::exists(path, ignored); ++number)
        path = folder / fmt::format("{}-{}{}", name, number, extension);
    return path;
}

Path installedHelper(std::string_view name) {
    const Path folder = programFolder();
    for (const Path& place : {folder, folder.parent_path() / "libexec" / "neartie"})
        if (std::error_code ignored; exists(place / name, ignored))
            return place / name;
    throw Error(fmt::format("{} is missing from {}. Build it with ./run build, or install Neartie again.", name,
                            folder.string()));
}

Path programFolder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

TemporaryFolder::TemporaryFolder() {
    std::error_code missing;
    const Path parent = std::filesystem::temp_directory_path(missing);
    std::string pattern = ((missing ? Path("/tmp") : parent) / "neartie-XXXXXX").string();
    if (mkdtemp(pattern.data()) == nullptr)
        throw Error(fmt::format("Cannot make a temporary folder: {}. Set TMPDIR to a writable one.", systemError()));
    m_path = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

} // namespace neartie
