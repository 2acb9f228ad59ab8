#include "store/recording_file.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/zip.h"
#include "store/format.h"
#include "store/packing.h"

#include <fmt/format.h>

#include <fstream>
#include <mutex>

namespace neartie {
namespace {

Path sidecar(const Path& path, const char* suffix) {
    return std::filesystem::canonical(path).string() + suffix;
}

void extractRecording(const Path& bundle, const Path& copy, const std::stop_token& stop) {
    const ZipReader archive(bundle);
    if (!archive.has(RecordingMember))
        throw Error(fmt::format("{} is a ZIP file with no {} in it, so it is not a Neartie bundle. Check the path.",
                                bundle.string(), RecordingMember));
    // A recording's bodies are compressed already, so an honest one inflates only a little.
    const std::size_t limit = 16 * MiB + 100 * std::filesystem::file_size(bundle);
    std::ofstream out(copy, std::ios::binary);
    archive.read(RecordingMember, limit, [&](std::string_view block) {
        throwIfStopped(stop);
        out << block;
    });
    if (!out.flush())
        throw Error(
            fmt::format("Cannot unpack {}: {}. Set TMPDIR to a folder with room.", bundle.string(), systemError()));
}

/// A run may checkpoint during the copy, which shows in the main file's time.
void copyWithSidecars(const Path& path, const Path& copy) {
    using namespace std::filesystem;
    for (int attempt = 0; attempt < 20; ++attempt) {
        std::error_code failure;
        const auto before = last_write_time(path);
        for (const std::string suffix : {"", "-wal", "-journal"}) {
            remove(copy.string() + suffix);
            if (!failure && exists(sidecar(path, suffix.c_str())) &&
                copy_file(sidecar(path, suffix.c_str()), copy.string() + suffix, failure))
                permissions(copy.string() + suffix, perms::owner_read | perms::owner_write);
        }
        if (failure && failure != std::errc::no_such_file_or_directory)
            throw Error(fmt::format("Cannot copy the unfinished recording {}: {}. Set TMPDIR to a folder with room.",
                                    path.string(), failure.message()));
        if (!failure && last_write_time(path) == before)
            return;
    }
    throw Error(fmt::format("{} changes too fast to be read. Open it when its run has ended.", path.string()));
}

} // namespace

struct RecordingFile::State {
    std::mutex mutex;
    std::optional<TemporaryFolder> folder;
    std::optional<Database> database;
};

FileKind kindOf(const Path& path) {
    const std::string start = readFileStart(path, 16);
    if (start.starts_with("SQLite format 3"))
        return FileKind::Recording;
    return start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06") ? FileKind::Bundle : FileKind::Other;
}

RecordingFile::RecordingFile(const Path& path, const std::stop_token& stop) : m_state(std::make_unique<State>()) {
    const FileKind kind = kindOf(path);
    if (kind == FileKind::Other)
        throw Error(fmt::format("{} is neither a recording nor a bundle. Give the file that `neartie run` or `neartie "
                                "export` wrote.",
                                path.string()));
    if (kind == FileKind::Bundle) {
        const Path copy = m_state->folder.emplace() / RecordingMember;
        extractRecording(path, copy, stop);
        m_state->database.emplace(copy, Database::Access::ReadImmutable, path);
    } else if (exists(sidecar(path, "-wal")) || exists(sidecar(path, "-journal"))) {
        const Path copy = m_state->folder.emplace() / RecordingMember;
        copyWithSidecars(path, copy);
        m_state->database.emplace(copy, Database::Access::Write, path);
    } else {
        m_state->database.emplace(path, Database::Access::ReadImmutable);
    }
    checkFormat(*m_state->database, path);
}

RecordingFile::~RecordingFile() = default;

Recording RecordingFile::load(const std::stop_token& stop) const {
    const std::scoped_lock lock(m_state->mutex);
    return readRecording(*m_state->database, stop);
}

Exchange RecordingFile::exchange(AnswerId answer) const {
    const std::scoped_lock lock(m_state->mutex);
    Database& database = *m_state->database;
    Rows rows =
        database.query("SELECT route, requests.body, replies.body, max_tokens, choice, transport_error, arrivals "
                       "FROM replies JOIN requests ON requests.id = "
                       "request WHERE answer = ?",
                       answer);
    if (!rows.next())
        database.corrupt("an answer's reply is missing");
    try {
        return {rows.text(0),
                decompress(rows.bytes(1), LargestBody),
                decompress(rows.bytes(2), LargestBody),
                rows.maybeInteger(3),
                static_cast<std::size_t>(rows.integer(4)),
                rows.text(5),
                decompress(rows.bytes(6), LargestBody)};
    } catch (const Error& failure) {
        database.corrupt(failure.what());
    }
}

std::optional<std::array<std::string, 2>> RecordingFile::operatorInputs(TraceId trace) const {
    const std::scoped_lock lock(m_state->mutex);
    Rows rows = m_state->database->query("SELECT inputs_a, inputs_b FROM operators WHERE trace = ?", trace);
    if (!rows.next())
        return std::nullopt;
    try {
        return std::array{decompress(rows.bytes(0), LargestBody), decompress(rows.bytes(1), LargestBody)};
    } catch (const Error& failure) {
        m_state->database->corrupt(failure.what());
    }
}

std::vector<ArmId> RecordingFile::armsExplored() const {
    const std::scoped_lock lock(m_state->mutex);
    std::vector<ArmId> arms;
    if (m_state->database->scalar("PRAGMA user_version") >= 6)
        for (Rows rows = m_state->database->query("SELECT arm FROM explorations"); rows.next();)
            arms.push_back(idAt<ArmId>(rows.integer(0)));
    return arms;
}

std::string RecordingFile::exploration(ArmId arm) const {
    if (std::ranges::count(armsExplored(), arm) == 0)
        return {};
    const std::scoped_lock lock(m_state->mutex);
    Rows rows = m_state->database->query("SELECT file FROM explorations WHERE arm = ?", arm);
    return rows.next() ? rows.text(0) : "";
}

std::string RecordingFile::log(StartId start) const {
    const std::scoped_lock lock(m_state->mutex);
    std::string text;
    for (Rows rows = m_state->database->query("SELECT text FROM logs WHERE start = ? ORDER BY id", start); rows.next();)
        text += rows.bytes(0);
    return text;
}

} // namespace neartie
