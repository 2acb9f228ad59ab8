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

RowTable::RowTable(const char* name, const QString& spoken) : m_model(new TableModel(this)) {
    makePlain(this, m_model, name, spoken);
    verticalHeader()->hide();
    setItemDelegate(new ToneDelegate(this));
    setAlternatingRowColors(true);
    setWordWrap(false);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    horizontalHeader()->setFont(scaledFont(font(), 0.88, true));
}

void RowTable::setTable(TableModel::Table table) {
    m_model->setTable(std::move(table));
    // Titles would otherwise run into each other.
    for (int column = 0; column < m_model->columnCount(); ++column)
        setColumnWidth(column, std::max(sizeHintForColumn(column), horizontalHeader()->sectionSizeHint(column) + 14));
    fit();
}

void RowTable::follow(Selection& selection) {
    onChosen(this, [this, &selection](const QModelIndex& index) {
        if (const auto pair = m_model->item(index).clearestPair)
            selection.selectPair(pair->a, pair->b);
    });
}

void RowTable::fitRows(int mostRows) {
    m_mostRows = mostRows;
    fit();
}

void RowTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fit();
}

void RowTable::fit() {
    if (m_mostRows == 0)
        return;
    const int scrollBar = horizontalHeader()->length() > width() ? horizontalScrollBar()->sizeHint().height() : 0;
    setFixedHeight(horizontalHeader()->sizeHint().height() + scrollBar +
                   std::min(m_model->rowCount(), m_mostRows) * verticalHeader()->defaultSectionSize());
}

} // namespace neartie::ui
