#include "lessons/lesson.h"

#include "kit/bits_view.h"
#include "kit/strings.h"
#include "lessons/batch_sketch_view.h"
#include "lessons/column_chart.h"
#include "views/fork_figure.h"

#include <QGridLayout>

namespace neartie::ui {
namespace {

QWidget* widgetOf(std::monostate /*nothing*/) {
    return nullptr;
}

QWidget* widgetOf(const ForkPicture& picture) {
    auto* figure = new ForkFigure;
    figure->setFont(scaledFont(figure->font(), 1.2));
    figure->setPicture(picture);
    auto* panel = new Card(14);
    panel->column()->addWidget(figure);
    return panel;
}

QWidget* widgetOf(const BatchSketch& sketch) {
    return new BatchSketchView(sketch);
}

QWidget* widgetOf(const Table& table) {
    auto* panel = new Card(14);
    auto* grid = new QGridLayout;
    grid->setSpacing(panel->fontMetrics().height());
    for (int column = 0; const std::string& title : table.header)
        grid->addWidget(new Label(shown(title), Tone::Muted), 0, column++);
    for (int row = 1; const Table::Row& cells : table.rows) {
        for (int column = 0; const TableCell& cell : cells) {
            auto* label = new Label(shown(cell.text()));
            label->setObjectName("lessonCell");
            label->setFont(scaledFont(panel->font(), 1.25, column + 1 == std::ssize(cells)));
            grid->addWidget(label, row, column++);
        }
        ++row;
    }
    panel->column()->addLayout(grid);
    return panel;
}

QWidget* widgetOf(const TwoFloats& values) {
    auto* bits = new BitsView;
    bits->setFont(scaledFont(bits->font(), 1.5));
    bits->setFloats(values[0], values[1]);
    return bits;
}

QWidget* widgetOf(const Growth& growth) {
    auto* chart = new ColumnChart(shown(growth.title));
    std::vector<ColumnChart::Column> columns;
    columns.reserve(growth.stages.size());
    for (const Growth::Stage& stage : growth.stages)
        columns.push_back({shown(stage.name), shown(stage.reading), stage.height, !stage.reading.empty()});
    chart->setColumns(columns);
    return chart;
}

QWidget* illustrationOf(const Illustration& illustration) {
    return std::visit([](const auto& kind) { return widgetOf(kind); }, illustration);
}

class StoryLesson : public Lesson {
public:
    explicit StoryLesson(const Chapter& chapter)
        : Lesson(shown(chapter.title), shown(chapter.introduction), chapter.guess, shown(chapter.explanation),
                 illustrationOf(chapter.shownFirst)) {
        QWidget* picture = illustrationOf(chapter.result);
        auto* sketch = qobject_cast<BatchSketchView*>(picture);
        const bool grows = sketch != nullptr || std::holds_alternative<Growth>(chapter.result);
        if (picture != nullptr)
            result()->addWidget(picture, grows ? 1 : 0);
        result()->addStretch();
        if (sketch == nullptr)
            return;
        const auto tell = [this, sketch] {
            observe(shown(sketch->arrival().sentence), sketch->arrival().crosses ? Tone::Differs : Tone::Agrees);
        };
        connect(sketch, &BatchSketchView::moved, this, tell);
        tell();
        setFocusProxy(sketch);
    }
};

} // namespace

Lesson* makeStoryLesson(const Chapter& chapter) {
    return new StoryLesson(chapter);
}

} // namespace neartie::ui
