#pragma once

#include "models/results.h"
#include "report/document.h"

#include <QAbstractTableModel>

namespace neartie::ui {

/// A table of texts, each with its tone and the pair of answers that it stands for.
class TableModel : public QAbstractTableModel {
public:
    /// The Tone of an item, as an int.
    static constexpr int ToneRole = Qt::UserRole;

    struct Item {
        QString text;
        QString explanation;
        Tone tone = Tone::Plain;
        std::optional<Pair> clearestPair;
    };

    struct Table {
        std::vector<Item> columnTitles;
        std::vector<Item> rowTitles; ///< May be empty.
        std::vector<std::vector<Item>> rows;
    };

    using QAbstractTableModel::QAbstractTableModel;
    void setTable(Table table);
    const Item& item(const QModelIndex& index) const { return m_table.rows.at(index.row()).at(index.column()); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Table m_table;
};

/// One of the report's tables.
TableModel::Table reportTable(const Table& source);

} // namespace neartie::ui
