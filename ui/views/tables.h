#pragma once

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
    RowTable(const char* name, const QString& spoken);
    void setTable(TableModel::Table table);
    /// Choosing a row selects its pair.
    void follow(Selection& selection);
    /// Takes just the height of its rows, and scrolls beyond `mostRows`.
    void fitRows(int mostRows);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fit();

    TableModel* m_model;
    int m_mostRows = 0;
};

} // namespace neartie::ui
