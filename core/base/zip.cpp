#include "base/zip.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <array>

namespace neartie {
namespace {

constexpr zip_int64_t MostMembers = 10'000;

bool staysInside(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, '/');
    return !name.starts_with('/') && !contains(name, "\\") && std::ranges::find(parts, "..") == parts.end();
}

} // namespace

std::string makeZip(const std::vector<ZipMember>& members) {
    const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> buffer(
        zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
    zip_source_keep(buffer.get());
    zip_t* archive = zip_open_from_source(buffer.get(), ZIP_TRUNCATE, nullptr);
    bool added = true;
    for (const ZipMember& member : members) {
        zip_source_t* source = zip_source_buffer(archive, member.bytes.data(), member.bytes.size(), 0);
        const zip_int64_t index = zip_file_add(archive, member.name.c_str(), source, ZIP_FL_ENC_UTF_8);
        added = added && index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 6) == 0;
    }
    if (!added || zip_close(archive) != 0) {
        const std::string reason = zip_strerror(archive);
        zip_discard(archive);
        throw Error(fmt::format("Cannot make the ZIP: {}.", reason));
    }
    zip_stat_t status;
    zip_source_stat(buffer.get(), &status);
    std::string bytes(status.size, '\0');
    zip_source_open(buffer.get());
    zip_source_read(buffer.get(), bytes.data(), bytes.size());
    zip_source_close(buffer.get());
    return bytes;
}

ZipReader::ZipReader(const Path& path)
    : m_path(path), m_archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
    if (!m_archive)
        fail("it is not a whole ZIP file");
    const zip_int64_t count = zip_get_num_entries(m_archive.get(), 0);
    if (count > MostMembers)
        fail(fmt::format("it has more than {} members", grouped(MostMembers)));
    for (zip_int64_t index = 0; index < count; ++index) {
        const char* name = zip_get_name(m_archive.get(), index, 0);
        if (name == nullptr || !staysInside(name) || has(name))
            fail("a member's name climbs out of the archive, or stands twice");
        m_names.emplace_back(name);
    }
}

bool ZipReader::has(const std::string& name) const {
    return std::ranges::find(m_names, name) != m_names.end();
}

void ZipReader::read(const std::string& name, std::size_t limit,
                     const std::function<void(std::string_view)>& sink) const {
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen(m_archive.get(), name.c_str(), 0),
                                                                 zip_fclose);
    zip_stat_t status;
    if (!file || zip_stat(m_archive.get(), name.c_str(), 0, &status) != 0)
        fail(name + " cannot be opened");
    if (status.size > limit)
        fail(fmt::format("{} would inflate past the limit of {} MiB", name, limit / MiB));
    std::array<char, 65536> block{};
    std::size_t total = 0;
    while (const zip_int64_t size = zip_fread(file.get(), block.data(), block.size())) {
        total += size;
        if (size < 0 || total > status.size)
            fail(name + " fails its checksum");
        sink({block.data(), static_cast<std::size_t>(size)});
    }
}

std::string ZipReader::read(const std::string& name, std::size_t limit) const {
    std::string bytes;
    read(name, limit, [&](std::string_view block) { bytes += block; });
    return bytes;
}

void ZipReader::fail(std::string_view what) const {
    throw Error(fmt::format("The bundle {} is damaged: {}. Get another copy of it.", m_path.string(), what));
}

} // namespace neartie
