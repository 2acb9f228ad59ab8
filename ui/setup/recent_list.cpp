#include "setup/recent_list.h"

#include "base/error.h"
#include "base/text.h"
#include "kit/strings.h"
#include "views/tables.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QHeaderView>
#include <QPushButton>
#include <QStyledItemDelegate>

#include <algorithm>

namespace neartie::ui {
namespace {

constexpr std::size_t MostRecent = 10;

/// Names and sentences read from the left, unlike the figures that the model centres.
class FromTheLeft : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return QStyledItemDelegate::sizeHint(option, index) + QSize(option.fontMetrics.height(), 0);
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->displayAlignment = Qt::AlignLeft | Qt::AlignVCenter;
        if (const auto tone = static_cast<Tone>(index.data(TableModel::ToneRole).toInt()); tone != Tone::Plain)
            option->palette.setColor(QPalette::Text, Theme::of(option->widget).color(tone));
    }
};

TableModel::Item recentName(const Path& path) {
    return {shown(shortened(path.filename().string(), 40)), fromPath(path)};
}

} // namespace

RecentList::RecentList()
    : Card(12), m_table(new RowTable("recent", tr("Recent recordings"))),
      m_empty(new Label(tr("What you measure or open is listed here, with its verdict."), Tone::Muted)),
      m_prune(button(tr("Remove the missing ones"), "removeMissing")) {
    auto* title = new QHBoxLayout;
    title->addWidget(heading(tr("Recent recordings")), 1);
    title->addWidget(m_prune);
    column()->addLayout(title);
    m_empty->setAlignment(Qt::AlignCenter);
    column()->addWidget(m_empty, 1);
    column()->addWidget(m_table, 1);
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->setItemDelegate(new FromTheLeft(m_table));
    m_table->horizontalHeader()->hide();
    m_table->setWordWrap(false);
    const auto open = [this](const QModelIndex& index) { emit openRequested(Path(m_paths.at(index.row()))); };
    connect(m_table, &QTableView::clicked, this, open);
    connect(m_table, &QTableView::activated, this, open);
    connect(m_prune, &QPushButton::clicked, this, [this] {
        std::erase_if(m_paths, [this](const Path& path) { return m_entries[path].missing; });
        setPaths(m_paths);
    });
    list();
}

void RecentList::setPaths(std::vector<Path> paths) {
    m_reader.cancel();
    m_paths = std::move(paths);
    m_paths.resize(std::min(m_paths.size(), MostRecent));
    list();
    readFrom(0);
}

void RecentList::add(const Path& path) {
    const Path whole = std::filesystem::absolute(path).lexically_normal();
    std::erase(m_paths, whole);
    m_paths.insert(m_paths.begin(), whole);
    setPaths(m_paths);
}

void RecentList::showEvent(QShowEvent* event) {
    Card::showEvent(event);
    readFrom(0);
}

RecentList::Entry RecentList::readEntry(const Path& path, const Entry& known, const std::stop_token& stop) {
    std::error_code error;
    Entry entry{std::filesystem::last_write_time(path, error)};
    if (error)
        return {{}, true, {recentName(path), {tr("? missing"), {}, Tone::Doubt}, {}, {tr("It was moved or deleted.")}}};
    if (!known.row.empty() && !known.missing && known.written == entry.written)
        return known;
    try {
        const ResultsPtr results = loadResults(path, stop);
        const VerdictLook look = lookOf(results->findings.verdict);
        const std::vector<Start>& starts = results->recording.starts;
        const QString date = starts.empty()
                                 ? QString()
                                 : QDateTime::fromMSecsSinceEpoch(starts.back().beganAtMs).toString("yyyy-MM-dd HH:mm");
        const std::string& headline = results->findings.verdict == Verdict::Differs && !results->recording.saved
                                          ? results->text.cause
                                          : results->text.headline;
        entry.row = {recentName(path),
                     {look.sign + " " + look.words + (results->findings.complete ? QString() : tr(", incomplete")),
                      {},
                      look.tone},
                     {date, {}, Tone::Muted},
                     {shown(shortened(headline, 200)), shown(headline)}};
    } catch (const Error& failure) {
        entry.row = {recentName(path),
                     {tr("⚠ unreadable"), {}, Tone::Doubt},
                     {},
                     {shown(shortened(failure.what(), 200)), shown(failure.what())}};
    }
    return entry;
}

void RecentList::readFrom(std::size_t index) {
    // One at a time and only while in view, because a large recording takes a while, and a run should have the CPU.
    if (index >= m_paths.size() || !isVisible())
        return;
    const Path path = m_paths[index];
    m_reader.request(
        [path, known = m_entries[path]](const std::stop_token& stop) { return readEntry(path, known, stop); },
        [this, path, index](const Entry& entry) {
            m_entries[path] = entry;
            list();
            readFrom(index + 1);
        },
        [this, index](const QString&) { readFrom(index + 1); });
}

void RecentList::list() {
    TableModel::Table table{.columnTitles = {{tr("recording")}, {tr("verdict")}, {tr("measured")}, {tr("finding")}}};
    bool missing = false;
    for (const Path& path : m_paths) {
        const Entry& entry = m_entries[path];
        missing = missing || entry.missing;
        table.rows.push_back(entry.row);
        if (entry.row.empty())
            table.rows.back() = {recentName(path), {tr("reading…"), {}, Tone::Muted}, {}, {}};
    }
    const int current = m_table->currentIndex().row();
    m_table->setTable(std::move(table));
    m_table->horizontalHeader()->setSectionResizeMode(3, QHeaderView::Stretch);
    m_table->selectRow(current);
    m_table->setHidden(m_paths.empty());
    m_empty->setHidden(!m_paths.empty());
    m_prune->setHidden(!missing);
}

} // namespace neartie::ui
