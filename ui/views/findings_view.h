#pragma once

#include "kit/widgets.h"
#include "models/selection.h"

class QTableView;

namespace neartie::ui {

class TableModel;

/// The table of verdicts by probe and arm, over the sentence behind the current one.
class FindingsView : public QWidget {
public:
    /// Without a selection it only shows, as it does during a run.
    explicit FindingsView(Selection* selection);
    void setResults(const Results& results);

private:
    TableModel* m_model;
    QTableView* m_table;
    Label* m_summary;
    bool m_loading = false;
};

} // namespace neartie::ui
