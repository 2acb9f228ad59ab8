#pragma once

#include "report/document.h"

namespace neartie {

struct FoldedLog {
    std::string title;
    std::string text;
};

inline constexpr std::size_t LongestIssue = 60'000;

/// In GitHub's Markdown, with no more than so many rows.
std::string toMarkdown(const Table& table, std::size_t mostRows = SIZE_MAX);

/// Facts for an issue, in GitHub's Markdown and under its limit on length. The description is left to the user.
std::string toIssue(const Document& document, const std::vector<FoldedLog>& logs);

} // namespace neartie
