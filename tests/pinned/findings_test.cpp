// Stored recordings keep their findings. If a change is meant to alter them, raise AnalysisVersion, run these tests
// with NEARTIE_UPDATE_PINNED=1, and read the difference that git shows.
#include "base/error.h"
#include "base/text.h"
#include "pinned/pinned.h"
#include "report/findings_json.h"
#include "store/recording_file.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

namespace neartie::test {
namespace {

Json findingsJsonOf(const Recording& recording) {
    const Findings findings = analyse(recording);
    return findingsToJson(recording, findings, textOf(recording, findings));
}

class Pinned : public testing::TestWithParam<Path> {};

INSTANTIATE_TEST_SUITE_P(Recording, Pinned, testing::ValuesIn(storedRecordings()), [](const auto& each) {
    return replaceAll(each.param.parent_path().filename().string() + "_" + each.param.stem().string(), "-", "_");
});

TEST_P(Pinned, KeepsItsFindings) {
    const Recording recording = RecordingFile(GetParam()).load();
    const Json computed = withoutSentences(findingsJsonOf(recording));
    const Path stored = Path(GetParam()).replace_extension(".json");
    if (std::getenv("NEARTIE_UPDATE_PINNED") != nullptr)
        writeFile(stored, dumpJson(computed, 1) + "\n", Overwrite::Yes);
    EXPECT_EQ(firstMismatch(parseJson(readFile(stored)), computed), std::nullopt);
    EXPECT_EQ(firstMismatch(computed, parseJson(readFile(stored))), std::nullopt);
}

TEST(OlderRecording, KeepsItsVerdictAndSaysWhichChecksItPredates) {
    for (const std::string format : {"format-1", "format-2"}) {
        const Recording recording = RecordingFile(fixture(format + "/clean.neartie")).load();
        const Findings findings = analyse(recording);
        EXPECT_EQ(findings.verdict, Verdict::NoDifferenceSeen);
        EXPECT_EQ(contains(dumpJson(findingsJsonOf(recording)), "predates"), format == "format-1");
    }
}

TEST(OlderRecording, HasThePurposeAndTheShapeOfEachRoundReadFromItsName) {
    const Recording recording = RecordingFile(fixture("format-2/investigation.neartie")).load();
    std::set<Purpose> purposes;
    for (const Round& round : recording.rounds)
        purposes.insert(round.aim.purpose);
    EXPECT_GE(purposes.size(), 3U);
    EXPECT_EQ(analyse(recording).investigation.value().cases.at(0).shape.width, 3);
}

TEST(Stopping, CancelsOpeningAndAnalysingARecording) {
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(RecordingFile(fixture("format-1/bundle.zip"), stop.get_token()), Cancelled);
    const RecordingFile file(fixture("format-1/noisy-comparison.neartie"));
    EXPECT_THROW(file.load(stop.get_token()), Cancelled);
    EXPECT_THROW(analyse(file.load(), stop.get_token()), Cancelled);
}

TEST(Mismatch, AllowsTheLastDigitsOfADoubleAndNothingElse) {
    const Json computed{{"drift", 0.25}, {"forks", 3}, {"added", true}};
    EXPECT_EQ(firstMismatch({{"drift", 0.25 + 1e-12}, {"forks", 3}}, computed), std::nullopt);
    EXPECT_EQ(firstMismatch({{"drift", 0.2501}}, computed), "/drift");
    EXPECT_EQ(firstMismatch({{"drift", 0.0}}, {{"drift", 1e-9}}), "/drift");
    EXPECT_EQ(firstMismatch({{"forks", 4}}, computed), "/forks");
}

} // namespace
} // namespace neartie::test
