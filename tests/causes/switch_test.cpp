#include "causes/lab_study.h"
#include "cli/cli_fixture.h"

#include "import/study_file.h"

#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Study soloStudy(const std::vector<std::string>& flagsOfArms, int starts) {
    Study study = labStudy("");
    study.probes = {"repeat"};
    study.starts = starts;
    study.arms.clear();
    for (const std::string& flags : flagsOfArms)
        study.arms.push_back(
            launching("neartie-lab", "--step-ms 0.2 " + flags, "arm " + std::to_string(study.arms.size())));
    return study;
}

TEST(NoisyControl, ARealChangeDiffersAndTheFixedShareRepeats) {
    const Measured run(
        soloStudy({"--timed-share", "--timed-share --bf16-logits", "--timed-share --fixed-share 0.5"}, 6));
    EXPECT_EQ(run.arm(0).verdict, Verdict::Differs);
    EXPECT_EQ(run.findings.comparisons[0].verdict, Verdict::Differs) << run.comparisonSummary(0);
    EXPECT_EQ(run.arm(2).verdict, Verdict::NoDifferenceSeen);
    EXPECT_THAT(run.comparisonSummary(1), HasSubstr("The arm repeats, and the control does not"));
    EXPECT_GT(run.arm(2).timings.tokensPerSecond->median, 0);
}

// One run in twenty is a false alarm by design, so a single one cannot be the test.
TEST(LongNoisyControl, ASwitchThatChangesNothingDoesNotDiffer) {
    int alarms = 0;
    for (int attempt = 0; attempt < 8; ++attempt) {
        const Measured run(soloStudy({"--timed-share", "--timed-share --slots 8"}, 5));
        ASSERT_TRUE(run.findings.comparisons[0].p);
        alarms += run.findings.comparisons[0].verdict != Verdict::NoDifferenceSeen ? 1 : 0;
    }
    EXPECT_LE(alarms, 3);
}

TEST(NoisyControl, ForcedTokensAreTheMeasureWhereThereAreAny) {
    Study study = soloStudy({"--timed-share", "--timed-share --bf16-logits"}, 5);
    study.probes.emplace_back("forced");
    study.widths = {1};
    const ArmComparison comparison = Measured(study).findings.comparisons[0];
    EXPECT_EQ(comparison.effect->measure, Distance::ForcedDrift);
    EXPECT_EQ(comparison.verdict, Verdict::Differs);
}

TEST_F(Cli, IsolatePrefersACureThatKeepsTheBatchEvenIfItTakesTwoSwitches) {
    Study study = labStudy("--cache-f16");
    study.probes = {"width", "cache"};
    study.starts = 1;
    study.rounds = 2;
    write("s.toml", toToml(study));
    auto result =
        run("isolate s.toml --json --try='--slots 1' --try=UNUSED=1 --try=--no-cache-prompt --try=--batch-invariant");
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(parseJson(result.out)["switches"], Json::array({"--no-cache-prompt", "--batch-invariant"}));
    EXPECT_EQ(parseJson(result.out)["serialises"], false);

    result = run("isolate s.toml --json --try='--slots 1' --try=--no-cache-prompt");
    EXPECT_EQ(parseJson(result.out)["serialises"], true);
    result = run("isolate s.toml --json --try=--no-such-flag");
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(parseJson(result.out)["switches"].is_null());
    EXPECT_THAT(run("isolate s.toml").out, HasSubstr("`--batch-invariant --no-cache-prompt` fixes"));
}

TEST_F(Cli, IsolateNeedsNoSwitchForAnArmThatRepeats) {
    write("s.toml", toToml(soloStudy({"--batch-invariant"}, 1)));
    const auto result = run("isolate s.toml --json --try=-x");
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(parseJson(result.out)["switches"], Json::array());
}

TEST_F(Cli, AnArmIsAddedWithoutMeasuringTheOthersAgain) {
    write("s.toml", toToml(soloStudy({""}, 2)));
    const Json before = parseJson(run("run s.toml --out r --json").out);
    write("s.toml", toToml(soloStudy({"", "--bf16-logits"}, 2)));
    const Json after = parseJson(run("run s.toml --out r --resume --json").out);
    EXPECT_EQ(after["arms"][0]["answers"], before["arms"][0]["answers"]);
    EXPECT_EQ(after["comparisons"][0]["verdict"], "differs");
    EXPECT_THAT(dumpJson(after["comparisons"][0]["warnings"]), HasSubstr("not interleaved"));
    EXPECT_THAT(textOf(after["headline"]), HasSubstr("“arm 1” does not match the control"));

    EXPECT_EQ(run("show r --gate repeats --junit j.xml").status, 0);
    EXPECT_THAT(readFile(m_folder / "j.xml"), HasSubstr(R"(failures="0" errors="0")"));
    EXPECT_EQ(run("show r --gate matches-control --bisect --junit j.xml").status, 1);
    EXPECT_THAT(readFile(m_folder / "j.xml"), HasSubstr(R"(failures="1")"));
    EXPECT_EQ(run("show missing --bisect --junit j.xml").status, 125);
    EXPECT_THAT(readFile(m_folder / "j.xml"), HasSubstr(R"(errors="1")"));
    EXPECT_EQ(run("show r --junit r").status, 2);
}

TEST_F(Cli, CompareTakesTheFirstArmOfEachRecording) {
    for (const std::string name : {"a", "b", "c"}) {
        write("s.toml", toToml(soloStudy({name == "c" ? "--bf16-logits" : ""}, 1)));
        ASSERT_EQ(run("run s.toml --out " + name).status, 0);
    }
    EXPECT_EQ(run("show a --gate matches-control").status, 3);
    EXPECT_EQ(run("compare a b").status, 0);
    const auto result = run("compare a c --json");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, AllOf(HasSubstr("not interleaved"), HasSubstr("restarts were not excluded")));
}

TEST_F(Cli, ADryRunSaysThatTwoStartsCannotJudgeANoisyArm) {
    write("s.toml", toToml(soloStudy({"", "--slots 2"}, 2)));
    EXPECT_EQ(parseJson(run("run s.toml --dry-run --json").out)["starts_needed"], 4);
    write("s.toml", toToml(soloStudy({"", "--slots 2"}, 4)));
    EXPECT_THAT(run("run s.toml --dry-run").out, Not(HasSubstr("inconclusive")));
}

TEST(Sweep, ShowsWhereTheBitsChange) {
    Study study = soloStudy({"--timed-share --fixed-share {share}"}, 1);
    study.sweep = {"share", {"0.25", "0.250", "0.75"}};
    const Measured run(study);
    ASSERT_EQ(run.findings.sweep.size(), 3U);
    EXPECT_EQ(run.findings.sweep[1].verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.text.sweep, "Along share, answers change at 0.75.");
}

TEST(Sweep, OfMaxTokensComparesWhatTheAnswersShare) {
    Study study = soloStudy({""}, 1);
    study.sweep = {"max_tokens", {"8", "24"}};
    EXPECT_EQ(Measured(study).findings.verdict, Verdict::NoDifferenceSeen);
}

TEST(Sweep, OfPromptTokensMakesAPromptForEachLength) {
    Study study = soloStudy({"", "--bf16-logits"}, 1);
    study.sweep = {"prompt_tokens", {"20", "200"}};
    const Measured run(study);
    EXPECT_GT(run.recording.study.prompts[1].text.size(), 8 * run.recording.study.prompts[0].text.size());
    EXPECT_THAT(run.text.sweep, HasSubstr("leave the control's at 20 and 200"));
}

TEST(Arms, MayDifferOnlyInTheirRequest) {
    Study study = soloStudy({"", "", ""}, 1);
    study.arms[1].request = {.topLogprobs = 2, .stream = false};
    study.arms[2].request.chat = false;
    const Measured run(study);
    EXPECT_EQ(run.findings.comparisons[0].verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.findings.comparisons[1].verdict, Verdict::Differs);
}

TEST(Arms, ThatDifferOnlyInTheirEndingAreNotSaidToDifferInLogprobs) {
    const FakeServer control, other({.behave = [](const FakeRequest&, FakeReply&reply) { reply.finish = "stop"; }});
    Study study = quickStudy(attachedTo(control));
    study.probes = {"repeat"};
    study.arms.push_back(attachedTo(other, "other"));
    EXPECT_THAT(Measured(study).text.howOften, HasSubstr("between them the way of ending changed for"));
}

TEST(Arms, ThatSpeakTwoProtocolsToOneServerRanOnOneBuild) {
    Study study = soloStudy({"", "", "--bf16-logits"}, 1);
    study.arms[1].engine = study.arms[2].engine = "openai";
    const Measured run(study);
    EXPECT_THAT(run.comparisonSummary(0), Not(HasSubstr("different builds")));
    EXPECT_THAT(run.comparisonSummary(1), HasSubstr("different builds"));
}

} // namespace
} // namespace neartie::test
