#include "views/tables.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include <algorithm>
#include <utility>

namespace neartie::ui {
namespace {

class ToneDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return (QStyledItemDelegate::sizeHint(option, index) + QSize(14, 0)).boundedTo({320, 100});
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        if (const auto tone = static_cast<Tone>(index.data(TableModel::ToneRole).toInt()); tone != Tone::Plain)
            option->palette.setColor(QPalette::Text, Theme::of(option->widget).color(tone));
    }
};

void makePlain(QTableView* table, TableModel* model, const char* name, const QString& spoken) {
    table->setObjectName(name);
    table->setAccessibleName(spoken);
    table->setModel(model);
    table->setFrameShape(QFrame::NoFrame);
    table->setShowGrid(false);
    table->setCornerButtonEnabled(false);
    table->setTabKeyNavigation(false);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->horizontalHeader()->setHighlightSections(false);
    table->verticalHeader()->setHighlightSections(false);
    table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 9);
}

} // namespace

QTableView* plainTable(TableModel* model, const char* name, const QString& spoken) {
    auto* table = new QTableView;
    makePlain(table, model, name, spoken);
    return table;
}

void onChosen(QTableView* table, const std::function<void(const QModelIndex&)>& chosen) {
    const auto valid = [chosen](const QModelIndex& index) {
        if (index.isValid())
            chosen(index);
    };
    QObject::connect(table, &QTableView::clicked, table, valid);
    QObject::connect(table->selectionModel(), &QItemSelectionModel::selectionChanged, table,
                     [valid](const QItemSelection& selected) { valid(selected.indexes().value(0)); });
}

RowTable::RowTable(const char* name, const QString& spoken, int labelColumns)
    : m_model(new TableModel(this)), m_corner(new Label), m_labelColumns(labelColumns) {
    makePlain(this, m_model, name, spoken);
    verticalHeader()->setTextElideMode(Qt::ElideMiddle);
    // The labels stand in the header so that they stay in view, but they are still part of their row.
    connect(verticalHeader(), &QHeaderView::sectionClicked, this,
            [this](int row) { emit clicked(m_model->index(row, m_labelColumns)); });
    m_corner->setParent(this);
    m_corner->setFont(scaledFont(font(), 0.88, true));
    m_corner->setContentsMargins(4, 0, 0, 0);
    m_corner->elide();
    setItemDelegate(new ToneDelegate(this));
    setAlternatingRowColors(true);
    setWordWrap(false);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    horizontalHeader()->setFont(scaledFont(font(), 0.88, true));
}

void RowTable::setTable(TableModel::Table table) {
    const auto labelOf = [this](const std::vector<TableModel::Item>& items) {
        QStringList words;
        for (int column = 0; column < std::min<int>(m_labelColumns, items.size()); ++column)
            words << items[column].text;
        return words.join(" · ");
    };
    m_corner->setText(labelOf(table.columnTitles));
    table.rowTitles.clear();
    for (const std::vector<TableModel::Item>& row : table.rows)
        table.rowTitles.push_back({labelOf(row), labelOf(row)});
    m_model->setTable(std::move(table));
    verticalHeader()->setMinimumWidth(m_corner->fontMetrics().horizontalAdvance(m_corner->text()) + 10);
    verticalHeader()->setMaximumWidth(20 * fontMetrics().height());
    for (int column = 0; column < m_labelColumns; ++column)
        hideColumn(column);
    // Titles would otherwise run into each other.
    for (int column = m_labelColumns; column < m_model->columnCount(); ++column)
        setColumnWidth(column, std::max(sizeHintForColumn(column), horizontalHeader()->sectionSizeHint(column) + 14));
    fit();
}

void RowTable::follow(Selection& selection) {
    onChosen(this, [this, &selection](const QModelIndex& index) {
        if (const auto pair = m_model->item(index).clearestPair)
            selection.selectPair(pair->a, pair->b);
    });
}

void RowTable::fitRows() {
    m_fits = true;
    fit();
}

void RowTable::updateGeometries() {
    QTableView::updateGeometries();
    m_corner->setGeometry(0, 0, verticalHeader()->width(), horizontalHeader()->height());
    fit();
}

void RowTable::fit() {
    if (!m_fits)
        return;
    constexpr int MostRows = 30;
    setVerticalScrollBarPolicy(m_model->rowCount() > MostRows ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
    const bool tooWide = verticalHeader()->width() + horizontalHeader()->length() > width();
    setFixedHeight(horizontalHeader()->sizeHint().height() +
                   (tooWide ? horizontalScrollBar()->sizeHint().height() : 0) +
                   std::min(m_model->rowCount(), MostRows) * verticalHeader()->defaultSectionSize());
}

} // namespace neartie::ui
