#include "views/report_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "views/tables.h"

#include <QBoxLayout>
#include <QScrollArea>

namespace neartie::ui {
namespace {

QWidget* widgetOfSections(Selection& selection, Section::Topic topic) {
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(4, 0, 4, 4);
    column->setSpacing(3);
    for (const Section& section : selection.results()->document.sections) {
        if (section.topic != topic)
            continue;
        column->addSpacing(8);
        column->addWidget(heading(shown(section.title)));
        for (const Table& source : section.tables) {
            auto* table =
                new RowTable(source.name.c_str(), shown(section.title), topic == Section::Topic::ByCell ? 2 : 1);
            table->follow(selection);
            table->fitRows();
            table->setTable(reportTable(source));
            column->addWidget(table);
        }
        std::vector<std::string> notes = section.paragraphs;
        notes.insert(notes.end(), section.items.begin(), section.items.end());
        notes.push_back(section.footnote);
        auto* note = new Label(shownLines(join(notes, "\n")).trimmed());
        note->setFont(scaledFont(note->font(), 0.94));
        column->addWidget(note);
    }
    column->addStretch();
    return content;
}

} // namespace

QWidget* makeReportView(Selection& selection, Section::Topic topic) {
    QScrollArea* view = scrolled(new QWidget);
    QObject::connect(&selection, &Selection::resultsChanged, view, [&selection, topic, view] {
        view->setWidget(widgetOfSections(selection, topic));
        view->widget()->setAutoFillBackground(false);
    });
    return view;
}

} // namespace neartie::ui
