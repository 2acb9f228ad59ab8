#pragma once

#include "kit/widgets.h"
#include "models/selection.h"
#include "models/table_model.h"

#include <QTableView>

#include <functional>

namespace neartie::ui {

/// A table without a frame or a grid. `name` is the object's name.
QTableView* plainTable(TableModel* model, const char* name, const QString& spoken);
/// Calls `chosen` when the keys reach an item, and when one is clicked, even if it is current already.
void onChosen(QTableView* table, const std::function<void(const QModelIndex&)>& chosen);

/// A table that is read and chosen by rows.
class RowTable : public QTableView {
public:
    /// The first `labelColumns` columns name a row, and stay in view when the rest is scrolled.
    RowTable(const char* name, const QString& spoken, int labelColumns = 1);
    void setTable(TableModel::Table table);
    /// Choosing a row selects its pair.
    void follow(Selection& selection);
    /// Takes the height of its rows, up to a screenful, for a place that scrolls already.
    void fitRows();

protected:
    void updateGeometries() override;

private:
    void fit();

    TableModel* m_model;
    Label* m_corner;
    int m_labelColumns;
    bool m_fits = false;
};

} // namespace neartie::ui
