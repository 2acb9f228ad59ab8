#include "views/stream_layout.h"

#include "base/text.h"
#include "kit/strings.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace neartie::ui {

namespace {

/// DirL, DirR, DirEN for a number, or DirON for what takes the direction of its neighbours.
QChar::Direction leadingDirection(const QString& text) {
    for (const uint point : text.toUcs4()) {
        const QChar::Direction direction = QChar::direction(point);
        if (direction == QChar::DirL)
            return direction;
        if (direction == QChar::DirR || direction == QChar::DirAL)
            return QChar::DirR;
        if (direction == QChar::DirEN || direction == QChar::DirAN)
            return QChar::DirEN;
    }
    return QChar::DirON;
}

} // namespace

Stream::Stream(const Payload& payload, bool characters, const QFontMetrics& metrics) {
    if (characters) {
        // Counted as characterCount does, so that positions match the findings'.
        m_bytes = payload.text();
        for (std::size_t at = 0; at < m_bytes.size(); ++at)
            if ((static_cast<unsigned char>(m_bytes[at]) & 0xC0U) != 0x80)
                m_offsets.push_back(at);
    }
    for (std::size_t position = 0; !characters && position < payload.size(); ++position) {
        m_offsets.push_back(m_bytes.size());
        if (payload.traits().hasOptions)
            m_bytes.append(payload.label(position)).append(": ");
        m_bytes += payload.bytes(payload.chosen(position));
    }
    m_widths.resize(m_offsets.size());
    m_offsets.push_back(m_bytes.size());
    std::vector<QChar::Direction> directions(m_widths.size());
    // Measuring text is slow, and a long answer has few distinct tokens.
    std::unordered_map<std::string_view, std::pair<int, QChar::Direction>> measured;
    for (qsizetype position = 0; position < size(); ++position) {
        const std::size_t begin = characterStart(m_offsets[position]);
        const auto [entry, added] =
            measured.try_emplace(std::string_view(m_bytes).substr(begin, m_offsets[position + 1] - begin));
        // Whether a token's last bytes become a character depends on the next token.
        if (added || (!entry->first.empty() && static_cast<unsigned char>(entry->first.back()) >= 0x80)) {
            const QString face = text(position);
            entry->second = {metrics.horizontalAdvance(face) + (characters ? 0 : 3), leadingDirection(face)};
        }
        std::tie(m_widths[position], directions[position]) = entry->second;
    }
    resolveDirections(directions);
}

// The bidirectional algorithm in short, with tokens for characters: a neutral follows its neighbours if they agree.
void Stream::resolveDirections(const std::vector<QChar::Direction>& directions) {
    const auto letter = std::ranges::find_if(
        directions, [](QChar::Direction each) { return each == QChar::DirL || each == QChar::DirR; });
    m_flowsBackwards = letter != directions.end() && *letter == QChar::DirR;
    m_backwards.assign(directions.size(), m_flowsBackwards);
    bool before = m_flowsBackwards;
    std::size_t neutrals = 0;
    for (std::size_t at = 0; at < directions.size(); ++at) {
        if (directions[at] == QChar::DirON)
            continue;
        const bool number = directions[at] == QChar::DirEN;
        const bool here = number ? before : directions[at] == QChar::DirR;
        for (; here == before && neutrals < at; ++neutrals)
            m_backwards[neutrals] = here;
        m_backwards[at] = here && !number;
        before = here;
        neutrals = at + 1;
    }
}

std::size_t Stream::characterStart(std::size_t offset) const {
    if (offset >= m_bytes.size() || (static_cast<unsigned char>(m_bytes[offset]) & 0xC0U) != 0x80)
        return offset;
    for (std::size_t back = 1; back <= std::min<std::size_t>(3, offset); ++back)
        if (characterLength(std::string_view(m_bytes).substr(offset - back)) > back)
            return offset - back;
    return offset;
}

std::string_view Stream::bytes(qsizetype position) const {
    if (position >= size())
        return {};
    return std::string_view(m_bytes).substr(m_offsets[position], m_offsets[position + 1] - m_offsets[position]);
}

QString Stream::text(qsizetype position) const {
    if (bytes(position).empty())
        return tokenText({});
    const std::size_t begin = characterStart(m_offsets[position]);
    const std::size_t end = characterStart(m_offsets[position + 1]);
    const QString whole = begin < end ? tokenText(std::string_view(m_bytes).substr(begin, end - begin)) : QString();
    return end < m_offsets[position + 1] ? whole + u'◌' : whole;
}

std::vector<int> Stream::lefts(qsizetype begin, qsizetype end, int room) const {
    std::vector<qsizetype> order(std::max<qsizetype>(0, std::min(end, size()) - begin));
    std::iota(order.begin(), order.end(), begin);
    const auto against = [this](qsizetype position) { return m_backwards[position] != m_flowsBackwards; };
    for (auto run = order.begin(); run != order.end();) {
        run = std::find_if(run, order.end(), against);
        const auto after = std::find_if_not(run, order.end(), against);
        std::reverse(std::exchange(run, after), after);
    }
    std::vector<int> places(order.size());
    int used = 0;
    for (const qsizetype position : order) {
        places[position - begin] = m_flowsBackwards ? std::max(0, room - used - width(position)) : used;
        used += width(position);
    }
    return places;
}

std::vector<std::pair<qsizetype, qsizetype>> Stream::find(std::string_view needle) const {
    std::vector<std::pair<qsizetype, qsizetype>> matches;
    if (needle.empty())
        return matches;
    const std::string all = lowercase(m_bytes);
    const std::string wanted = lowercase(needle);
    const auto positionOf = [this](std::size_t offset) {
        return std::ranges::upper_bound(m_offsets, offset) - m_offsets.begin() - 1;
    };
    for (std::size_t at = all.find(wanted); at != std::string::npos; at = all.find(wanted, at + wanted.size()))
        matches.emplace_back(positionOf(at), positionOf(at + wanted.size() - 1));
    return matches;
}

std::vector<StreamRow> breakRows(const std::vector<Stream>& streams, int width) {
    qsizetype length = 0;
    for (const Stream& stream : streams)
        length = std::max(length, stream.size());
    std::vector<StreamRow> rows;
    std::vector<int> used;
    for (qsizetype begin = 0; begin < length; begin = rows.back().end) {
        used.assign(streams.size(), 0);
        qsizetype end = begin;
        qsizetype afterSpace = begin;
        for (bool lineEnded = false; end < length && !lineEnded; ++end) {
            bool full = false;
            bool spaces = true;
            lineEnded = true;
            for (std::size_t side = 0; side < streams.size(); ++side) {
                const std::string_view bytes = streams[side].bytes(end);
                used[side] += streams[side].width(end);
                full = full || used[side] > width;
                spaces = spaces && bytes == " ";
                lineEnded = lineEnded && (end >= streams[side].size() || bytes.ends_with('\n'));
            }
            if (end > begin && full) {
                // In plain text, keep a word whole if that costs little.
                end = afterSpace > begin && end - afterSpace < 12 ? afterSpace : end;
                break;
            }
            afterSpace = spaces ? end + 1 : afterSpace;
        }
        rows.push_back({begin, end});
    }
    return rows;
}

void foldBefore(std::vector<StreamRow>& rows, qsizetype position) {
    constexpr int context = 3;
    constexpr int fewest = 4;
    const int end = rows.empty() ? 0 : rowOf(rows, position) - context;
    if (end - 1 < fewest)
        return;
    rows[1] = {rows[1].begin, rows[end].begin, true};
    rows.erase(rows.begin() + 2, rows.begin() + end);
}

int rowOf(const std::vector<StreamRow>& rows, qsizetype position) {
    return static_cast<int>(std::ranges::upper_bound(rows, position, {}, &StreamRow::begin) - rows.begin()) - 1;
}

} // namespace neartie::ui
