#include "views/findings_view.h"

#include "views/tables.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTableView>

namespace neartie::ui {
namespace {

class VerdictDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Theme& theme = Theme::of(option.widget);
        const auto tone = static_cast<Tone>(index.data(TableModel::ToneRole).toInt());
        const bool quiet = tone == Tone::Muted;
        const QRect box = option.rect.adjusted(2, 2, -2, -1);
        painter->save();
        painter->fillRect(option.rect, theme.card);
        painter->setFont(scaledFont(option.font, 0.88, !quiet));
        paintChip(*painter, box, index.data().toString(), theme.tint(theme.color(tone), quiet ? 0.06 : 0.16),
                  theme.color(tone));
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->setPen(QPen(theme.color(tone), option.state.testFlag(QStyle::State_HasFocus) ? 2.5 : 1.5));
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(box, 3, 3);
        }
        painter->restore();
    }
};

/// An arm's symbol over its name, because columns are narrow.
class ArmHeader : public QHeaderView {
public:
    ArmHeader() : QHeaderView(Qt::Horizontal) {
        setFont(scaledFont(font(), 0.88));
        setSectionResizeMode(QHeaderView::Stretch);
        setMinimumSectionSize(78);
        setFixedHeight(fontMetrics().height() + 15);
    }

protected:
    void paintSection(QPainter* painter, const QRect& rect, int column) const override {
        const Theme& theme = Theme::of(this);
        painter->fillRect(rect, theme.card);
        paintSymbol(*painter, QPointF(rect.center().x() + 1, rect.top() + 6), armSymbol(column), theme.arm(column));
        painter->setPen(theme.text);
        painter->setFont(font());
        const QString name = model()->headerData(column, Qt::Horizontal).toString();
        painter->drawText(rect.adjusted(0, 13, 0, 0), Qt::AlignCenter,
                          fontMetrics().elidedText(name, Qt::ElideRight, rect.width() - 2));
    }
};

} // namespace

FindingsView::FindingsView(Selection* selection)
    : m_model(new TableModel(this)), m_table(plainTable(m_model, "findings", tr("Findings by probe and arm"))),
      m_summary(new Label) {
    m_table->setHorizontalHeader(new ArmHeader);
    m_table->setItemDelegate(new VerdictDelegate(this));
    m_table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->verticalHeader()->setFont(scaledFont(font(), 0.88));
    m_summary->limitLines(4);
    m_summary->setObjectName("findingSummary");
    m_summary->setFont(scaledFont(font(), 0.94));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(4);
    column->addWidget(m_table);
    column->addWidget(m_summary);
    onChosen(m_table, [this, selection](const QModelIndex& index) {
        const TableModel::Item& item = m_model->item(index);
        m_summary->say(item.explanation.isEmpty()
                           ? QString()
                           : m_model->headerData(index.row(), Qt::Vertical, Qt::DisplayRole).toString() + ". " +
                                 item.explanation);
        if (selection != nullptr && item.clearestPair && !m_loading)
            selection->selectPair(item.clearestPair->a, item.clearestPair->b);
    });
}

void FindingsView::setResults(const Results& results) {
    const QScopedValueRollback loading(m_loading, true);
    TableModel::Table table = reportTable(triedTable(results.recording, results.findings, results.text));
    // The first column names the rows, so it goes into their header.
    table.columnTitles.erase(table.columnTitles.begin());
    for (std::vector<TableModel::Item>& row : table.rows) {
        table.rowTitles.push_back(row.front());
        row.erase(row.begin());
    }
    m_model->setTable(std::move(table));
    m_summary->say({});
    m_table->verticalHeader()->setMinimumSectionSize(1);
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + (m_model->rowCount() > 7 ? 5 : 9));
    for (int column = m_model->columnCount() - 1; column >= 0; --column) {
        for (int row = m_model->rowCount() - 1; row >= 0; --row) {
            const QModelIndex index = m_model->index(row, column);
            if (results.findings.clearestPair && m_model->item(index).clearestPair == results.findings.clearestPair)
                m_table->setCurrentIndex(index);
        }
    }
    const int scrollBar = m_model->columnCount() > 1 ? m_table->horizontalScrollBar()->sizeHint().height() : 0;
    m_table->setFixedHeight(m_table->horizontalHeader()->height() + m_table->verticalHeader()->length() + scrollBar);
}

} // namespace neartie::ui
