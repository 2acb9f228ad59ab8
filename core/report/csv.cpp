#include "report/csv.h"

#include "base/json.h"
#include "base/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

std::string csvLine(std::vector<std::string> cells) {
    std::ranges::transform(cells, cells.begin(), csvCell);
    return join(cells, ",") + "\r\n";
}

} // namespace

std::string csvCell(const std::string& raw) {
    std::string text = printable(raw);
    const std::string_view start = trim(text).substr(0, 1);
    if (!start.empty() && contains("=+-@", start) && text != "-" && !parseJsonOrNull(text).is_number())
        text.insert(0, "'");
    return text.find_first_of(",;\"") == std::string::npos ? text : "\"" + replaceAll(text, "\"", "\"\"") + "\"";
}

std::string toCsv(const Table& table) {
    std::string text;
    for (const auto& row : table.texts())
        text += csvLine(row);
    return text;
}

} // namespace neartie
