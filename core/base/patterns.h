#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace neartie {

/// A regular expression in RE2's syntax. It works on bytes, and takes linear time on any text.
class Pattern {
public:
    explicit Pattern(const std::string& expression);
    /// The expression that matches this very text.
    static std::string quoted(std::string_view text);

    bool matches(std::string_view text) const;
    bool occursIn(std::string_view text) const;
    /// The groups of a match of the whole text. A group that took no part in it is empty.
    std::optional<std::vector<std::string_view>> groupsOf(std::string_view text) const;
    /// What the first group holds in each match. The search goes on from the end of that group.
    std::vector<std::string_view> findAll(std::string_view text) const;
    /// The text with each of those replaced.
    std::string replaceAll(std::string_view text,
                           const std::function<std::string(std::string_view)>& replacement) const;

private:
    std::shared_ptr<const re2::RE2> m_compiled;
};

} // namespace neartie
