#include "store/key_reader.h"

#include "base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace neartie {
namespace {

bool fitsInt(const Json& value) {
    const auto number = integerOf(value);
    return number && *number >= std::numeric_limits<int>::min() && *number <= std::numeric_limits<int>::max();
}

} // namespace

KeyReader::KeyReader(const Json& table, std::string path) : m_table(table), m_path(std::move(path)) {
    if (!table.is_object())
        throw KeyError(m_path, fmt::format("`{}` must be a table.", m_path));
}

const Json* KeyReader::find(const std::string& key) {
    m_known.push_back(key);
    return m_table.contains(key) ? &member(m_table, key) : nullptr;
}

void KeyReader::expect(const std::string& key, bool holds, std::string_view what) const {
    if (!holds)
        throw KeyError(pathOf(key), fmt::format("`{}` must be {}, not {}.", key, what,
                                                shortened(dumpJson(member(m_table, key)), 40)));
}

void KeyReader::read(const std::string& key, std::string& target) {
    if (const Json* value = find(key)) {
        expect(key, value->is_string(), "text in quotes");
        target = textOf(*value);
    }
}

void KeyReader::read(const std::string& key, bool& target) {
    if (const Json* value = find(key)) {
        expect(key, value->is_boolean(), "true or false");
        target = value->get<bool>();
    }
}

void KeyReader::read(const std::string& key, int& target) {
    if (const Json* value = find(key)) {
        expect(key, fitsInt(*value), value->is_number_integer() ? "a smaller number" : "a whole number");
        target = value->get<int>();
    }
}

void KeyReader::read(const std::string& key, std::int64_t& target) {
    if (const Json* value = find(key)) {
        expect(key, value->is_number_integer(), "a whole number");
        target = value->get<std::int64_t>();
    }
}

void KeyReader::read(const std::string& key, double& target) {
    if (const Json* value = find(key)) {
        expect(key, value->is_number(), "a number");
        target = value->get<double>();
    }
}

void KeyReader::read(const std::string& key, std::vector<int>& target) {
    if (const Json* value = find(key)) {
        expect(key, value->is_array() && std::all_of(value->begin(), value->end(), fitsInt),
               "a list of whole numbers, such as [1, 2, 4]");
        target = value->get<std::vector<int>>();
    }
}

void KeyReader::read(const std::string& key, std::vector<std::string>& target) {
    if (const Json* value = find(key)) {
        expect(key, value->is_array() && std::all_of(value->begin(), value->end(), std::mem_fn(&Json::is_string)),
               R"(a list of texts, such as ["a", "b"])");
        target = value->get<std::vector<std::string>>();
    }
}

void KeyReader::read(const std::string& key, std::map<std::string, std::string>& target) {
    if (const Json* value = find(key)) {
        expect(key, value->is_object(), R"(a table, such as { NAME = "value" })");
        for (const auto& [name, each] : value->items()) {
            if (!each.is_string() && !each.is_number_integer())
                throw KeyError(pathOf(key) + "." + name, fmt::format("`{}` must be text in quotes.", name));
            target[name] = each.is_string() ? textOf(each) : dumpJson(each);
        }
    }
}

void KeyReader::with(const std::string& key, const std::function<void(const Json&)>& use) {
    try {
        if (const Json* value = find(key))
            use(*value);
    } catch (const KeyError&) {
        throw;
    } catch (const Error& failure) {
        throw KeyError(pathOf(key), fmt::format("`{}`: {}", key, failure.what()));
    }
}

void KeyReader::within(const std::string& key, const std::function<void(KeyReader&)>& use) {
    if (const Json* value = find(key)) {
        KeyReader inner(*value, pathOf(key));
        use(inner);
        inner.finish();
    }
}

void KeyReader::finish() const {
    for (const auto& [key, value] : m_table.items()) {
        if (std::ranges::find(m_known, key) != m_known.end())
            continue;
        // In TOML a key belongs to the last header above it, which surprises people.
        const bool belongsAtTop =
            !m_path.empty() && contains(" probes starts rounds widths prompts warmup ", " " + key + " ");
        throw KeyError(pathOf(key),
                       belongsAtTop ? fmt::format("Unknown key `{}` here. Move it above the first [table].", key)
                                    : fmt::format("Unknown key `{}`. Did you mean `{}`?", key, nearest(key, m_known)));
    }
}

} // namespace neartie
