#include "lessons/lesson.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/worker.h"
#include "lessons/column_chart.h"
#include "lessons/lessons_page.h"

#include <QBoxLayout>
#include <QSlider>

#include <cmath>
#include <limits>

namespace neartie::ui {
namespace {

class GrowthLesson : public Lesson {
public:
    GrowthLesson()
        : Lesson(
              tr("A small difference grows"),
              tr("Later operators round their inputs again, so a difference in the last bits grows until it shows in the logprobs."),
              tr("A model is a stack of layers, and each reads what the one before it wrote. To be fast, it often rounds those numbers to "
                 "8 or 16 bits first, and a value that lay just on one side of a step then lands on the other. This is a real trace of "
                 "one token, alone and in a batch. It starts far above the last lesson's few ULPs, because one of its sums is kept in 16 bits. Move the slider through the layers. What reaches the logprobs is called drift.")) {
        std::tie(m_stage, m_reading) = addSlider(tr("Layer"), "layerSlider", 0, 0, 0);
        column()->addWidget(m_chart, 1);
        connect(m_stage, &QSlider::valueChanged, this, [this] { present(); });
        setFocusProxy(m_stage);
    }

    void begin(const ResultsPtr& /*sample*/) override {
        m_reader.request([](const std::stop_token& stop) { return loadSampleResults("llama-trace.neartie", stop); },
                         [this](const ResultsPtr& results) { load(results->findings.traces.front()); },
                         [this](const QString& error) { observe(error, Tone::Differs); });
    }

private:
    struct Stage {
        QString name, place;
        double ulps = 0;
    };

    void load(const TraceFindings& trace) {
        // One ULP is about this share of a float.
        constexpr double Ulp = std::numeric_limits<float>::epsilon();
        const Origin& origin = trace.origin.value();
        m_stages = {
            {tr("first"), tr("Where the sums were first split differently"), origin.size.value().relative / Ulp}};
        const std::size_t position = std::max(origin.position, trace.positionOfToken(0));
        for (const bool logits : {false, true})
            for (const MapCell& cell : trace.map)
                if (cell.position == position && cell.layer.has_value() != logits)
                    m_stages.push_back(
                        {logits ? tr("end") : QString::number(*cell.layer),
                         logits ? tr("In the scores of the tokens") : tr("After layer %1").arg(*cell.layer),
                         cell.size / Ulp});
        m_stage->setMaximum(static_cast<int>(m_stages.size()) - 1);
        present();
    }

    void present() {
        const Stage& current = m_stages.at(m_stage->value());
        const double largest = std::ranges::max(m_stages, {}, &Stage::ulps).ulps;
        const QString ulps = shown(grouped(std::llround(current.ulps)));
        std::vector<ColumnChart::Column> columns;
        columns.reserve(m_stages.size());
        for (const Stage& stage : m_stages)
            columns.push_back(
                {stage.name, &stage == &current ? ulps : QString(), stage.ulps / largest, &stage == &current});
        m_chart->setColumns(columns);
        m_reading->setText(current.name);
        observe(tr("%1, the two runs lie about %2 ULPs apart.").arg(current.place, ulps),
                &current == &m_stages.back() ? Tone::Differs : Tone::Doubt);
    }

    std::vector<Stage> m_stages;
    QSlider* m_stage = nullptr;
    Label* m_reading = nullptr;
    ColumnChart* m_chart = new ColumnChart(tr("The distance between the two runs after each layer, in ULPs"));
    Worker m_reader;
};

} // namespace

Lesson* makeGrowthLesson() {
    return new GrowthLesson;
}

} // namespace neartie::ui
