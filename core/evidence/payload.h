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

/// The content of one answer. It is immutable, and answers with one fingerprint share it.
///
/// A decision server's answer has the same shape: each question is a position with a label, its choice is the chosen
/// entry, its options are the top list, and the numbers are probabilities.
class Payload {
public:
    enum class Kind : std::uint8_t { Tokens, Distributions };

    /// Flat arrays, because a recording holds millions of entries.
    struct Columns {
        Kind kind = Kind::Tokens;
        bool rounded = false; ///< The server printed six decimals or fewer.
        std::string text;
        std::string ending;                   ///< "stop", "length", another word of the server's, or empty.
        std::vector<Entry> entries;           ///< For each position: the chosen entry, then its top-k.
        std::vector<std::uint32_t> ends;      ///< For each position: where its entries end.
        std::string pieces;                   ///< The distinct byte strings, end to end.
        std::vector<std::uint32_t> pieceEnds; ///< Where each of them ends.
        std::vector<std::uint32_t> labels;    ///< For each position of Distributions: the piece that names it.
    };

    /// Throws Error if the columns contradict each other.
    explicit Payload(Columns columns);
    static std::shared_ptr<const Payload> empty();

    Kind kind() const { return m_columns.kind; }
    /// The number of positions: 0 for an answer that has only text.
    std::size_t size() const { return m_columns.ends.size(); }
    const Entry& chosen(std::size_t position) const { return m_columns.entries[begin(position)]; }
    std::span<const Entry> top(std::size_t position) const {
        return std::span(m_columns.entries)
            .subspan(begin(position) + 1, m_columns.ends[position] - begin(position) - 1);
    }
    /// May be empty, or part of a character.
    std::string_view bytes(const Entry& entry) const { return piece(entry.piece); }
    std::string_view label(std::size_t position) const;
    std::optional<std::size_t> positionOf(std::string_view question) const;
    const std::string& text() const { return m_columns.text; }
    const std::string& ending() const { return m_columns.ending; }

    /// Top-1 minus top-2, where both were measured.
    std::optional<double> margin(std::size_t position) const;
    Grade grade() const { return m_grade; }
    bool hasIds() const { return m_hasIds; }
    const Digest& fingerprint() const { return m_fingerprint; }
    const Columns& columns() const { return m_columns; }

private:
    std::size_t begin(std::size_t position) const { return position == 0 ? 0 : m_columns.ends[position - 1]; }
    std::string_view piece(std::uint32_t index) const;
    void validate() const;
    Digest hash() const;

    Columns m_columns;
    Grade m_grade = Grade::Text;
    bool m_hasIds = false;
    Digest m_fingerprint{};
};

using PayloadPtr = std::shared_ptr<const Payload>;

/// Builds a payload position by position.
class PayloadBuilder {
public:
    void setKind(Payload::Kind kind) { m_columns.kind = kind; }

    /// Reads a printed logprob, and notes whether the server rounds.
    Logprob read(double printed);
    void addToken(std::int32_t id, std::string_view bytes, Logprob logprob);
    /// Adds an alternative to the last token.
    void addTop(std::int32_t id, std::string_view bytes, Logprob logprob);
    void addLabel(std::string_view label) { m_columns.labels.push_back(intern(label)); }
    void appendText(std::string_view text) { m_columns.text += text; }
    void setEnding(std::string ending) { m_columns.ending = std::move(ending); }

    std::size_t size() const { return m_columns.ends.size(); }
    const std::string& text() const { return m_columns.text; }
    PayloadPtr build() &&;

private:
    void markPlaceholders();
    std::uint32_t intern(std::string_view bytes);

    Payload::Columns m_columns;
    std::unordered_map<std::string, std::uint32_t> m_pieces;
    bool m_sawLongNumber = false;
    bool m_sawInexactNumber = false;
};

} // namespace neartie
