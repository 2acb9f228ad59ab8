#include "base/clock.h"
#include "kit/dialogs.h"
#include "shell/main_window.h"
#include "support/fake_server.h"

#include <QAbstractButton>
#include <QApplication>
#include <QPlainTextEdit>
#include <QTest>
#include <benchmark/benchmark.h>

namespace neartie {
namespace {

/// Notes when a view of the window has been painted with a token of the awaited try.
class PaintWatch : public QObject {
public:
    explicit PaintWatch(ui::MainWindow& window) : m_bench(window.bench()) {
        for (QWidget* streams : window.findChildren<QWidget*>("streams"))
            for (QWidget* part : streams->findChildren<QWidget*>())
                part->installEventFilter(this);
    }

    /// Returns when the turn of the event loop that painted it has ended.
    void awaitTry(std::size_t count) {
        m_awaited = count;
        for (m_painted = false; !m_painted;)
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        m_painted = m_painted || (event->type() == QEvent::Paint && m_bench.tries().found.tries.size() >= m_awaited);
        return false;
    }

private:
    const ui::LiveBench& m_bench;
    std::size_t m_awaited = 0;
    bool m_painted = false;
};

void askAgain(benchmark::State& state) {
    constexpr std::size_t Tries = 41;
    qputenv("QT_QPA_PLATFORM", "offscreen");
    std::string name = "neartie-bench";
    std::array words{name.data()};
    int count = 1;
    const QApplication application(count, words.data());
    const TemporaryFolder folder;
    const test::FakeServer server({.stepMs = 8});
    ui::Dialogs dialogs;
    ui::MainWindow window(dialogs, folder.path());
    window.show();
    PaintWatch watch(window);
    const auto click = [&](const char* button) {
        QTest::mouseClick(window.findChild<QWidget*>(button), Qt::LeftButton);
    };
    const auto awaitEnd = [&](std::size_t tries) {
        while (window.bench().isAsking() || window.bench().tries().found.tries.size() < tries)
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    };
    QTest::keyClicks(window.findChild<QWidget*>("paste"), QString::fromStdString(server.url()));
    click("benchOfPaste");
    awaitEnd(1);

    for ([[maybe_unused]] const auto pass : state) {
        std::vector<double> added;
        for (std::size_t tries = 2; tries < Tries + 2; ++tries) {
            const Clock::time_point clicked = Clock::now();
            click("askAgain");
            watch.awaitTry(tries);
            const double untilPainted = secondsSince(clicked);
            awaitEnd(tries);
            const ui::TriesResults& made = window.bench().tries();
            const Timing& first = made.results->recording.answers[made.found.tries.back().copies.front()].timing;
            added.push_back(1e3 * untilPainted - 1e-3 * static_cast<double>(first.firstToken.value() - first.released));
        }
        std::ranges::sort(added);
        state.SetIterationTime(1e-3 * added[Tries / 2]);
        state.counters["added ms, median"] = added[Tries / 2];
        state.counters["added ms, most"] = added.back();
    }
}
BENCHMARK(askAgain)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace neartie
