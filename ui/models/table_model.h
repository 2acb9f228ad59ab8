#pragma once

#include "models/results.h"

#include <QAbstractTableModel>

namespace neartie::ui {

/// Findings laid out as a table. A subclass only says what goes where.
class TableModel : public QAbstractTableModel {
public:
    /// The Tone of an item, as an int.
    static constexpr int ToneRole = Qt::UserRole;

    struct Item {
        QString text;
        QString explanation;
        Tone tone = Tone::Plain;
        std::optional<Pair> telling;
    };

    using QAbstractTableModel::QAbstractTableModel;
    void setResults(const Results& results);
    const Item& item(const QModelIndex& index) const { return m_table.rows.at(index.row()).at(index.column()); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

protected:
    struct Table {
        std::vector<Item> columnTitles;
        std::vector<Item> rowTitles; ///< May be empty.
        std::vector<std::vector<Item>> rows;
    };
    virtual Table tabulate(const Results& results) const = 0;

private:
    Table m_table;
};

/// A verdict for each probe and arm, then each arm against the control.
class FindingsModel : public TableModel {
public:
    using TableModel::TableModel;

protected:
    Table tabulate(const Results& results) const override;
};

/// A row for each cell.
class CellsModel : public TableModel {
public:
    using TableModel::TableModel;

protected:
    Table tabulate(const Results& results) const override;
};

} // namespace neartie::ui
