#include "kit/zoom.h"

#include "kit/theme.h"

#include <QApplication>
#include <QHeaderView>

namespace neartie::ui {

void zoomWindow(QWidget& window, double factor) {
    const auto zoomed = [factor](const QFont& font) { return scaledFont(font, factor, font.bold()); };
    const auto scaled = [factor](int size) { return size == QWIDGETSIZE_MAX ? size : qRound(size * factor); };
    const QList<QWidget*> widgets = window.findChildren<QWidget*>();
    // Read first, because setting one widget's font changes those of its children.
    QList<std::pair<QWidget*, QFont>> ownFonts;
    for (QWidget* widget : widgets)
        if (widget->testAttribute(Qt::WA_SetFont))
            ownFonts.emplace_back(widget, zoomed(widget->font()));
    for (QWidget* widget : widgets) {
        const QSize least = widget->minimumSize();
        widget->setMaximumSize(scaled(widget->maximumWidth()), scaled(widget->maximumHeight()));
        widget->setMinimumSize(scaled(least.width()), scaled(least.height()));
        auto* header = qobject_cast<QHeaderView*>(widget);
        if (header != nullptr && header->orientation() == Qt::Vertical)
            header->setDefaultSectionSize(scaled(header->defaultSectionSize()));
        else if (header != nullptr)
            for (int column = 0; column < header->count(); ++column)
                header->resizeSection(column, scaled(header->sectionSize(column)));
    }
    QApplication::setFont(zoomed(QApplication::font()));
    window.setFont(QApplication::font());
    for (const auto& [widget, font] : ownFonts)
        widget->setFont(font);
}

} // namespace neartie::ui
