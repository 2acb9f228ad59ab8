#include "store/database.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace neartie {

Rows::~Rows() {
    sqlite3_reset(m_statement);
}

bool Rows::next() {
    const int result = sqlite3_step(m_statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        m_database.fail();
    return result == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const {
    return sqlite3_column_int64(m_statement, column);
}

std::string_view Rows::bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(m_statement, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(m_statement, column))};
}

std::optional<std::int64_t> Rows::maybeInteger(int column) const {
    return sqlite3_column_type(m_statement, column) == SQLITE_NULL ? std::nullopt : std::optional(integer(column));
}

std::optional<double> Rows::maybeReal(int column) const {
    if (sqlite3_column_type(m_statement, column) == SQLITE_NULL)
        return std::nullopt;
    return sqlite3_column_double(m_statement, column);
}

Database::Database(const Path& path, Access access, const Path& shownAs) : m_name(shownAs.empty() ? path : shownAs) {
    std::string uri = "file://";
    for (const unsigned char letter : std::filesystem::absolute(path).string())
        uri += std::isalnum(letter) != 0 || letter == '/' ? std::string(1, letter) : fmt::format("%{:02X}", letter);
    const bool write = access == Access::Write;
    uri += write ? "" : "?immutable=1";
    const int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | (write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    if (sqlite3_open_v2(uri.c_str(), &m_connection, flags, nullptr) != SQLITE_OK) {
        const std::string reason = sqlite3_errmsg(m_connection);
        sqlite3_close(m_connection);
        throw Error(fmt::format("Cannot open {}: {}. Check the path and its permissions.", m_name.string(), reason));
    }
    // A stranger's file must not be able to run anything of its own.
    for (const int feature :
         {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_TRUSTED_SCHEMA})
        sqlite3_db_config(m_connection, feature, 0, nullptr);
    sqlite3_drop_modules(m_connection, nullptr);
    sqlite3_busy_timeout(m_connection, 5000);
}

Database::~Database() {
    for (const auto& [sql, statement] : m_statements)
        sqlite3_finalize(statement);
    sqlite3_close(m_connection);
}

void Database::script(const char* sql) {
    if (sqlite3_exec(m_connection, sql, nullptr, nullptr, nullptr) != SQLITE_OK)
        fail();
}

std::int64_t Database::fileSize() const {
    return static_cast<std::int64_t>(std::filesystem::file_size(sqlite3_db_filename(m_connection, "main")));
}

std::int64_t Database::scalar(const char* sql) {
    Rows rows = query(sql);
    return rows.next() ? rows.integer(0) : 0;
}

void Database::rollBack() {
    sqlite3_exec(m_connection, "ROLLBACK", nullptr, nullptr, nullptr);
}

sqlite3_stmt* Database::prepare(const char* sql) {
    if (const auto known = m_statements.find(sql); known != m_statements.end())
        return known->second;
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(m_connection, sql, -1, &statement, nullptr) != SQLITE_OK)
        fail();
    return m_statements[sql] = statement;
}

void Database::fail() const {
    const int code = sqlite3_errcode(m_connection);
    const std::string reason = sqlite3_errmsg(m_connection);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        corrupt(reason);
    throw Error(
        fmt::format("Cannot use the recording {}: {}. Check that its disk has room and can be written; what was "
                    "measured before is kept.",
                    m_name.string(), reason));
}

void Database::corrupt(std::string_view what) const {
    throw Error(fmt::format("The recording {} is damaged: {}. Get another copy of it.", m_name.string(), what));
}

void Database::bind(sqlite3_stmt* statement, int place, std::nullopt_t) {
    sqlite3_bind_null(statement, place);
}

void Database::bind(sqlite3_stmt* statement, int place, std::int64_t value) {
    sqlite3_bind_int64(statement, place, value);
}

void Database::bind(sqlite3_stmt* statement, int place, double value) {
    sqlite3_bind_double(statement, place, value);
}

void Database::bind(sqlite3_stmt* statement, int place, std::string_view value) {
    sqlite3_bind_text64(statement, place, value.empty() ? "" : value.data(), value.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
}

void Database::bind(sqlite3_stmt* statement, int place, Blob value) {
    sqlite3_bind_blob64(statement, place, value.bytes.empty() ? "" : value.bytes.data(), value.bytes.size(),
                        SQLITE_TRANSIENT);
}

} // namespace neartie
