#pragma once

#include "kit/widgets.h"
#include "kit/worker.h"
#include "models/table_model.h"

#include <map>

namespace neartie::ui {

class RowTable;

/// Recordings and bundles that were made or opened lately, newest first, with verdicts that a worker reads.
class RecentList : public Card {
    Q_OBJECT
public:
    RecentList();
    const std::vector<Path>& paths() const { return m_paths; }
    void setPaths(std::vector<Path> paths);
    void add(const Path& path);

signals:
    void openRequested(const neartie::Path& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Entry {
        std::filesystem::file_time_type written;
        bool missing = false;
        std::vector<TableModel::Item> row;
    };

    static Entry readEntry(const Path& path, const Entry& known, const std::stop_token& stop);
    void list();
    void readFrom(std::size_t index);

    std::vector<Path> m_paths;
    std::map<Path, Entry> m_entries;
    RowTable* m_table;
    Label* m_empty;
    QPushButton* m_prune;
    Worker m_reader;
};

} // namespace neartie::ui
