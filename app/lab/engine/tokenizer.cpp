#include "lab/engine/tokenizer.h"

namespace neartie::lab {

std::vector<std::string_view> splitWords(std::string_view text) {
    const auto isLetter = [](char each) { return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z'); };
    std::vector<std::string_view> words;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text[0] == ' ' || isLetter(text[0]))
            while (length < text.size() && isLetter(text[length]))
                ++length;
        words.push_back(text.substr(0, length));
        text.remove_prefix(length);
    }
    return words;
}

Tokenizer::Tokenizer(const std::vector<std::string>& words) {
    for (int byte = 0; byte < BeginToken; ++byte)
        m_pieces.emplace_back(1, static_cast<char>(byte));
    m_pieces.emplace_back();
    for (const std::string& word : words) {
        m_words.emplace(word, size());
        m_pieces.push_back(word);
    }
}

Tokens Tokenizer::encode(std::string_view text, bool withBegin) const {
    Tokens tokens;
    if (withBegin)
        tokens.push_back(BeginToken);
    for (const std::string_view word : splitWords(text)) {
        if (const auto known = m_words.find(word); known != m_words.end())
            tokens.push_back(known->second);
        else
            for (const char byte : word)
                tokens.push_back(static_cast<unsigned char>(byte));
    }
    return tokens;
}

std::string Tokenizer::decode(std::span<const Token> tokens) const {
    std::string text;
    for (const Token token : tokens)
        text += piece(token);
    return text;
}

} // namespace neartie::lab
