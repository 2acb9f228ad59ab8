#include "models/table_model.h"

#include "base/text.h"
#include "kit/glossary.h"
#include "kit/strings.h"
#include "models/labels.h"
#include "wording/terms.h"

#include <algorithm>

namespace neartie::ui {

void TableModel::setTable(Table table) {
    beginResetModel();
    m_table = std::move(table);
    endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_table.rows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_table.columnTitles.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    switch (role) {
    case Qt::DisplayRole:
        return item(index).text;
    case Qt::ToolTipRole:
        return plainTip(item(index).explanation);
    case Qt::AccessibleDescriptionRole:
        return item(index).explanation;
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignCenter);
    case ToneRole:
        return static_cast<int>(item(index).tone);
    default:
        return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const auto& titles = orientation == Qt::Horizontal ? m_table.columnTitles : m_table.rowTitles;
    if (section < 0 || section >= std::ssize(titles))
        return {};
    if (role == Qt::ToolTipRole)
        return plainTip(titles[section].explanation.isEmpty() ? meaningsIn(titles[section].text)
                                                              : titles[section].explanation);
    return role == Qt::DisplayRole ? titles[section].text : QVariant();
}

TableModel::Table reportTable(const Table& source) {
    constexpr std::array tones{Tone::Plain, Tone::Muted, Tone::Agrees, Tone::Differs, Tone::Doubt};
    TableModel::Table table;
    for (const std::string& title : source.header)
        table.columnTitles.push_back({shown(title)});
    for (const Table::Row& cells : source.rows) {
        auto& row = table.rows.emplace_back();
        for (const TableCell& cell : cells)
            row.push_back({shown(cell.text()), shown(cell.explanation), tones.at(static_cast<std::size_t>(cell.mark)),
                           cell.pair});
        row.resize(source.header.size());
    }
    return table;
}

} // namespace neartie::ui
