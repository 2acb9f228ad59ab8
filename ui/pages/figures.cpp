#include "pages/figures.h"

#include "base/text.h"
#include "plots/dispersion_plot.h"
#include "plots/drift_plot.h"
#include "views/inspector.h"
#include "views/pair_view.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QCoreApplication>

namespace neartie::ui {
namespace {

/// A page off the screen, to draw on.
class Sheet : public QWidget {
public:
    explicit Sheet(int height) : m_row(new QHBoxLayout(this)) {
        QPalette paper = Theme::get(false).palette();
        paper.setColor(QPalette::Window, Qt::white);
        paper.setResolveMask(~QPalette::ResolveMask());
        setPalette(paper);
        setAttribute(Qt::WA_DontShowOnScreen);
        setAttribute(Qt::WA_QuitOnClose, false);
        setFixedSize(1000, height);
    }

    template <typename View>
    View* add(View* view, int share) {
        m_row->addWidget(view, share);
        return view;
    }

    std::string png() {
        show();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
        // Twice the size, to stay sharp on dense screens.
        QImage image(size() * 2, QImage::Format_RGB32);
        image.setDevicePixelRatio(2);
        render(&image);
        QBuffer buffer;
        image.save(&buffer, "PNG", 70);
        return buffer.data().toStdString();
    }

private:
    QBoxLayout* m_row;
};

} // namespace

std::vector<Figure> renderFigures(const ResultsPtr& results) {
    std::vector<Figure> figures;
    if (!results->findings.telling)
        return figures;
    Selection selection;
    Sheet fork(380);
    Sheet dispersion(340);
    Sheet drift(300);
    fork.add(new PairView(selection), 7);
    fork.add(new Inspector(selection), 3);
    Plot* dispersionPlot = dispersion.add(new DispersionPlot(selection), 1);
    Plot* driftPlot = drift.add(new DriftPlot(selection), 1);
    selection.setResults(results);

    const std::string pair = QObject::tr("A is %1; B is %2.")
                                 .arg(results->describe(selection.id(0)), results->describe(selection.id(1)))
                                 .toStdString();
    figures.push_back({"fork.png", printable(selection.pair().summary) + " " + pair, fork.png()});
    if (!dispersionPlot->empty()) {
        dispersionPlot->prepareForPicture(2);
        figures.push_back(
            {"dispersion.png",
             "Dispersion by width: each point is one answer, against the solo answer of its start. A point is filled where the text changed.",
             dispersion.png()});
    }
    if (!driftPlot->empty()) {
        driftPlot->prepareForPicture(2);
        figures.push_back({"drift.png", "Drift and margin along the answer, up to any fork. " + pair, drift.png()});
    }
    return figures;
}

void writeFigures(const std::vector<Figure>& figures, const Path& folder) {
    // If the folder cannot be made, writing the first file says why.
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    std::string captions;
    for (const Figure& picture : figures) {
        writeFile(folder / picture.name, picture.bytes, Overwrite::Yes);
        captions += picture.name + "\t" + picture.caption + "\n";
    }
    writeFile(folder / "captions.tsv", captions, Overwrite::Yes);
}

} // namespace neartie::ui
