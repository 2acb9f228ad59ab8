#include "evidence/payload.h"

#include "base/error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <set>

namespace neartie {
namespace {

static_assert(std::endian::native == std::endian::little, "fingerprints and packed payloads are little-endian");

/// Feeds tagged, length-prefixed fields to SHA-256, in blocks.
class FieldHasher {
public:
    void bytes(char tag, std::string_view value) {
        number(tag, static_cast<std::uint64_t>(value.size()));
        flush();
        m_hash.update(value);
    }

    template <typename Number>
    void number(char tag, Number value) {
        if (m_used + 2 + sizeof value > m_block.size())
            flush();
        m_block[m_used] = tag;
        m_block[m_used + 1] = sizeof value;
        std::memcpy(&m_block[m_used + 2], &value, sizeof value);
        m_used += 2 + sizeof value;
    }

    Digest finish() {
        flush();
        return m_hash.finish();
    }

private:
    void flush() {
        m_hash.update({m_block.data(), m_used});
        m_used = 0;
    }

    Sha256 m_hash;
    std::array<char, 8192> m_block{};
    std::size_t m_used = 0;
};

/// Some servers fill in logprobs without computing them, such as 0 for the chosen token and -9999 for every other.
bool takesOnlyTwoValues(const std::vector<Entry>& entries) {
    std::set<std::uint64_t> values;
    for (auto entry = entries.begin(); entry != entries.end() && values.size() <= 2; ++entry)
        if (!entry->logprob.missing())
            values.insert(entry->logprob.bits());
    // One token with one alternative has only two values anyway.
    return values.size() <= 2 && entries.size() > 3;
}

} // namespace

std::string_view nameOf(Grade grade) {
    constexpr std::array<std::string_view, 4> names{"text", "tokens", "decimals", "bits"};
    return names.at(static_cast<std::size_t>(grade));
}

Content contentOf(AnswerKind kind, NamedPositions positions) {
    switch (kind) {
    case AnswerKind::Choices:
        return Choices{std::move(positions)};
    case AnswerKind::Vectors:
        return Vectors{std::move(positions)};
    case AnswerKind::Tokens:
        break;
    }
    return Tokens{static_cast<Positions&&>(positions)};
}

Payload::Payload(Content content, std::string text, std::string ending, RoutedExperts experts)
    : m_content(std::move(content)),
      m_positions(std::visit([](const Positions& each) -> const Positions& { return each; }, m_content)),
      m_text(std::move(text)), m_ending(std::move(ending)), m_experts(std::move(experts)) {
    validate();
    std::size_t measured = 0;
    for (std::size_t position = 0; position < size(); ++position) {
        measured += chosen(position).logprob.measured() ? 1 : 0;
        m_hasIds = m_hasIds || chosen(position).id != NoId;
        m_hasGaps = m_hasGaps || chosen(position).logprob.missing();
    }
    m_hasGaps = kind() == AnswerKind::Tokens && (m_hasGaps || size() == 0);
    const bool filledIn = kind() == AnswerKind::Tokens && takesOnlyTwoValues(m_positions.entries);
    // Under speculation a few tokens keep their logprobs, which is too little to claim bits on.
    if (size() > 0)
        m_grade = measured * 2 < size() || filledIn ? Grade::Tokens
                  : m_positions.rounded             ? Grade::Decimals
                                                    : Grade::Bits;
    m_fingerprint = hash();
}

std::shared_ptr<const Payload> Payload::empty() {
    static const auto nothing = std::make_shared<const Payload>(Tokens(), "", "");
    return nothing;
}

void Payload::validate() const {
    const Positions& all = m_positions;
    const auto isPiece = [&](std::uint32_t index) { return index < all.pieceEnds.size(); };
    const bool sound =
        std::ranges::adjacent_find(all.ends, std::greater_equal()) == all.ends.end() &&
        (all.ends.empty() ? all.entries.empty() : all.ends.front() > 0 && all.ends.back() == all.entries.size()) &&
        std::ranges::is_sorted(all.pieceEnds) && (all.pieceEnds.empty() || all.pieceEnds.back() == all.pieces.size()) &&
        std::ranges::all_of(all.entries, isPiece, &Entry::piece) && std::ranges::all_of(labels(), isPiece) &&
        labels().size() == (kind() == AnswerKind::Tokens ? 0 : size());
    if (!sound)
        throw Error("an answer's tokens contradict each other");
}

Digest Payload::hash() const {
    FieldHasher hasher;
    const auto add = [&](const Entry& entry) {
        if (entry.id == NoId)
            hasher.bytes('b', bytes(entry));
        else
            hasher.number('i', entry.id);
        hasher.number('v', entry.logprob.bits());
    };
    for (std::size_t position = 0; position < size(); ++position) {
        if (!labels().empty())
            hasher.bytes('q', label(position));
        hasher.number('k', static_cast<std::uint32_t>(top(position).size()));
        add(chosen(position));
        std::ranges::for_each(top(position), add);
    }
    hasher.bytes('t', text());
    hasher.bytes('e', ending());
    if (!m_experts.hash.empty())
        hasher.bytes('x', m_experts.hash);
    return hasher.finish();
}

std::string_view Payload::piece(std::uint32_t index) const {
    const std::uint32_t first = index == 0 ? 0 : m_positions.pieceEnds[index - 1];
    return std::string_view(m_positions.pieces).substr(first, m_positions.pieceEnds[index] - first);
}

std::span<const std::uint32_t> Payload::labels() const {
    return kind() == AnswerKind::Tokens ? std::span<const std::uint32_t>()
                                        : std::span(static_cast<const NamedPositions&>(m_positions).labels);
}

std::string_view Payload::label(std::size_t position) const {
    return position < labels().size() ? piece(labels()[position]) : std::string_view();
}

std::optional<std::size_t> Payload::positionOf(std::string_view question) const {
    for (std::size_t position = 0; position < labels().size(); ++position)
        if (label(position) == question)
            return position;
    return std::nullopt;
}

std::optional<double> Payload::margin(std::size_t position) const {
    if (kind() == AnswerKind::Vectors)
        return std::nullopt;
    double first = -std::numeric_limits<double>::infinity();
    double second = first;
    for (const Entry& entry : top(position)) {
        if (!entry.logprob.measured())
            continue;
        second = std::max(second, std::min(first, entry.logprob.value()));
        first = std::max(first, entry.logprob.value());
    }
    return std::isfinite(second) ? std::optional(first - second) : std::nullopt;
}

Logprob PayloadBuilder::read(double printed) {
    Logprob logprob = m_kind == AnswerKind::Choices ? Logprob::exactly(printed) : Logprob::fromPrinted(printed);
    // No component of a vector stands in for minus infinity.
    if (m_kind == AnswerKind::Vectors && logprob == Logprob::minusInfinity())
        logprob = Logprob::exactly(-Logprob::fromPrinted(-printed).value());
    if (logprob.measured()) {
        m_sawLongNumber = m_sawLongNumber || std::round(printed * 1e6) / 1e6 != printed;
        m_sawInexactNumber = m_sawInexactNumber || static_cast<float>(printed) != printed;
    }
    return logprob;
}

void PayloadBuilder::addToken(std::int32_t id, std::string_view bytes, Logprob logprob) {
    m_positions.entries.push_back({id, intern(bytes), logprob});
    m_positions.ends.push_back(m_positions.entries.size());
}

void PayloadBuilder::addTop(std::int32_t id, std::string_view bytes, Logprob logprob) {
    m_positions.entries.push_back({id, intern(bytes), logprob});
    m_positions.ends.back() = m_positions.entries.size();
}

void PayloadBuilder::append(const Payload& other) {
    for (std::size_t position = 0; position < other.size(); ++position) {
        addToken(other.chosen(position).id, other.bytes(other.chosen(position)), other.chosen(position).logprob);
        for (const Entry& entry : other.top(position))
            addTop(entry.id, other.bytes(entry), entry.logprob);
    }
    m_sawInexactNumber = m_sawInexactNumber || other.positions().rounded;
    appendText(other.text());
    addExperts(other.experts().hash);
}

void PayloadBuilder::addExperts(std::string_view spelled) {
    if (!spelled.empty())
        m_experts.hash = toHex(sha256(m_experts.hash + std::string(spelled)));
}

std::uint32_t PayloadBuilder::intern(std::string_view bytes) {
    const auto [place, added] = m_pieces.try_emplace(std::string(bytes), m_positions.pieceEnds.size());
    if (added) {
        m_positions.pieces += bytes;
        m_positions.pieceEnds.push_back(m_positions.pieces.size());
    }
    return place->second;
}

/// A 0.0 with no top-k is real if none was asked for. It is not if other tokens have one, or if every token is so.
void PayloadBuilder::markPlaceholders() {
    std::vector<Entry*> bare;
    for (std::uint32_t begin = 0; const std::uint32_t end : m_positions.ends) {
        if (end == begin + 1 && m_positions.entries[begin].logprob == Logprob::exactly(0.0))
            bare.push_back(&m_positions.entries[begin]);
        begin = end;
    }
    if (m_positions.entries.size() > size() || (bare.size() == size() && size() > 2))
        for (Entry* entry : bare)
            entry->logprob = Logprob::placeholder();
}

PayloadPtr PayloadBuilder::build() && {
    markPlaceholders();
    m_positions.rounded = m_sawInexactNumber && !m_sawLongNumber;
    m_positions.entries.shrink_to_fit();
    return std::make_shared<const Payload>(contentOf(m_kind, std::move(m_positions)), std::move(m_text),
                                           std::move(m_ending), std::move(m_experts));
}

} // namespace neartie
