#pragma once

#include "evidence/payload.h"

#include <QFontMetrics>

#include <array>
#include <optional>
#include <vector>

namespace neartie::ui {

/// One answer as a run of things to paint: its tokens, or its characters.
class Stream {
public:
    Stream() = default;
    Stream(const Payload& payload, bool characters, const QFontMetrics& metrics);

    qsizetype size() const { return std::ssize(m_widths); }
    std::string_view bytes(qsizetype position) const;
    /// A character that is split over tokens stands on the last of them, and the others have a dotted circle.
    QString text(qsizetype position) const;
    /// Where each of a row's tokens begins, within `room`. Right-to-left text runs from the right.
    std::vector<int> lefts(qsizetype begin, qsizetype end, int room) const;
    bool rightToLeft(qsizetype position) const { return m_backwards[position]; }
    /// The first and last position of each match. A match may span tokens, and ASCII letters match in either case.
    std::vector<std::pair<qsizetype, qsizetype>> find(std::string_view needle) const;
    /// In pixels, and 0 beyond the end.
    int width(qsizetype position) const { return position < size() ? m_widths[position] : 0; }

private:
    /// The offset of the valid character that this offset is in, or else the offset itself.
    std::size_t characterStart(std::size_t offset) const;
    void resolveDirections(const std::vector<QChar::Direction>& directions);

    std::string m_bytes;
    std::vector<std::size_t> m_offsets; ///< Of the positions, then of the end.
    std::vector<bool> m_backwards;
    bool m_flowsBackwards = false; ///< The first letter of the answer is right-to-left.
    std::vector<int> m_widths;
};

/// The positions on one line, which are the same on every side.
struct StreamRow {
    qsizetype begin = 0;
    qsizetype end = 0;
    bool folded = false;
};

/// Breaks a line where any side is full, or all end one.
std::vector<StreamRow> breakRows(const std::vector<Stream>& streams, int width);
/// Folds the rows between the first and those just before `position`, if they are many.
void foldBefore(std::vector<StreamRow>& rows, qsizetype position);
/// The row that holds `position`, or the last. -1 if there is none.
int rowOf(const std::vector<StreamRow>& rows, qsizetype position);

} // namespace neartie::ui
