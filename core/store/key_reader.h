#pragma once

#include "base/error.h"
#include "base/json.h"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// A fault in one key of a study. `path` is as in "arm.0.request.max_tokens".
class KeyError : public Error {
public:
    KeyError(std::string keyPath, const std::string& message) : Error(message), path(std::move(keyPath)) {}
    std::string path;
};

/// Reads one table of a study, and refuses wrong types and unknown keys. An absent key leaves its target alone.
class KeyReader {
public:
    KeyReader(const Json& table, std::string path);

    void read(const std::string& key, std::string& target);
    void read(const std::string& key, bool& target);
    void read(const std::string& key, int& target);
    void read(const std::string& key, std::int64_t& target);
    void read(const std::string& key, double& target);
    void read(const std::string& key, std::vector<int>& target);
    void read(const std::string& key, std::vector<std::string>& target);
    void read(const std::string& key, std::map<std::string, std::string>& target);

    template <typename T>
    void read(const std::string& key, std::optional<T>& target) {
        if (find(key) != nullptr)
            read(key, target.emplace());
    }

    /// Gives the value to `use`, whose Error becomes this key's.
    void with(const std::string& key, const std::function<void(const Json&)>& use);
    /// Reads a table within this one.
    void within(const std::string& key, const std::function<void(KeyReader&)>& use);
    /// Refuses any key that was not asked for.
    void finish() const;

    std::string pathOf(const std::string& key) const { return m_path.empty() ? key : m_path + "." + key; }

private:
    const Json* find(const std::string& key);
    void expect(const std::string& key, bool holds, std::string_view what) const;

    const Json& m_table;
    std::string m_path;
    std::vector<std::string> m_known;
};

} // namespace neartie
