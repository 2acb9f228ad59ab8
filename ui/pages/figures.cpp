#include "pages/figures.h"

#include "base/text.h"
#include "plots/arm_plots.h"
#include "plots/dispersion_plot.h"
#include "plots/drift_plot.h"
#include "plots/survival_plot.h"
#include "views/branch_view.h"
#include "views/card_image.h"
#include "views/inspector.h"
#include "views/kernel_map_view.h"
#include "views/layer_map_view.h"
#include "views/pair_view.h"
#include "views/schedule_view.h"
#include "wording/pair_text.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QCoreApplication>
#include <fmt/format.h>

#include <array>
#include <list>

namespace neartie::ui {
namespace {

std::string pngOf(const QImage& image) {
    QBuffer buffer;
    image.save(&buffer, "PNG", 70);
    return buffer.data().toStdString();
}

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
        return pngOf(image);
    }

private:
    QBoxLayout* m_row;
};

/// The tree of the answers to the selected request, if they fork.
std::optional<Figure> treeFigure(Selection& selection) {
    const Results& results = *selection.results();
    const BranchTree tree =
        branchesOf(results.recording, answersLike(results.recording, results.findings, selection.id(1), std::nullopt));
    if (tree.branches.size() < 2 || !selection.labels().sequential)
        return std::nullopt;
    Sheet sheet(0);
    BranchView* view = sheet.add(new BranchView(selection), 1);
    view->setTree(tree);
    constexpr int mostRows = 24;
    sheet.setFixedHeight(view->heightFor(std::min(view->rows(), mostRows)) + 44);
    const std::string cut = view->rows() > mostRows ? " The figure shows part of the tree." : "";
    return Figure{"tree.png",
                  "Every arm's answers to prompt " + std::to_string(selection.prompt()) + ". " + describe(tree) + cut,
                  sheet.png()};
}

Figure kernelFigure(const ResultsPtr& results) {
    constexpr int TallestFigure = 3000;
    Sheet sheet(0);
    KernelMapView* view = sheet.add(new KernelMapView, 1);
    view->setResults(results);
    sheet.setFixedHeight(std::min(view->minimumHeight() + 24, TallestFigure));
    return {"kernels.png", view->caption().toStdString(), sheet.png()};
}

std::vector<Figure> traceFigures(Selection& selection) {
    constexpr std::size_t MostTracesDrawn = 4;
    const Results& results = *selection.results();
    std::vector<Figure> figures;
    for (const TraceId id : results.findings.traces.ids()) {
        const TraceFindings& found = results.findings.traces[id];
        if (!found.wasRead() || figures.size() == 2 * MostTracesDrawn)
            continue;
        const auto draw = [&](TraceFigure* view, const char* stem, std::size_t height) {
            Sheet sheet(static_cast<int>(height));
            sheet.add(view, 1)->setTrace(id);
            figures.push_back({fmt::format("{}-{}.png", stem, id + 1),
                               printable(results.text.traces[id].headline) + " " + view->caption().toStdString(),
                               sheet.png()});
        };
        draw(new ScheduleView(selection), "schedule",
             std::min<std::size_t>(100 + 24 * (found.schedules[0].requests + found.schedules[1].requests), 500));
        draw(new LayerMapView(selection), "layers", 300);
    }
    return figures;
}

} // namespace

std::vector<Figure> renderFigures(const ResultsPtr& results) {
    const CardContent card =
        cardOf(results->recording, results->findings, results->text, pairToShow(results->recording, results->findings));
    std::vector<Figure> figures{{CardFigure, printable(card.headline), pngOf(cardImage(card, Theme::get(false)))},
                                {DarkCardFigure, printable(card.headline), pngOf(cardImage(card, Theme::get(true)))}};
    if (!results->findings.clearestPair)
        return figures;
    Selection selection;
    Sheet fork(420);
    fork.add(new PairView(selection), 7);
    fork.add(new Inspector(selection), 3);
    const std::array<std::pair<const char*, Plot*>, 5> plots{{{"dispersion.png", new DispersionPlot(selection)},
                                                              {"drift.png", new DriftPlot(selection)},
                                                              {"survival.png", new SurvivalPlot(selection)},
                                                              {"sweep.png", new SweepPlot(selection)},
                                                              {"noise.png", new NoisePlot(selection)}}};
    std::list<Sheet> sheets;
    for (const auto& entry : plots)
        sheets.emplace_back(320).add(entry.second, 1);
    selection.setResults(results);

    figures.push_back({"fork.png", (selection.summary() + " " + selection.describe()).toStdString(), fork.png()});
    for (const auto& [name, plot] : plots) {
        if (plot->empty() || (!selection.labels().sequential && plot->objectName() == "survival"))
            continue;
        plot->prepareForPicture(2);
        figures.push_back({name, plot->caption().toStdString(), static_cast<Sheet*>(plot->parentWidget())->png()});
    }
    if (std::optional<Figure> tree = treeFigure(selection))
        figures.push_back(std::move(*tree));
    std::ranges::move(traceFigures(selection), std::back_inserter(figures));
    if (results->findings.map && !results->findings.map->operators.empty())
        figures.push_back(kernelFigure(results));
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
