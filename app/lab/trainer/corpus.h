#pragma once

#include "base/random.h"
#include "lab/engine/tokenizer.h"

#include <istream>

namespace neartie::lab {

/// A prompt and the beginning of an answer.
struct Example {
    Tokens tokens;
    std::size_t promptSize = 0;
    std::vector<Tokens> targets; ///< For each token of the answer, all that were equally likely in its place.
};

/// The stories of resources/lab/corpus.txt, which explains its own format.
class Corpus {
public:
    explicit Corpus(std::istream& text);

    const std::vector<std::string>& words() const { return m_words; }
    Example draw(Random& random, std::size_t answerSize) const;

private:
    using Alternatives = std::vector<Tokens>;
    struct Story {
        Tokens keywords;
        std::vector<Alternatives> passages;
    };

    void addSentence(std::string_view sentence);
    Tokens drawPrompt(Random& random, const Story& story) const;

    std::vector<std::string> m_words;
    Tokenizer m_tokenizer{{}};
    std::vector<Story> m_stories;
    Tokens m_filler; ///< Words that call for no story.
};

} // namespace neartie::lab
