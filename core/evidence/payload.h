#pragma once

#include "base/sha256.h"
#include "evidence/logprob.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

namespace neartie {

/// What the evidence can show, weakest first.
enum class Grade : std::uint8_t { Text, Tokens, Decimals, Bits };
std::string_view nameOf(Grade grade);

inline constexpr std::int32_t NoId = -1;

/// A chosen token, or one of its top-k alternatives.
struct Entry {
    std::int32_t id = NoId;
    std::uint32_t piece = 0; ///< Which of the payload's byte strings; see Payload::bytes.
    Logprob logprob;
};

/// The numbers of an answer, position by position. They are flat arrays, because a recording holds millions of entries.
struct Positions {
    bool rounded = false;                 ///< The server printed six decimals or fewer.
    std::vector<Entry> entries;           ///< For each position: the chosen entry, then its top-k.
    std::vector<std::uint32_t> ends;      ///< For each position: where its entries end.
    std::string pieces;                   ///< The distinct byte strings, end to end.
    std::vector<std::uint32_t> pieceEnds; ///< Where each of them ends.
};

/// Generated text. A position is a token, and its numbers are logprobs.
struct Tokens : Positions {};

/// Positions that do not depend on each other, so that two answers' are matched by their names.
struct NamedPositions : Positions {
    std::vector<std::uint32_t> labels; ///< For each position: the piece that names it.
};

/// A decision server's answer. A position is a question, its entries are the choice and then the options, and its
/// numbers are probabilities.
struct Choices : NamedPositions {};

/// Embeddings, or a reranker's scores, which are vectors of one component. A position is an input, named by its place
/// in the prompt's own list. Its top-k are the components, and its chosen entry repeats the first of them.
struct Vectors : NamedPositions {};

/// What an answer holds. AnswerKind names the alternatives in the same order, and answer_kinds.h says what each needs.
using Content = std::variant<Tokens, Choices, Vectors>;
enum class AnswerKind : std::uint8_t { Tokens, Choices, Vectors };

/// What one kind of answer can do, and the words for its parts. Other code asks this, and does not test for a kind.
struct KindTraits {
    /// It is made token by token, so it has a length that a request can set, and two answers can fork.
    bool isGenerated = false;
    /// Each position is a question, with a probability for each of its options.
    bool hasOptions = false;
    /// Each position is one of the request's inputs, so the request can be sent with fewer inputs or with others.
    bool hasInputs = false;
    // The comments give the words for generated text.
    std::string_view position; ///< "position"
    std::string_view entry;    ///< "token"
    std::string_view number;   ///< "logprob"
    std::string_view drift;    ///< "drift"
    std::string_view topDrift; ///< "drift among the likeliest tokens"
    /// Clauses for the two ways in which answers differ: in what a user reads, or only in their numbers.
    std::string_view resultChanged, onlyNumbersChanged;
};

const KindTraits& traitsOf(AnswerKind kind);

/// Tokens have no labels.
Content contentOf(AnswerKind kind, NamedPositions positions);

/// The experts that a server says it chose. Both are empty if it does not say.
struct RoutedExperts {
    std::string hash;
    std::string array; ///< The NumPy file, if they came as one.
};

/// The content of one answer. It is immutable, and answers with one fingerprint share it.
class Payload {
public:
    /// `ending` is "stop", "length", another word of the server's, or empty. Throws Error if the arrays of `content`
    /// contradict each other.
    Payload(Content content, std::string text, std::string ending, RoutedExperts experts = {});
    // It points into itself.
    Payload(const Payload&) = delete;
    Payload& operator=(const Payload&) = delete;

    static std::shared_ptr<const Payload> empty();

    const Content& content() const { return m_content; }
    AnswerKind kind() const { return static_cast<AnswerKind>(m_content.index()); }
    const KindTraits& traits() const { return traitsOf(kind()); }
    const Positions& positions() const { return m_positions; }

    /// The number of positions: 0 for an answer that has only text.
    std::size_t size() const { return m_positions.ends.size(); }
    const Entry& chosen(std::size_t position) const { return m_positions.entries[begin(position)]; }
    std::span<const Entry> top(std::size_t position) const {
        return std::span(m_positions.entries)
            .subspan(begin(position) + 1, m_positions.ends[position] - begin(position) - 1);
    }
    /// May be empty, or part of a character.
    std::string_view bytes(const Entry& entry) const { return piece(entry.piece); }
    /// Empty for Tokens.
    std::span<const std::uint32_t> labels() const;
    std::string_view label(std::size_t position) const;
    std::optional<std::size_t> positionOf(std::string_view question) const;

    const std::string& text() const { return m_text; }
    const std::string& ending() const { return m_ending; }

    const RoutedExperts& experts() const { return m_experts; }

    /// Top-1 minus top-2, where both were measured. Vectors have none.
    std::optional<double> margin(std::size_t position) const;

    Grade grade() const { return m_grade; }
    bool hasIds() const { return m_hasIds; }
    /// Whether a chosen token lacks its logprob, or there are no tokens. Two such answers can agree though their
    /// fingerprints differ.
    bool hasGaps() const { return m_hasGaps; }
    /// False if the server gave its tokens only as ids.
    bool hasBytes() const { return !m_positions.pieces.empty(); }
    const Digest& fingerprint() const { return m_fingerprint; }

private:
    std::size_t begin(std::size_t position) const { return position == 0 ? 0 : m_positions.ends[position - 1]; }
    std::string_view piece(std::uint32_t index) const;
    void validate() const;
    Digest hash() const;

    Content m_content;
    const Positions& m_positions;
    std::string m_text;
    std::string m_ending;
    RoutedExperts m_experts;
    Grade m_grade = Grade::Text;
    bool m_hasIds = false;
    bool m_hasGaps = false;
    Digest m_fingerprint{};
};

using PayloadPtr = std::shared_ptr<const Payload>;

/// Builds a payload position by position. It makes Tokens, unless `hold` is called first.
class PayloadBuilder {
public:
    void hold(AnswerKind kind) { m_kind = kind; }
    /// Reads a printed logprob, and notes whether the server rounds.
    Logprob read(double printed);
    void addToken(std::int32_t id, std::string_view bytes, Logprob logprob);
    /// Adds an alternative to the last token.
    void addTop(std::int32_t id, std::string_view bytes, Logprob logprob);
    void addLabel(std::string_view label) { m_positions.labels.push_back(intern(label)); }
    void appendText(std::string_view text) { m_text += text; }
    void setText(std::string text) { m_text = std::move(text); }
    /// Adds the tokens and the text of another answer.
    void append(const Payload& other);
    void setEnding(std::string ending) { m_ending = std::move(ending); }

    /// Takes the experts as the server spells them. A stream may give them in several parts.
    void addExperts(std::string_view spelled);
    void setArrayOfExperts(std::string file) { m_experts.array = std::move(file); }

    std::size_t size() const { return m_positions.ends.size(); }
    const std::string& text() const { return m_text; }
    PayloadPtr build() &&;

private:
    void markPlaceholders();
    std::uint32_t intern(std::string_view bytes);

    AnswerKind m_kind = AnswerKind::Tokens;
    NamedPositions m_positions;
    std::string m_text;
    std::string m_ending;
    RoutedExperts m_experts;
    std::unordered_map<std::string, std::uint32_t> m_pieces;
    bool m_sawLongNumber = false;
    bool m_sawInexactNumber = false;
};

} // namespace neartie
