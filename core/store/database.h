#pragma once

#include "base/files.h"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace neartie {

struct Blob {
    std::string_view bytes;
};

/// The rows of one statement. What `bytes` gives lasts until the next row.
class Rows {
public:
    Rows(sqlite3_stmt* statement, const class Database& database) : m_statement(statement), m_database(database) {}
    ~Rows();
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;

    bool next();
    std::int64_t integer(int column) const;
    std::string_view bytes(int column) const;
    std::string text(int column) const { return std::string(bytes(column)); }
    std::optional<std::int64_t> maybeInteger(int column) const;
    std::optional<double> maybeReal(int column) const;

private:
    sqlite3_stmt* m_statement;
    const Database& m_database;
};

/// A SQLite connection for one thread at a time. Failures are Errors that name the file.
class Database {
public:
    enum class Access {
        Write,
        ReadImmutable, ///< Touches nothing beside the file, and so misses rows that are only in its sidecars.
    };

    /// `shownAs` names the file in errors, where `path` is a temporary copy.
    Database(const Path& path, Access access, const Path& shownAs = {});
    ~Database();
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    void script(const char* sql);

    template <typename... Values>
    Rows query(const char* sql, const Values&... values) {
        sqlite3_stmt* statement = prepare(sql);
        [[maybe_unused]] int place = 0;
        (bind(statement, ++place, values), ...);
        return {statement, *this};
    }

    template <typename... Values>
    void run(const char* sql, const Values&... values) {
        query(sql, values...).next();
    }

    std::int64_t fileSize() const;
    /// The first column of the first row, or 0.
    std::int64_t scalar(const char* sql);

    /// Commits what `work` does, or none of it.
    template <typename Work>
    void transaction(Work work) {
        script("BEGIN");
        try {
            work();
            script("COMMIT");
        } catch (...) {
            rollBack();
            throw;
        }
    }

    [[noreturn]] void fail() const;
    [[noreturn]] void corrupt(std::string_view what) const;

private:
    sqlite3_stmt* prepare(const char* sql);
    void rollBack();
    static void bind(sqlite3_stmt* statement, int place, std::nullopt_t);
    static void bind(sqlite3_stmt* statement, int place, std::int64_t value);
    static void bind(sqlite3_stmt* statement, int place, int value) { bind(statement, place, std::int64_t{value}); }
    static void bind(sqlite3_stmt* statement, int place, double value);
    static void bind(sqlite3_stmt* statement, int place, std::string_view value);
    static void bind(sqlite3_stmt* statement, int place, const std::string& value) {
        bind(statement, place, std::string_view(value));
    }
    static void bind(sqlite3_stmt* statement, int place, Blob value);

    template <typename T>
    static void bind(sqlite3_stmt* statement, int place, const std::optional<T>& value) {
        value ? bind(statement, place, *value) : bind(statement, place, std::nullopt);
    }

    Path m_name;
    sqlite3* m_connection = nullptr;
    std::map<std::string, sqlite3_stmt*, std::less<>> m_statements;
};

} // namespace neartie
