#pragma once

#include "kit/widgets.h"
#include "views/tables.h"

#include <map>

namespace neartie::ui {

/// The arms set against each other: a sweep's steps, the comparisons, the states by start, and the timings.
class ArmsView : public QWidget {
public:
    explicit ArmsView(Selection& selection);

private:
    struct Part {
        QWidget* widget = nullptr;
        Label* title = nullptr;
        RowTable* table = nullptr;
        Label* words = nullptr;
    };

    void refresh(const Results& results);
    void fill(const std::string& name, const QString& title, TableModel::Table table, const QString& words);

    std::map<std::string, Part> m_parts; ///< By the name of the report's table.
    Label* m_warnings;
    Label* m_empty;
};

} // namespace neartie::ui
