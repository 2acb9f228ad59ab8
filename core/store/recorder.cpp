#include "store/recorder.h"

#include "base/error.h"
#include "base/json.h"
#include "store/format.h"
#include "store/investigation_json.h"
#include "store/packing.h"
#include "store/recording_file.h"
#include "store/saved_json.h"
#include "store/study_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace neartie {
namespace {

// A commit then survives the death of the process at once, and the loss of power after a checkpoint.
constexpr const char* WhileRunning = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL";

template <typename Id, typename Row>
Id putRow(IdVector<Id, Row>& rows, std::optional<Id> id, const Row& row) {
    const Id place = id.value_or(rows.nextId());
    (id ? rows.at(place) : rows.emplace_back()) = row;
    return place;
}

} // namespace

void Recorder::open(const Path& path) {
    m_lock = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (m_lock < 0)
        throw Error(
            fmt::format("Cannot write the recording {}: {}. Choose another place.", path.string(), systemError()));
    try {
        if (flock(m_lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            throw Error(fmt::format("Another run is writing {}. Wait for it, or stop it.", path.string()));
        m_database = std::make_unique<Database>(path, Database::Access::Write);
        checkFormat(*m_database, path);
        m_recording = readRecording(*m_database);
        m_database->script(WhileRunning);
    } catch (...) {
        m_database.reset();
        ::close(m_lock);
        throw;
    }
}

Recorder::Recorder(const Path& path, const Study& study, std::uint64_t seed, std::string_view madeBy) {
    if (std::error_code ignored; exists(path, ignored))
        throw Error(
            fmt::format("{} exists already. Choose another name, or go on with it by --resume.", path.string()));
    // The file appears whole or not at all, so that a kill at any moment leaves something that resumes.
    const TemporaryFolder folder;
    writeFile(folder / "new", {});
    m_database = std::make_unique<Database>(folder / "new", Database::Access::Write);
    m_database->script("PRAGMA synchronous = OFF");
    m_database->transaction([&] {
        createSchema(*m_database);
        putMeta("seed", std::to_string(seed));
        putMeta("neartie", std::string(madeBy));
        putMeta("status", std::string(nameOf(Status::Running)));
        setStudy(study);
    });
    m_database.reset();
    // Sidecars that an earlier recording of this name left would be taken for this one's.
    for (const char* suffix : {"-wal", "-shm", "-journal"})
        unlink((path.string() + suffix).c_str());
    writeFile(path, readFile(folder / "new"));
    open(path);
    m_recording.study = study;
}

Recorder::Recorder(const Path& path) {
    if (kindOf(path) != FileKind::Recording)
        throw Error(fmt::format("{} is not a recording, so it cannot be resumed. Check the path.", path.string()));
    open(path);
}

Recorder::~Recorder() {
    close();
}

void Recorder::close() {
    const std::scoped_lock lock(m_mutex);
    if (!m_database)
        return;
    try {
        m_database->script("PRAGMA journal_mode = DELETE");
    } catch (const Error&) {
        // On a full disk the rows stay in the sidecar, where readers find them.
    }
    m_database.reset();
    ::close(m_lock);
}

void Recorder::putMeta(std::string_view key, const std::string& value) {
    m_database->run("INSERT OR REPLACE INTO meta VALUES(?, ?)", key, value);
}

void Recorder::setStudy(const Study& study) {
    const std::scoped_lock lock(m_mutex);
    putMeta("study", dumpJson(studyToJson(study)));
    if (study.investigation)
        putMeta("investigation", dumpJson(investigationToJson(study)));
    m_recording.study = study;
}

void Recorder::setVersions(Versions versions) {
    const std::scoped_lock lock(m_mutex);
    m_database->transaction([&] {
        putMeta("parser", std::to_string(versions.parser));
        putMeta("method", std::to_string(versions.method));
    });
    m_recording.versions = versions;
}

void Recorder::setOrigin(const SavedOrigin& origin) {
    const std::scoped_lock lock(m_mutex);
    putMeta("saved", dumpJson(savedToJson(origin)));
    m_recording.saved = origin;
}

void Recorder::setStatus(Status status, const std::string& error) {
    const std::scoped_lock lock(m_mutex);
    m_recording.status = status;
    m_recording.error = error;
    m_database->transaction([&] {
        // A resumed run begins here, so a recording that refuses its study stays in the format that it had.
        migrate(*m_database, m_recording);
        putMeta("status", std::string(nameOf(status)));
        putMeta("error", error);
    });
}

StartId Recorder::putStart(const Start& start, std::optional<StartId> id) {
    const std::scoped_lock lock(m_mutex);
    m_database->run("INSERT OR REPLACE INTO starts VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    id.value_or(m_recording.starts.nextId()), start.arm, start.pass, nameOf(start.status), start.error,
                    start.engine, capabilitiesToText(start.capabilities), factsToText(start.facts),
                    dumpJson(start.notes), start.beganAtMs, start.endedAtMs);
    return putRow(m_recording.starts, id, start);
}

RoundId Recorder::putRound(const Round& round, std::optional<RoundId> id) {
    const std::scoped_lock lock(m_mutex);
    const RoundId place = id.value_or(m_recording.rounds.nextId());
    m_database->transaction([&] {
        m_database->run("INSERT OR REPLACE INTO rounds VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", place, round.start,
                        round.probe, round.step, round.block, round.prompt, round.width, round.repetition,
                        static_cast<int>(round.finished), nameOf(round.idleBefore), round.beganAtMs);
        putAim(*m_database, place, round.aim);
    });
    Round kept = round;
    kept.answers = id ? m_recording.rounds.at(*id).answers : AnswerIds();
    return putRow(m_recording.rounds, id, kept);
}

AnswerId Recorder::addAnswer(RecordedAnswer answer, const RawExchange& raw) {
    const std::string body = compress(raw.reply);
    const Digest requestKey = sha256(fmt::format("{} {} {}", raw.maxTokens.value_or(0), raw.route, raw.request));
    const std::scoped_lock lock(m_mutex);
    const AnswerId id = m_recording.answers.nextId();
    const auto knownPayload = m_payloads.find(answer.payload->fingerprint());
    const auto knownRequest = m_requests.find(requestKey);
    std::int64_t payload = 0;
    std::int64_t request = 0;
    m_database->transaction([&] {
        if (knownPayload != m_payloads.end()) {
            std::tie(payload, answer.payload) = knownPayload->second;
        } else {
            payload = m_database->scalar("SELECT max(id) + 1 FROM payloads");
            m_database->run("INSERT INTO payloads VALUES(?, ?)", payload, Blob{pack(*answer.payload)});
        }
        if (knownRequest != m_requests.end()) {
            request = knownRequest->second;
        } else {
            request = m_database->scalar("SELECT max(id) + 1 FROM requests");
            m_database->run("INSERT INTO requests VALUES(?, ?, ?, ?)", request, raw.route, Blob{compress(raw.request)},
                            raw.maxTokens);
        }
        const ServerCounts& counts = answer.counts;
        const Timing& timing = answer.timing;
        m_database->run("INSERT INTO answers VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        id, answer.round, answer.copy, answer.prompt, static_cast<int>(answer.background),
                        answer.variant, payload, nameOf(answer.outcome), answer.error, answer.httpStatus,
                        counts.promptTokens, counts.reusedTokens, counts.generatedTokens, counts.draftedTokens,
                        counts.promptMs, counts.decodeMs, timing.released, timing.ended, timing.firstToken,
                        timing.lastToken, timing.innerBegin, timing.innerEnd);
        m_database->run("INSERT INTO replies VALUES(?, ?, ?, ?, ?, ?)", id, request, static_cast<int>(raw.choice),
                        raw.transportError, Blob{body}, Blob{compress(raw.arrivals)});
        const Responder& responder = answer.responder;
        m_database->run("INSERT INTO responders VALUES(?, ?, ?, ?, ?, ?, ?)", id, responder.model,
                        responder.fingerprint, responder.provider, answer.stamp.id, answer.stamp.created,
                        static_cast<int>(answer.stamp.fromCache));
        if (answer.saved)
            m_database->run("INSERT INTO saved_rows VALUES(?, ?)", id, dumpJson(savedToJson(*answer.saved)));
    });
    m_payloads.try_emplace(answer.payload->fingerprint(), payload, answer.payload);
    m_requests.try_emplace(requestKey, request);
    m_recording.rounds.at(answer.round).answers.push_back(id);
    m_recording.answers.push_back(std::move(answer));
    return id;
}

TraceId Recorder::putTrace(const RecordedTrace& trace, const std::array<std::string, 2>& inputs,
                           std::optional<TraceId> id) {
    const std::scoped_lock lock(m_mutex);
    const TraceId place = id.value_or(m_recording.traces.nextId());
    const TracedAnswer& a = trace.sides[0];
    const TracedAnswer& b = trace.sides[1];
    const auto sizeOf = [](const RecordedTrace& each) {
        return each.closerLook.size() + each.sides[0].file->size() + each.sides[1].file->size();
    };
    std::size_t size = sizeOf(trace);
    for (const TraceId other : m_recording.traces.ids())
        size += other == place ? 0 : sizeOf(m_recording.traces[other]);
    if (size > LargestBody)
        throw Error(
            "With this trace, the recording's traces would be too large to open. Trace a shorter answer, into a new recording.");
    m_database->transaction([&] {
        migrate(*m_database, m_recording);
        m_database->run("INSERT OR REPLACE INTO traces VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        place, trace.asked[0], trace.asked[1], trace.cause, nameOf(trace.outcome), trace.refusal,
                        trace.missingSide, trace.replays, Blob{compress(trace.closerLook)}, a.answer, a.round,
                        static_cast<int>(a.tokens), Blob{compress(*a.file)}, b.answer, b.round,
                        static_cast<int>(b.tokens), Blob{compress(*b.file)});
        const auto packed = [](const TracedAnswer& side) { return side.anew ? pack(*side.anew) : ""; };
        m_database->run("INSERT OR REPLACE INTO measured_anew VALUES(?, ?, ?, ?)", place, trace.withoutFusion ? 1 : 0,
                        Blob{packed(a)}, Blob{packed(b)});
        m_database->run("DELETE FROM operators WHERE trace = ?", place);
        if (!inputs[0].empty() && !inputs[1].empty())
            m_database->run("INSERT INTO operators VALUES(?, ?, ?)", place, Blob{compress(inputs[0])},
                            Blob{compress(inputs[1])});
    });
    return putRow(m_recording.traces, id, trace);
}

void Recorder::putMap(KernelMapPtr map) {
    const std::scoped_lock lock(m_mutex);
    m_database->transaction([&] {
        migrate(*m_database, m_recording);
        m_database->run("INSERT OR REPLACE INTO kernel_map VALUES(0, ?, ?)", map->refusal,
                        Blob{compress(map->records)});
    });
    m_recording.map = std::move(map);
}

void Recorder::putExploration(ArmId arm, std::string_view file) {
    const std::scoped_lock lock(m_mutex);
    m_database->transaction([&] {
        migrate(*m_database, m_recording);
        m_database->run("INSERT OR REPLACE INTO explorations VALUES(?, ?)", arm, Blob{file});
    });
}

std::string Recorder::asFile() {
    const TemporaryFolder folder;
    const std::scoped_lock lock(m_mutex);
    m_database->run("VACUUM INTO ?", (folder / "copy").string());
    return readFile(folder / "copy");
}

void Recorder::addLog(StartId start, std::string_view lines) {
    const std::scoped_lock lock(m_mutex);
    m_database->run("INSERT INTO logs(start, text) VALUES(?, ?)", start, lines);
}

} // namespace neartie
