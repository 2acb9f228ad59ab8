#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neartie::lab {

using Token = int;
using Tokens = std::vector<Token>;

/// Ids 0 to 255 are bytes. This one begins a text and spells nothing. The known words follow it.
inline constexpr Token BeginToken = 256;

/// Cuts text into words, each with the space before it, and single bytes.
std::vector<std::string_view> splitWords(std::string_view text);

/// A known word is one token and all else is spelled in bytes, so no text is lost.
class Tokenizer {
public:
    explicit Tokenizer(const std::vector<std::string>& words);

    Tokens encode(std::string_view text, bool withBegin = false) const;
    std::string decode(std::span<const Token> tokens) const;
    const std::string& piece(Token token) const { return m_pieces.at(token); }
    int size() const { return static_cast<int>(m_pieces.size()); }

private:
    std::vector<std::string> m_pieces;
    std::map<std::string, Token, std::less<>> m_words;
};

} // namespace neartie::lab
