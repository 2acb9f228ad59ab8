#include "base/patterns.h"

#include <re2/re2.h>

#include <array>
#include <stdexcept>

namespace neartie {
namespace {

re2::StringPiece pieceOf(std::string_view text) {
    return {text.data(), text.size()};
}

} // namespace

Pattern::Pattern(const std::string& expression) : m_compiled(std::make_shared<const RE2>(expression, RE2::Latin1)) {
    if (!m_compiled->ok())
        throw std::logic_error(m_compiled->error());
}

std::string Pattern::quoted(std::string_view text) {
    return RE2::QuoteMeta(pieceOf(text));
}

bool Pattern::matches(std::string_view text) const {
    return RE2::FullMatch(pieceOf(text), *m_compiled);
}

bool Pattern::occursIn(std::string_view text) const {
    return RE2::PartialMatch(pieceOf(text), *m_compiled);
}

std::optional<std::vector<std::string_view>> Pattern::groupsOf(std::string_view text) const {
    std::vector<re2::StringPiece> pieces(m_compiled->NumberOfCapturingGroups() + 1);
    if (!m_compiled->Match(pieceOf(text), 0, text.size(), RE2::ANCHOR_BOTH, pieces.data(),
                           static_cast<int>(pieces.size())))
        return std::nullopt;
    std::vector<std::string_view> groups;
    for (std::size_t index = 1; index < pieces.size(); ++index)
        groups.emplace_back(pieces[index].data(), pieces[index].size());
    return groups;
}

std::vector<std::string_view> Pattern::findAll(std::string_view text) const {
    std::vector<std::string_view> found;
    std::array<re2::StringPiece, 2> match;
    for (std::size_t at = 0;
         at < text.size() && m_compiled->Match(pieceOf(text), at, text.size(), RE2::UNANCHORED, match.data(), 2);) {
        const re2::StringPiece& passed = match[1].empty() ? match[0] : match[1];
        at = std::max<std::size_t>(passed.data() + passed.size() - text.data(), at + 1);
        if (!match[1].empty())
            found.emplace_back(match[1].data(), match[1].size());
    }
    return found;
}

std::string Pattern::replaceAll(std::string_view text,
                                const std::function<std::string(std::string_view)>& replacement) const {
    std::string replaced;
    std::size_t copied = 0;
    for (const std::string_view each : findAll(text)) {
        const auto begin = static_cast<std::size_t>(each.data() - text.data());
        replaced.append(text.substr(copied, begin - copied)).append(replacement(each));
        copied = begin + each.size();
    }
    return replaced.append(text.substr(copied));
}

} // namespace neartie
