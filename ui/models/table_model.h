#pragma once

#include "models/results.h"
#include "report/document.h"

#include <QAbstractTableModel>

namespace neartie::ui {

/// Findings laid out as a table. The functions below say what goes where.
class TableModel : public QAbstractTableModel {
public:
    /// The Tone of an item, as an int.
    static constexpr int ToneRole = Qt::UserRole;
    /// The arm that a column is about, as an int.
    static constexpr int ArmRole = Qt::UserRole + 1;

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
        std::vector<ArmId> armsOfColumns; ///< May be empty.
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

/// A verdict for each probe and arm, then each arm against the control.
TableModel::Table findingsTable(const Results& results);
/// A row for each cell.
TableModel::Table cellsTable(const Results& results);
/// A row for each arm that is set against the control.
TableModel::Table comparisonsTable(const Results& results);
/// One of the report's tables.
TableModel::Table reportTable(const Table& source);

} // namespace neartie::ui
