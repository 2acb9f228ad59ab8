#pragma once

#include "base/resources.h"
#include "model/recording.h"
#include "store/database.h"

#include <map>
#include <mutex>

namespace neartie {

/// What crossed the wire for one answer, which is enough to derive the answer again.
struct RawExchange {
    std::string_view route;
    std::string_view request;
    std::optional<std::int64_t> maxTokens;
    std::size_t choice = 0;
    std::string_view transportError;
    std::string_view reply;
    std::string_view arrivals; ///< Pairs of 64-bit numbers: bytes so far, microseconds.
};

/// Writes a recording, and keeps a copy in memory. Each call commits. Callers mask secrets first. Safe from any thread.
class Recorder {
public:
    /// Makes a new file. An existing one is an Error, and is left alone.
    Recorder(const Path& path, const Study& study, std::uint64_t seed, std::string_view madeBy = version());
    /// Goes on with an existing file.
    explicit Recorder(const Path& path);
    ~Recorder();

    void setStudy(const Study& study);
    void setVersions(Versions versions);
    void setOrigin(const SavedOrigin& origin);
    void setStatus(Status status, const std::string& error = {});
    /// With no id, adds the row. Gives the id.
    StartId putStart(const Start& start, std::optional<StartId> id = std::nullopt);
    RoundId putRound(const Round& round, std::optional<RoundId> id = std::nullopt);
    AnswerId addAnswer(RecordedAnswer answer, const RawExchange& raw);
    void addLog(StartId start, std::string_view lines);
    /// `inputs` are the files of the origin's operator, for A and B. They may be empty.
    TraceId putTrace(const RecordedTrace& trace, const std::array<std::string, 2>& inputs = {},
                     std::optional<TraceId> id = std::nullopt);
    /// Takes the place of an earlier one.
    void putMap(KernelMapPtr map);
    /// Keeps the recording of the bench's tries on this arm, in place of an earlier one.
    void putExploration(ArmId arm, std::string_view file);
    /// What is committed so far, as the bytes of one plain file.
    std::string asFile();
    /// Leaves one plain file. Only `read` works afterwards.
    void close();

    /// Calls `use` with the recording so far, which nothing changes meanwhile.
    template <typename Use>
    auto read(Use use) const {
        const std::scoped_lock lock(m_mutex);
        return use(m_recording);
    }

private:
    void open(const Path& path);
    void putMeta(std::string_view key, const std::string& value);

    mutable std::mutex m_mutex;
    int m_lock = -1;
    std::unique_ptr<Database> m_database;
    Recording m_recording;
    std::map<Digest, std::pair<std::int64_t, PayloadPtr>> m_payloads;
    std::map<Digest, std::int64_t> m_requests;
};

} // namespace neartie
