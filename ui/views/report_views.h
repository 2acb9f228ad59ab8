// Views that show the report's own tables.
#pragma once

#include "views/table_stack.h"

namespace neartie::ui {

/// The tables that people post in issues and articles.
class PublishedTablesView : public TableStack {
public:
    explicit PublishedTablesView(Selection& selection);
};

/// The rows in which saved runs differ, or each framework's measure of a mismatch.
class RowsView : public TableStack {
public:
    explicit RowsView(Selection& selection);

private:
    void refresh(const Results& results);
};

} // namespace neartie::ui
