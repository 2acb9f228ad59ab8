#pragma once

#include "kit/widgets.h"
#include "views/tables.h"

#include <map>

namespace neartie::ui {

/// Tables one below the other, each with a title above it and a note below. One that has no rows takes no room.
class TableStack : public QWidget {
protected:
    /// `names` are those of the tables, in order. `whenEmpty` is shown while none has rows.
    TableStack(Selection& selection, std::initializer_list<const char*> names, const QString& whenEmpty);

    void hideTables();
    void fill(const std::string& name, const QString& title, TableModel::Table table, const QString& note);
    void addBelow(const std::string& name, QWidget* widget);

private:
    struct Part {
        QWidget* widget = nullptr;
        Label* title = nullptr;
        RowTable* table = nullptr;
        Label* note = nullptr;
    };

    std::map<std::string, Part> m_parts;
    Label* m_empty;
};

} // namespace neartie::ui
