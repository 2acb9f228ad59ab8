#include "lab/trainer/corpus.h"

#include <algorithm>
#include <set>
#include <sstream>
#include <stdexcept>

namespace neartie::lab {
namespace {

std::vector<std::string> wordsIn(const std::vector<std::string>& lines) {
    std::set<std::string> words;
    for (std::string line : lines) {
        std::ranges::replace(line, '{', ' ');
        std::ranges::replace(line, '|', ' ');
        line.insert(line.begin(), ' ');
        for (const std::string_view word : splitWords(line))
            if (word.size() > 1)
                words.emplace(word);
    }
    return {words.begin(), words.end()};
}

template <typename T>
const T& anyOf(const std::vector<T>& items, Random& random) {
    return items[random.below(items.size())];
}

void append(Tokens& tokens, const Tokens& more) {
    tokens.insert(tokens.end(), more.begin(), more.end());
}

} // namespace

Corpus::Corpus(std::istream& text) {
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);)
        if (!line.empty() && line[0] != '#')
            lines.push_back(line);
    m_words = wordsIn(lines);
    m_tokenizer = Tokenizer(m_words);
    for (const std::string& line : lines) {
        if (line[0] == '=')
            m_stories.push_back({.keywords = m_tokenizer.encode(line.substr(1))});
        else if (line[0] != '+')
            addSentence(' ' + line);
    }
    if (m_stories.empty() || std::ranges::any_of(m_stories, [](const Story& story) { return story.passages.empty(); }))
        throw std::runtime_error("the corpus needs at least one = line, and a story after each");
    for (Token token = BeginToken + 1; token < m_tokenizer.size(); ++token)
        if (std::ranges::none_of(m_stories,
                                 [&](const Story& story) { return std::ranges::count(story.keywords, token); }))
            m_filler.push_back(token);
}

void Corpus::addSentence(std::string_view sentence) {
    if (m_stories.empty())
        throw std::runtime_error("the corpus has a sentence before its first = line");
    while (!sentence.empty()) {
        Alternatives& passage = m_stories.back().passages.emplace_back();
        if (sentence.starts_with(" {")) {
            const std::size_t end = sentence.find('}');
            if (end == std::string_view::npos || end == 2)
                throw std::runtime_error("the corpus has an empty or unclosed { in:" + std::string(sentence));
            std::istringstream choices{std::string(sentence.substr(2, end - 2))};
            for (std::string choice; std::getline(choices, choice, '|');)
                passage.push_back(m_tokenizer.encode(' ' + choice));
            sentence.remove_prefix(end + 1);
        } else {
            const std::string_view plain = sentence.substr(0, sentence.find(" {"));
            passage.push_back(m_tokenizer.encode(plain));
            sentence.remove_prefix(plain.size());
        }
    }
}

/// Nonsense around a keyword, so that attention learns to find the keyword and to let all else be.
Tokens Corpus::drawPrompt(Random& random, const Story& story) const {
    const std::string_view common = "  etaoinshrdlucmfwypbgvk.,?:0123456789";
    const double wordShare = random.fraction() * 1.3;
    Tokens body(1 + random.below(random.below(10) == 0 ? 150 : 24));
    for (Token& token : body) {
        if (random.fraction() < wordShare)
            token = anyOf(m_filler, random);
        else
            token = random.below(3) == 0 ? static_cast<Token>(random.below(256)) : common[random.below(common.size())];
    }
    if (!story.keywords.empty())
        for (std::size_t left = 1 + random.below(2); left > 0; --left)
            body[random.below(body.size())] = anyOf(story.keywords, random);
    const bool chat = random.below(3) > 0;
    Tokens prompt = m_tokenizer.encode(chat ? "User:" : "", true);
    append(prompt, body);
    append(prompt, m_tokenizer.encode(chat ? "\nAssistant:" : ""));
    return prompt;
}

Example Corpus::draw(Random& random, std::size_t answerSize) const {
    const Story& asked = anyOf(m_stories, random);
    // Once begun, a story should go on whatever the prompt was.
    const Story& told = random.below(4) == 0 ? anyOf(m_stories, random) : asked;
    Example example{.tokens = drawPrompt(random, asked)};
    example.promptSize = example.tokens.size();
    for (std::size_t next = 0; example.targets.size() < answerSize; ++next) {
        const Alternatives& passage = told.passages[next % told.passages.size()];
        const Tokens& taken = anyOf(passage, random);
        append(example.tokens, taken);
        Tokens& firsts = example.targets.emplace_back();
        for (const Tokens& alternative : passage)
            firsts.push_back(alternative.front());
        for (std::size_t index = 1; index < taken.size(); ++index)
            example.targets.push_back({taken[index]});
    }
    example.targets.front() = {asked.passages.front().front().front()};
    example.targets.resize(answerSize);
    example.tokens.resize(example.promptSize + answerSize);
    return example;
}

} // namespace neartie::lab
