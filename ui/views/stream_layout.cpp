#include "views/stream_layout.h"

#include "kit/strings.h"

#include <algorithm>
#include <unordered_map>

namespace neartie::ui {

Stream::Stream(PayloadPtr payload, bool characters, const QFontMetrics& metrics) : m_payload(std::move(payload)) {
    if (characters) {
        // Counted as characterCount does, so that positions match the findings'.
        const std::string& all = m_payload->text();
        for (std::size_t at = 0; at < all.size(); ++at)
            if ((static_cast<unsigned char>(all[at]) & 0xC0U) != 0x80)
                m_offsets.push_back(at);
        m_offsets.push_back(all.size());
    }
    m_widths.resize(characters ? m_offsets.size() - 1 : m_payload->size());
    // Measuring text is slow, and a long answer has few distinct tokens.
    std::unordered_map<std::string_view, int> measured;
    for (qsizetype position = 0; position < size(); ++position) {
        const auto [entry, added] = measured.try_emplace(bytes(position));
        if (added)
            entry->second = metrics.horizontalAdvance(text(position)) + (characters ? 0 : 3);
        m_widths[position] = entry->second;
    }
}

std::string_view Stream::bytes(qsizetype position) const {
    if (position >= size())
        return {};
    if (m_offsets.empty())
        return m_payload->bytes(m_payload->chosen(position));
    return std::string_view(m_payload->text())
        .substr(m_offsets[position], m_offsets[position + 1] - m_offsets[position]);
}

QString Stream::text(qsizetype position) const {
    const QString token = tokenText(bytes(position));
    const bool labelled = m_offsets.empty() && m_payload->kind() == Payload::Kind::Distributions;
    return labelled ? shown(m_payload->label(position)) + ": " + token : token;
}

std::vector<StreamRow> breakRows(const std::array<Stream, 2>& streams, int width) {
    const qsizetype length = std::max(streams[0].size(), streams[1].size());
    std::vector<StreamRow> rows;
    for (qsizetype begin = 0; begin < length; begin = rows.back().end) {
        std::array<int, 2> used{};
        qsizetype end = begin;
        qsizetype afterSpace = begin;
        for (bool lineEnded = false; end < length && !lineEnded; ++end) {
            used = {used[0] + streams[0].width(end), used[1] + streams[1].width(end)};
            if (end > begin && std::max(used[0], used[1]) > width) {
                // In plain text, keep a word whole if that costs little.
                end = afterSpace > begin && end - afterSpace < 12 ? afterSpace : end;
                break;
            }
            if (streams[0].bytes(end) == " " && streams[1].bytes(end) == " ")
                afterSpace = end + 1;
            lineEnded = std::ranges::all_of(streams, [end](const Stream& stream) {
                return end >= stream.size() || stream.bytes(end).ends_with('\n');
            });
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
