#include "plots/plot.h"

#include "report/csv.h"

#include <QLocale>

#include <cmath>

namespace neartie::ui {
namespace {

QString csvText(QString text) {
    return QString::fromStdString(csvCell(text.replace('\n', "; ").toStdString()));
}

QString csvNumber(double value) {
    return QString::number(value, 'g', QLocale::FloatingPointShortest);
}

} // namespace

QString Plot::csv() const {
    const Chart made = chart();
    QStringList lines{"series," + csvText(made.xTitle.isEmpty() ? "arm" : made.xTitle) + "," + csvText(made.yTitle) +
                      ",filled,point"};
    for (const Chart::Series& series : made.series) {
        for (const Chart::Point& point : series.points) {
            const auto category = made.categories.find(std::round(point.x));
            // The lane of a log axis holds zeros. That of a linear one holds points with no value.
            lines << QStringList{csvText(series.name),
                                 category == made.categories.end() ? csvNumber(point.x) : csvText(category->second),
                                 point.y || (made.logarithmic && !point.offScale) ? csvNumber(point.y.value_or(0))
                                                                                  : QString(),
                                 point.filled ? "1" : "0", csvText(rowName(point.id))}
                         .join(',');
        }
    }
    return lines.join("\r\n") + "\r\n";
}

} // namespace neartie::ui
