#include "report/table.h"

#include "base/text.h"
#include "wording/terms.h"

namespace neartie {

std::string TableCell::text() const {
    if (const auto* words = std::get_if<std::string>(&value))
        return *words;
    if (const auto* count = std::get_if<std::int64_t>(&value))
        return std::to_string(*count);
    if (const auto* number = std::get_if<double>(&value))
        return figure(*number);
    const auto* share = std::get_if<Share>(&value);
    return share != nullptr && share->of > 0 ? describe(*share) : "-";
}

void Table::add(Row row, const std::optional<Pair>& pair) {
    for (TableCell& cell : rows.emplace_back(std::move(row)))
        cell.pair = pair;
}

std::vector<std::vector<std::string>> Table::texts() const {
    std::vector<std::vector<std::string>> all{header};
    for (const Row& row : rows)
        std::ranges::transform(row, std::back_inserter(all.emplace_back()), &TableCell::text);
    return all;
}

} // namespace neartie
