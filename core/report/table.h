#pragma once

#include "observation/cell.h"

#include <variant>

namespace neartie {

/// How a cell stands out. Each renderer has its own look for these.
enum class Mark { Plain, Muted, Agrees, Differs, Doubt };

/// A value, which stays a number or a share until it is shown. Without one, it was not measured.
struct TableCell {
    std::variant<std::monostate, std::string, std::int64_t, double, Share> value;
    Mark mark = Mark::Plain;
    std::string explanation;  ///< For a tooltip. May be empty.
    std::optional<Pair> pair; ///< The answers that it stands for.

    // These convert, so that a row is written as a list of its values.
    TableCell() = default;
    TableCell(std::string_view words, Mark look = Mark::Plain) : value(std::string(words)), mark(look) {}
    TableCell(const std::string& words) : value(words) {}
    TableCell(const char* words) : value(words) {}
    TableCell(double number) : value(number) {}
    TableCell(Share share) : value(share) {}
    template <typename Count>
    requires std::integral<Count> || std::is_enum_v<Count> TableCell(Count count)
        : value(static_cast<std::int64_t>(count)) {}
    template <typename Value>
    TableCell(const std::optional<Value>& maybe) : TableCell(maybe ? TableCell(*maybe) : TableCell()) {}

    std::string text() const;
};

/// All text here is plain. Each renderer escapes it in its own way.
struct Table {
    using Row = std::vector<TableCell>;

    std::string name; ///< For its CSV file.
    std::vector<std::string> header;
    std::vector<Row> rows;

    /// Adds a row whose cells all stand for this pair.
    void add(Row row, const std::optional<Pair>& pair = {});
    /// The header, and then each row, as text.
    std::vector<std::vector<std::string>> texts() const;
};

} // namespace neartie
