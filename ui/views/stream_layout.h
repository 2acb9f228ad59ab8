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
    Stream(PayloadPtr payload, bool characters, const QFontMetrics& metrics);

    qsizetype size() const { return std::ssize(m_widths); }
    std::string_view bytes(qsizetype position) const;
    QString text(qsizetype position) const;
    /// In pixels, and 0 beyond the end.
    int width(qsizetype position) const { return position < size() ? m_widths[position] : 0; }

private:
    PayloadPtr m_payload;
    std::vector<std::size_t> m_offsets; ///< Of the characters, then of the end. Empty for tokens.
    std::vector<int> m_widths;
};

/// The positions on one line, which are the same on both sides.
struct StreamRow {
    qsizetype begin = 0;
    qsizetype end = 0;
    bool folded = false;
};

/// Breaks a line where either side is full, or both end one.
std::vector<StreamRow> breakRows(const std::array<Stream, 2>& streams, int width);
/// Folds the rows between the first and those just before `position`, if they are many.
void foldBefore(std::vector<StreamRow>& rows, qsizetype position);
/// The row that holds `position`, or the last. -1 if there is none.
int rowOf(const std::vector<StreamRow>& rows, qsizetype position);

} // namespace neartie::ui
