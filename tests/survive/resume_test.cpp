#include "support/measure.h"

#include "store/recording_file.h"

#include <gtest/gtest.h>

namespace neartie::test {
namespace {

struct StopAfter : RunObserver {
    explicit StopAfter(std::size_t count) : rounds(count) {}
    void progressed(const Progress& progress) override {
        if (progress.roundsDone >= rounds)
            source.request_stop();
    }

    std::size_t rounds;
    std::stop_source source;
};

TEST(Resume, AfterAnyRoundEveryProbeComesToItsVerdict) {
    Study study = quickStudy(launching("neartie-lab", "--batch-invariant"));
    study.probes = {"repeat", "width", "neighbours", "cache", "history", "pinned", "load", "forced"};
    study.rounds = 1;
    study.widths = {1, 2};
    study.request.maxTokens = 4;
    study.cache = {.prefixTokens = 8, .suffixTokens = 2};
    study.load = {.answers = 2, .concurrency = 2};
    const std::size_t planned = Measured(study).recording.rounds.size();
    ASSERT_GT(planned, 30U);
    for (std::size_t rounds = 0; rounds < planned; ++rounds) {
        const TemporaryFolder folder;
        StopAfter observer(rounds);
        neartie::Run(study, {.out = folder / "r"}).execute(observer, observer.source.get_token());
        ASSERT_EQ(analyse(RecordingFile(folder / "r").load()).verdict, Verdict::Inconclusive) << rounds;
        RunObserver nobody;
        neartie::Run(study, {.out = folder / "r", .resume = true}).execute(nobody, {});
        const Findings findings = analyse(RecordingFile(folder / "r").load());
        EXPECT_EQ(findings.verdict, Verdict::NoDifferenceSeen) << rounds << ": " << findings.detail;
    }
}

} // namespace
} // namespace neartie::test
