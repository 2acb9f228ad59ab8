#include "pages/view_sharing.h"

#include "kit/dialogs.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "kit/worker.h"
#include "plots/plot.h"
#include "report/card.h"
#include "report/csv.h"
#include "report/markdown.h"

#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QMenu>
#include <QPainter>
#include <QRegularExpression>
#include <QSvgGenerator>
#include <QToolButton>

#include <QHeaderView>
#include <QTableView>
#include <algorithm>

namespace neartie::ui {
namespace {

/// A view as it is on the screen, over its caption.
class CaptionedView {
public:
    CaptionedView(QWidget* view, QString caption)
        : m_view(view), m_caption(std::move(caption)), m_font(scaledFont(QApplication::font(), 0.9)),
          m_words(QFontMetrics(m_font).boundingRect(
              QRect(Margin, view->height() + 2 * Margin, std::max(view->width(), 420), 0), Qt::TextWordWrap,
              m_caption)),
          m_size(std::max(view->width(), 420) + 2 * Margin, m_words.bottom() + Margin + 4) {}

    QImage image() const {
        // Twice the size, to stay sharp on dense screens.
        QImage made(m_size * 2, QImage::Format_RGB32);
        made.setDevicePixelRatio(2);
        paint(made);
        return made;
    }

    QByteArray png() const {
        QBuffer buffer;
        image().save(&buffer, "PNG", 70);
        return buffer.data();
    }

    QByteArray svg() const {
        QBuffer buffer;
        QSvgGenerator generator;
        generator.setOutputDevice(&buffer);
        generator.setResolution(m_view->logicalDpiY());
        generator.setSize(m_size);
        generator.setViewBox(QRect({}, m_size));
        generator.setTitle("Neartie");
        paint(generator);
        // Qt writes its own aliases for fonts, which other programs do not know.
        return QString::fromUtf8(buffer.data())
            .replace(QRegularExpression(R"re(font-family="([^",]*[Mm]ono[^",]*)")re"),
                     R"(font-family="'\1', monospace")")
            .replace(QRegularExpression(R"re(font-family="([^",]*)")re"),
                     R"(font-family="'\1', 'DejaVu Sans', sans-serif")")
            .toUtf8();
    }

private:
    static constexpr int Margin = 12;

    void paint(QPaintDevice& device) const {
        const auto frame = [this](QPainter& painter) {
            const Theme& theme = Theme::of(m_view);
            painter.fillRect(QRect({}, m_size), theme.card);
            painter.setFont(m_font);
            painter.setPen(theme.text);
            painter.drawText(QRect(Margin, m_words.top(), m_size.width() - 2 * Margin, m_words.height() + Margin),
                             Qt::TextWordWrap, m_caption);
            painter.translate(Margin, Margin);
        };
        if (auto* plot = qobject_cast<Plot*>(m_view))
            return plot->paintOn(device, frame);
        QPainter painter(&device);
        frame(painter);
        const QList<QToolButton*> tools = m_view->findChildren<QToolButton*>();
        for (QToolButton* tool : tools)
            tool->setProperty(InPicture, true);
        m_view->render(&painter, {}, {}, QWidget::DrawChildren);
        for (QToolButton* tool : tools)
            tool->setProperty(InPicture, false);
    }

    QWidget* m_view;
    QString m_caption;
    QFont m_font;
    QRect m_words;
    QSize m_size;
};

/// What the table shows, with its row titles as a first column if it has them.
Table contentOf(const QTableView& view) {
    const QAbstractItemModel& model = *view.model();
    // A hidden first column is what the row titles repeat.
    const bool titled = !view.verticalHeader()->isHidden() && !view.isColumnHidden(0);
    Table table{.header = std::vector<std::string>(titled ? 1 : 0)};
    for (int column = 0; column < model.columnCount(); ++column)
        table.header.push_back(model.headerData(column, Qt::Horizontal).toString().toStdString());
    for (int row = 0; row < model.rowCount(); ++row) {
        Table::Row& cells =
            table.rows.emplace_back(titled ? 1 : 0, model.headerData(row, Qt::Vertical).toString().toStdString());
        for (int column = 0; column < model.columnCount(); ++column)
            cells.emplace_back(model.index(row, column).data().toString().toStdString());
    }
    return table;
}

} // namespace

ViewSharing::ViewSharing(Selection& selection, Dialogs& dialogs, QObject* parent)
    : QObject(parent), m_selection(selection), m_dialogs(dialogs) {}

void ViewSharing::add(QWidget* view, const QString& stem, std::function<QString()> caption) {
    m_views[view] = {stem, std::move(caption)};
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(view, &QWidget::customContextMenuRequested, this,
            [this, view](const QPoint& point) { popUp(view, view->mapToGlobal(point)); });
}

QString ViewSharing::captionOf(QWidget* view) const {
    return m_views.at(view).caption() + "\n" + shown(provenanceOf(m_selection.results()->recording));
}

void ViewSharing::popUp(QWidget* view, const QPoint& place) {
    auto* menu = new QMenu(view->window());
    menu->setObjectName("viewMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(view->actions());
    menu->addSeparator();
    const auto picture = [this, view] { return CaptionedView(view, captionOf(view)); };
    menu->addAction(tr("Copy &image"), this, [this, picture] {
        QApplication::clipboard()->setImage(picture().image());
        emit told(tr("A picture of the view is on the clipboard."), Tone::Agrees);
    });
    menu->addAction(tr("Save as &PNG…"), this,
                    [this, view, picture] { save(view, "png", [&picture] { return picture().png(); }); });
    menu->addAction(tr("Save as &SVG…"), this,
                    [this, view, picture] { save(view, "svg", [&picture] { return picture().svg(); }); });
    if (const auto* plot = qobject_cast<Plot*>(view); plot != nullptr && !plot->empty())
        menu->addAction(tr("Save the data as &CSV…"), this,
                        [this, view, plot] { save(view, "csv", [plot] { return plot->csv().toUtf8(); }); });
    addTableActions(*menu, view);
    menu->popup(place);
}

void ViewSharing::addTableActions(QMenu& menu, QWidget* view) {
    QList<QTableView*> tables = view->findChildren<QTableView*>();
    if (auto* itself = qobject_cast<QTableView*>(view))
        tables << itself;
    tables.removeIf([view](const QTableView* table) { return table != view && !table->isVisibleTo(view); });
    for (const QTableView* table : tables) {
        const QString name = tables.size() == 1 ? tr("the table") : "“" + table->accessibleName() + "”";
        const auto add = [&](const QString& format, std::string (*write)(const Table&)) {
            menu.addAction(tr("Copy %1 as %2").arg(name, format), this, [this, table, write] {
                QApplication::clipboard()->setText(QString::fromStdString(write(contentOf(*table))));
                emit told(tr("The table is on the clipboard."), Tone::Agrees);
            });
        };
        menu.addSeparator();
        add("Markdown", [](const Table& content) { return toMarkdown(content); });
        add("CSV", toCsv);
    }
}

void ViewSharing::save(QWidget* view, const QString& suffix, const std::function<QByteArray()>& make) {
    // Made first, because a run that ends during the dialog replaces the results.
    const std::string bytes = make().toStdString();
    const QString stem = shown(m_selection.results()->recording.study.name) + "-" + m_views.at(view).stem;
    const QString file = m_dialogs.fileToSave(view->window(), tr("Save the view"), stem, suffix);
    if (file.isEmpty())
        return;
    // A worker for each file, because a worker drops an earlier request for a later one.
    auto* writer = new Worker;
    writer->setParent(this);
    const auto finish = [this, writer](const QString& news, Tone tone) {
        writer->deleteLater();
        emit told(news, tone);
    };
    writer->request(
        [file, bytes](const std::stop_token&) {
            writeFile(toPath(file), bytes, Overwrite::Yes);
            return tr("Saved %1").arg(fromPath(toPath(file).filename()));
        },
        [finish](const QString& news) { finish(news, Tone::Agrees); },
        [finish](const QString& message) { finish(message, Tone::Differs); });
}

} // namespace neartie::ui
