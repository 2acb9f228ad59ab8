#include "store/format.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/json.h"
#include "base/patterns.h"
#include "base/text.h"
#include "store/investigation_json.h"
#include "store/packing.h"
#include "store/saved_json.h"
#include "store/study_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <utility>

namespace neartie {
namespace {

// Bodies have a table of their own, so that opening a recording never pages through them.
constexpr const char* Schema = R"(
CREATE TABLE meta(key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE starts(id INTEGER PRIMARY KEY, arm INTEGER, pass INTEGER, status TEXT, error TEXT, engine TEXT,
    capabilities TEXT, facts TEXT, notes TEXT, began_ms INTEGER, ended_ms INTEGER);
CREATE TABLE rounds(id INTEGER PRIMARY KEY, start INTEGER, probe TEXT, step TEXT, block TEXT, prompt INTEGER,
    width INTEGER, repetition INTEGER, finished INTEGER, idle_before TEXT, began_ms INTEGER);
CREATE TABLE requests(id INTEGER PRIMARY KEY, route TEXT, body BLOB, max_tokens INTEGER);
CREATE TABLE payloads(id INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE answers(id INTEGER PRIMARY KEY, round INTEGER, copy INTEGER, prompt INTEGER, company INTEGER,
    variant TEXT, payload INTEGER, outcome TEXT, error TEXT, http_status INTEGER,
    prompt_tokens INTEGER, reused_tokens INTEGER, generated_tokens INTEGER, drafted_tokens INTEGER,
    prompt_ms REAL, decode_ms REAL, released_us INTEGER, ended_us INTEGER,
    first_token_us INTEGER, last_token_us INTEGER, inner_begin_us INTEGER, inner_end_us INTEGER);
CREATE TABLE replies(answer INTEGER PRIMARY KEY, request INTEGER, choice INTEGER, transport_error TEXT,
    body BLOB, arrivals BLOB);
CREATE TABLE logs(id INTEGER PRIMARY KEY, start INTEGER, text TEXT);
)";

constexpr const char* AddedInFormat2 = R"(
CREATE TABLE responders(answer INTEGER PRIMARY KEY, model TEXT, fingerprint TEXT, provider TEXT, reply_id TEXT,
    created INTEGER, from_cache INTEGER);
PRAGMA user_version = 2;
)";

constexpr const char* AddedInFormat3 = R"(
CREATE TABLE traces(id INTEGER PRIMARY KEY, asked_a INTEGER, asked_b INTEGER, cause TEXT, outcome TEXT, refusal TEXT,
    missing_side INTEGER, replays INTEGER, closer_look BLOB,
    answer_a INTEGER, round_a INTEGER, tokens_a INTEGER, file_a BLOB,
    answer_b INTEGER, round_b INTEGER, tokens_b INTEGER, file_b BLOB);
CREATE TABLE operators(trace INTEGER PRIMARY KEY, inputs_a BLOB, inputs_b BLOB);
PRAGMA user_version = 3;
)";

constexpr const char* AddedInFormat4 = R"(
CREATE TABLE aims(round INTEGER PRIMARY KEY, purpose TEXT, probe TEXT, width INTEGER);
CREATE TABLE saved_rows(answer INTEGER PRIMARY KEY, row TEXT);
PRAGMA user_version = 4;
)";

constexpr const char* AddedInFormat6 = R"(
CREATE TABLE measured_anew(trace INTEGER PRIMARY KEY, without_fusion INTEGER, payload_a BLOB, payload_b BLOB);
CREATE TABLE kernel_map(id INTEGER PRIMARY KEY, refusal TEXT, records BLOB);
CREATE TABLE explorations(arm INTEGER PRIMARY KEY, file BLOB);
PRAGMA user_version = 6;
)";

constexpr std::array<std::pair<const char*, bool Capabilities::*>, 6> CapabilityNames{
    {{"other-adapter", &Capabilities::otherLora},
     {"cold-read", &Capabilities::coldRead},
     {"pinning", &Capabilities::pinning},
     {"forcing", &Capabilities::forcing},
     {"forces-by-prefill", &Capabilities::forcesByPrefill},
     {"decisions", &Capabilities::decisions}}};

constexpr std::size_t MostEntries = 400'000'000;

/// A contradiction between rows, as against a failure of SQLite.
struct Contradiction : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <typename Index = int>
Index indexBelow(std::int64_t value, std::size_t count, const char* what) {
    if (value < 0 || static_cast<std::size_t>(value) >= count)
        throw Contradiction(fmt::format("a row names a {} that is not there", what));
    return static_cast<Index>(value);
}

/// For reading what a row holds, where an Error means that the row is damaged.
template <typename Read>
auto orContradiction(Read read) try {
    return read();
} catch (const Error& failure) {
    throw Contradiction(failure.what());
}

void expectNextId(const Rows& rows, std::size_t count) {
    if (rows.integer(0) != static_cast<std::int64_t>(count))
        throw Contradiction("rows are missing");
}

template <typename Enum>
Enum enumNamed(std::string_view name, Enum last) {
    for (int value = 0; value <= static_cast<int>(last); ++value)
        if (nameOf(static_cast<Enum>(value)) == name)
            return static_cast<Enum>(value);
    throw Contradiction(fmt::format("\"{}\" is not a known state", shortened(name, 20)));
}

void readMeta(Database& database, Recording& recording) {
    std::map<std::string, std::string> meta;
    for (Rows rows = database.query("SELECT key, value FROM meta"); rows.next();)
        meta[rows.text(0)] = rows.text(1);
    try {
        recording.study = studyFromJson(parseJson(meta["study"]), std::nullopt);
        if (meta.contains("investigation"))
            recording.study = withInvestigationFromJson(std::move(recording.study), parseJson(meta["investigation"]));
    } catch (const Error& failure) {
        throw Contradiction(fmt::format("its study cannot be read ({})", failure.what()));
    }
    recording.seed = std::strtoull(meta["seed"].c_str(), nullptr, 10);
    recording.status = enumNamed(meta["status"], Status::Failed);
    recording.error = meta["error"];
    if (meta.contains("saved"))
        recording.saved = savedOriginFromJson(parseJsonOrNull(meta["saved"]));
    recording.neartieVersion = meta["neartie"];
    const auto versionOf = [&](const char* key) {
        return static_cast<int>(integerOf(parseJsonOrNull(meta[key])).value_or(1));
    };
    recording.versions = {versionOf("parser"), versionOf("method")};
}

void readStarts(Database& database, Recording& recording) {
    for (Rows rows = database.query("SELECT * FROM starts ORDER BY id"); rows.next();) {
        expectNextId(rows, recording.starts.size());
        Start start{.arm = indexBelow<ArmId>(rows.integer(1), recording.study.arms.size(), "arm"),
                    .pass = indexBelow(rows.integer(2), 1'000'000, "pass"),
                    .status = enumNamed(rows.bytes(3), Status::Failed),
                    .error = rows.text(4),
                    .engine = rows.text(5),
                    .beganAtMs = rows.integer(9),
                    .endedAtMs = rows.integer(10)};
        for (const auto& [name, flag] : CapabilityNames)
            start.capabilities.*flag = contains(rows.bytes(6), name);
        for (const Json& fact : parseJsonOrNull(rows.bytes(7)))
            start.facts.push_back({textOf(element(fact, 0)), textOf(element(fact, 1))});
        for (const Json& note : parseJsonOrNull(rows.bytes(8)))
            start.notes.push_back(textOf(note));
        recording.starts.push_back(std::move(start));
    }
}

void readRounds(Database& database, Recording& recording) {
    for (Rows rows = database.query("SELECT * FROM rounds ORDER BY id"); rows.next();) {
        expectNextId(rows, recording.rounds.size());
        recording.rounds.push_back(
            {.start = indexBelow<StartId>(rows.integer(1), recording.starts.size(), "start"),
             .probe = rows.text(2),
             .step = rows.text(3),
             .block = rows.text(4),
             .prompt = indexBelow<PromptId>(rows.integer(5), recording.study.prompts.size(), "prompt"),
             .width = indexBelow(rows.integer(6), 1'000'000, "width"),
             .repetition = indexBelow(rows.integer(7), 100'000'000, "repetition"),
             .finished = rows.integer(8) != 0,
             .idleBefore = enumNamed(rows.bytes(9), Witness::Refuted),
             .beganAtMs = rows.integer(10)});
    }
}

/// Before format 4, a round's aim was in the name of its block, such as "find: width 1 0, width 4".
void readAimsFromNames(Recording& recording) {
    static const Pattern name(R"(([a-z ]+): (\S+) .*, width (\d{1,6}))");
    for (Round& round : recording.rounds)
        if (const auto parts = name.groupsOf(round.block))
            round.aim = {enumNamed(parts->at(0), Purpose::Confirm), std::string(parts->at(1)),
                         std::stoi(std::string(parts->at(2)))};
}

void readAims(Database& database, Recording& recording) {
    if (database.scalar("PRAGMA user_version") < 4)
        return readAimsFromNames(recording);
    for (Rows rows = database.query("SELECT * FROM aims"); rows.next();)
        recording.rounds[indexBelow<RoundId>(rows.integer(0), recording.rounds.size(), "round")].aim = {
            enumNamed(rows.bytes(1), Purpose::Needs), rows.text(2), indexBelow(rows.integer(3), 1'000'000, "width")};
}

/// Unpacking and fingerprinting are most of the time that opening takes, so every core shares them.
std::vector<PayloadPtr> readPayloads(Database& database, const std::stop_token& stop) {
    std::vector<PayloadPtr> payloads;
    std::mutex mutex;
    Rows rows = database.query("SELECT id, packed FROM payloads ORDER BY id");
    bool more = true;
    std::size_t entries = 0;
    const auto work = [&] {
        for (std::unique_lock lock(mutex); std::exchange(more, false) && rows.next();) {
            throwIfStopped(stop);
            const std::size_t index = payloads.size();
            expectNextId(rows, index);
            payloads.emplace_back();
            const std::string packed = rows.text(1);
            more = true;
            lock.unlock();
            PayloadPtr payload = orContradiction([&] { return unpack(packed); });
            lock.lock();
            entries += payload->positions().entries.size() +
                       (payload->text().size() + payload->positions().pieces.size()) / 16;
            if (entries > MostEntries)
                throw Contradiction(fmt::format("it holds more than the limit of {} logprobs", grouped(MostEntries)));
            payloads[index] = std::move(payload);
        }
    };
    std::vector<std::future<void>> workers;
    for (unsigned count = std::clamp(std::thread::hardware_concurrency(), 1U, 8U); count > 0; --count)
        workers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : workers)
        worker.get();
    return payloads;
}

void readAnswers(Database& database, Recording& recording, const std::stop_token& stop) {
    const std::vector<PayloadPtr> payloads = readPayloads(database, stop);
    for (Rows rows = database.query("SELECT * FROM answers ORDER BY id"); rows.next();) {
        throwIfStopped(stop);
        expectNextId(rows, recording.answers.size());
        RecordedAnswer answer;
        answer.round = indexBelow<RoundId>(rows.integer(1), recording.rounds.size(), "round");
        answer.copy = indexBelow(rows.integer(2), 100'000'000, "copy");
        answer.prompt = indexBelow<PromptId>(rows.integer(3), recording.study.prompts.size(), "prompt");
        if (const Round& round = recording.rounds[answer.round];
            answer.prompt != round.prompt && round.probe != probe::AsSent)
            throw Contradiction("an answer is to another prompt than its round");
        answer.background = rows.integer(4) != 0;
        answer.variant = rows.text(5);
        answer.payload = payloads[indexBelow(rows.integer(6), payloads.size(), "payload")];
        answer.outcome = enumNamed(rows.bytes(7), Outcome::Abandoned);
        answer.error = rows.text(8);
        answer.httpStatus = static_cast<int>(rows.integer(9));
        answer.counts = {rows.maybeInteger(10), rows.maybeInteger(11), rows.maybeInteger(12),
                         rows.maybeInteger(13), rows.maybeReal(14),    rows.maybeReal(15)};
        answer.timing = {rows.integer(16),      rows.integer(17),      rows.maybeInteger(18),
                         rows.maybeInteger(19), rows.maybeInteger(20), rows.maybeInteger(21)};
        recording.rounds[answer.round].answers.push_back(recording.answers.nextId());
        recording.answers.push_back(std::move(answer));
    }
}

void readResponders(Database& database, Recording& recording) {
    if (database.scalar("PRAGMA user_version") < 2)
        return;
    for (Rows rows = database.query("SELECT * FROM responders"); rows.next();) {
        Answer& answer = recording.answers[indexBelow<AnswerId>(rows.integer(0), recording.answers.size(), "reply")];
        answer.responder = {rows.text(1), rows.text(2), rows.text(3)};
        answer.stamp = {rows.text(4), rows.maybeInteger(5), rows.integer(6) != 0};
    }
}

void readSavedRows(Database& database, Recording& recording) {
    if (!recording.saved)
        return;
    // The analysis finds an answer by its run and its row.
    const std::size_t prompts = recording.study.prompts.size();
    if (recording.study.arms.size() < 2 || prompts == 0 ||
        recording.answers.size() != recording.study.arms.size() * prompts || !recording.traces.empty())
        throw Contradiction("its saved runs do not all have the same rows");
    for (const AnswerId id : recording.answers.ids())
        if (recording.startOf(id).arm * prompts + recording.answers[id].prompt != static_cast<std::size_t>(id))
            throw Contradiction("its saved rows are out of order");
    for (Rows rows = database.query("SELECT * FROM saved_rows"); rows.next();)
        recording.answers[indexBelow<AnswerId>(rows.integer(0), recording.answers.size(), "saved row")].saved =
            std::make_shared<const SavedRow>(savedRowFromJson(parseJson(rows.bytes(1))));
}

void readAnswersMeasuredAnew(Database& database, Recording& recording) {
    if (database.scalar("PRAGMA user_version") < 6)
        return;
    for (Rows rows = database.query("SELECT * FROM measured_anew"); rows.next();) {
        RecordedTrace& trace = recording.traces[indexBelow<TraceId>(rows.integer(0), recording.traces.size(), "trace")];
        trace.withoutFusion = rows.integer(1) != 0;
        for (int column = 2; TracedAnswer & side : trace.sides)
            if (const std::string_view packed = rows.bytes(column++); !packed.empty())
                side.anew = orContradiction([&] { return unpack(packed); });
    }
}

void readTraces(Database& database, Recording& recording) {
    if (database.scalar("PRAGMA user_version") < 3)
        return;
    std::size_t room = LargestBody;
    for (Rows rows = database.query("SELECT * FROM traces ORDER BY id"); rows.next();) {
        expectNextId(rows, recording.traces.size());
        const auto answerAt = [&](int column) {
            return indexBelow<AnswerId>(rows.integer(column), recording.answers.size(), "traced answer");
        };
        const auto textAt = [&](int column) {
            try {
                std::string text = decompress(rows.bytes(column), room);
                room -= text.size();
                return text;
            } catch (const Error& failure) {
                throw Contradiction(fmt::format("in its traces, {}", failure.what()));
            }
        };
        const auto sideAt = [&](int column) {
            return TracedAnswer{answerAt(column), static_cast<int>(rows.integer(column + 1)),
                                indexBelow<std::size_t>(rows.integer(column + 2), MostEntries, "traced token"),
                                std::make_shared<const std::string>(textAt(column + 3))};
        };
        recording.traces.push_back({.asked = {answerAt(1), answerAt(2)},
                                    .cause = rows.text(3),
                                    .outcome = enumNamed(rows.bytes(4), TraceOutcome::Refused),
                                    .refusal = rows.text(5),
                                    .missingSide = indexBelow(rows.integer(6), 2, "side"),
                                    .replays = indexBelow(rows.integer(7), 1'000'000, "replay"),
                                    .sides = {sideAt(9), sideAt(13)},
                                    .closerLook = textAt(8)});
    }
    readAnswersMeasuredAnew(database, recording);
    for (const RecordedTrace& trace : recording.traces)
        for (const TracedAnswer& side : trace.sides)
            indexBelow(static_cast<std::int64_t>(side.tokens), recording.payloadOf(side).size() + 1, "traced token");
}

void readKernelMap(Database& database, Recording& recording) {
    constexpr std::size_t LargestMap = 64 * MiB;
    if (database.scalar("PRAGMA user_version") < 6)
        return;
    if (Rows rows = database.query("SELECT refusal, records FROM kernel_map"); rows.next())
        recording.map =
            orContradiction([&] { return parseKernelMap(decompress(rows.bytes(1), LargestMap), rows.text(0)); });
}

} // namespace

void createSchema(Database& database) {
    database.script(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = 1;{}", ApplicationId, Schema).c_str());
    migrate(database, {});
}

void putAim(Database& database, RoundId round, const Aim& aim) {
    if (aim.purpose != Purpose::None)
        database.run("INSERT OR REPLACE INTO aims VALUES(?, ?, ?, ?)", round, nameOf(aim.purpose), aim.probe,
                     aim.width);
}

void migrate(Database& database, const Recording& recording) {
    if (database.scalar("PRAGMA user_version") < 2)
        database.script(AddedInFormat2);
    if (database.scalar("PRAGMA user_version") < 3)
        database.script(AddedInFormat3);
    if (database.scalar("PRAGMA user_version") < 4) {
        database.script(AddedInFormat4);
        for (const RoundId id : recording.rounds.ids())
            putAim(database, id, recording.rounds[id].aim);
    }
    // Format 5 has the tables of format 4. Its studies and payloads can hold more.
    if (database.scalar("PRAGMA user_version") < 6)
        database.script(AddedInFormat6);
}

void checkFormat(Database& database, const Path& name) {
    if (database.scalar("PRAGMA application_id") != ApplicationId)
        throw Error(fmt::format("{} is a database, but not a Neartie recording. Check the path.", name.string()));
    const std::int64_t format = database.scalar("PRAGMA user_version");
    if (format > FormatVersion)
        throw Error(fmt::format("{} is in format {}, and this Neartie reads up to {}. Update to a newer Neartie.",
                                name.string(), format, FormatVersion));
    // SQLite reads a cut last page as zeros.
    if (database.fileSize() % std::max<std::int64_t>(database.scalar("PRAGMA page_size"), 1) != 0)
        database.corrupt("it is cut short");
    if (format < 1)
        database.corrupt("it has no format version");
}

Recording readRecording(Database& database, const std::stop_token& stop) {
    Recording recording;
    try {
        readMeta(database, recording);
        readStarts(database, recording);
        readRounds(database, recording);
        readAims(database, recording);
        readAnswers(database, recording, stop);
        readResponders(database, recording);
        readTraces(database, recording);
        readKernelMap(database, recording);
        readSavedRows(database, recording);
    } catch (const Contradiction& contradiction) {
        database.corrupt(contradiction.what());
    }
    return recording;
}

std::string capabilitiesToText(const Capabilities& capabilities) {
    std::vector<std::string> names;
    for (const auto& [name, flag] : CapabilityNames)
        if (capabilities.*flag)
            names.emplace_back(name);
    return join(names, " ");
}

std::string factsToText(const Facts& facts) {
    Json list = Json::array();
    for (const Fact& fact : facts)
        list.push_back(Json::array({fact.name, fact.value}));
    return dumpJson(list);
}

} // namespace neartie
