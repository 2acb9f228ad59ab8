#include "support/measure.h"
#include "support/payloads.h"
#include "views/token_streams.h"

#include "base/clock.h"

#include <QApplication>
#include <QScrollBar>
#include <benchmark/benchmark.h>

#include <array>

namespace neartie::bench {
namespace {

/// Two answers that drift from their first token, so that nothing is folded and every token is tinted.
ui::ResultsPtr driftingPair(int tokens) {
    auto results = std::make_shared<ui::Results>();
    Recording& recording = results->recording;
    recording = {.study = test::quickStudy({.name = "a", .url = "localhost:1"}), .starts = {{.engine = "openai"}}};
    for (const int id : {0, 1}) {
        std::vector<test::Top> positions(tokens);
        for (int position = 0; position < tokens; ++position)
            positions[position] = {{position % 977, -0.1 - 1e-3 * id * (1 + position % 13)}, {977, -3}};
        recording.rounds.push_back({.probe = probe::Repeat, .step = step::Opening, .answers = {AnswerId{id}}});
        recording.answers.push_back({{.outcome = Outcome::Whole, .payload = test::payloadOf(positions)}, RoundId{id}});
    }
    results->findings = analyse(recording);
    return results;
}

double secondsAFrame(int tokens) {
    constexpr int Frames = 200;
    ui::Selection selection;
    ui::TokenStreams streams(selection);
    streams.resize(900, 500);
    streams.show();
    selection.setResults(driftingPair(tokens));
    QApplication::processEvents();
    const Clock::time_point began = Clock::now();
    for (int frame = 0; frame < Frames; ++frame) {
        streams.verticalScrollBar()->setValue(streams.verticalScrollBar()->maximum() * frame / Frames);
        streams.viewport()->grab();
    }
    return secondsSince(began) / Frames;
}

void scrolling(benchmark::State& state) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    std::string name = "neartie-bench";
    std::array words{name.data()};
    int count = 1;
    const QApplication application(count, words.data());
    for ([[maybe_unused]] const auto pass : state) {
        secondsAFrame(1000); // Fills the font caches.
        const double longer = secondsAFrame(100'000);
        state.SetIterationTime(longer);
        state.counters["100,000 / 1,000 tokens"] = longer / secondsAFrame(1000);
    }
}

BENCHMARK(scrolling)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace neartie::bench
