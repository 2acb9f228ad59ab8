#include "support/measure.h"

#include "store/database.h"
#include "store/recording_file.h"
#include "support/paths.h"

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

TEST(LongResume, AfterAnyRoundEveryProbeComesToItsVerdict) {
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
        const Recording recording = RecordingFile(folder / "r").load();
        const Findings findings = analyse(recording);
        EXPECT_EQ(findings.verdict, Verdict::NoDifferenceSeen)
            << rounds << ": " << verdictOf(textOf(recording, findings));
    }
}

TEST(Resume, CarriesARecordingOfFormat1OverWithEveryAnswer) {
    const TemporaryFolder folder;
    writeFile(folder / "r", readFile(fixture("format-1/clean.neartie")));
    Database(folder / "r", Database::Access::Write)
        .script("UPDATE meta SET value = 'stopped' WHERE key = 'status';"
                "UPDATE starts SET status = 'stopped' WHERE id = 1;"
                "UPDATE rounds SET finished = 0 WHERE id = (SELECT max(id) FROM rounds);");
    const Recording before = RecordingFile(folder / "r").load();
    ASSERT_EQ(analyse(before).verdict, Verdict::Inconclusive);

    // The stored study names the lab without its folder.
    setenv("PATH", programFolder().c_str(), 1);
    RunObserver nobody;
    neartie::Run(before.study, {.out = folder / "r", .resume = true}).execute(nobody, {});
    const Recording after = RecordingFile(folder / "r").load();
    ASSERT_GT(after.answers.size(), before.answers.size());
    for (const AnswerId id : before.answers.ids())
        EXPECT_EQ(after.payloadOf(id).fingerprint(), before.payloadOf(id).fingerprint());
    EXPECT_FALSE(after.answers.back().responder.model.empty());
    const Findings findings = analyse(after);
    EXPECT_EQ(findings.verdict, Verdict::NoDifferenceSeen) << verdictOf(textOf(after, findings));
}

} // namespace
} // namespace neartie::test
