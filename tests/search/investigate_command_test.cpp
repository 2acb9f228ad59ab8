#include "causes/lab_study.h"
#include "cli/cli_fixture.h"

#include "store/recording_file.h"
#include "store/study_toml.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>

namespace neartie::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string Small = " --max-width 4 --max-prompt-tokens 100 --max-answer-tokens 24 --min-requests 20 --idle 0 ";

class InvestigateCommand : public Cli {
protected:
    /// Stops an investigation of the study once it has come to this step.
    void stopAt(Step step, const Study& study, std::size_t roundsLater = 0) const {
        struct Stopper : RunObserver {
            void progressed(const Progress& progress) override {
                if (progress.step.value().step >= at && later-- == 0)
                    stop.request_stop();
            }
            Step at{};
            std::size_t later = 0;
            std::stop_source stop;
        } stopper;
        stopper.at = step;
        stopper.later = roundsLater;
        RunOptions options =
            investigating({.width = 4, .promptTokens = 100, .answerTokens = 24, .requests = 20, .idleSeconds = 0});
        options.out = m_folder / "r";
        neartie::Run(study, options).execute(stopper, stopper.stop.get_token());
        write("s.toml", toToml(study));
    }

    Recording recording(const Path& name) const { return RecordingFile(m_folder / name).load(); }
};

TEST_F(InvestigateCommand, NeedsOnlyACommandAndGivesTheKeysOfTheDesign) {
    const auto result = run("investigate --json --out r -- neartie-lab --step-ms 1");
    EXPECT_EQ(result.status, 1) << result.err;
    const Json json = parseJson(result.out);
    EXPECT_EQ(json["arms"].size(), 1U);
    EXPECT_EQ(json["minimal"]["cause"], "width");
    EXPECT_EQ(json["minimal"]["width"], 2);
    EXPECT_GT(json["minimal"]["prompt_tokens"], 0);
    EXPECT_GT(json["minimal"]["max_tokens"], 0);
    EXPECT_GT(json["minimal"]["reproduced"]["count"], 0);
    EXPECT_EQ(json["cure"]["switches"], Json::array({"--batch-invariant"}));
    EXPECT_EQ(json["cure"]["cures"], Json::array({"width"}));
    EXPECT_EQ(json["cure"]["remaining"], Json::array());
    EXPECT_EQ(json["cure"]["serialises"], false);
    EXPECT_TRUE(json["cure"].contains("speed"));
    const Json& spent = json["arms"][0]["spent"];
    EXPECT_GT(spent["tokens_to_cause"], 0);
    EXPECT_LT(spent["tokens_to_cause"], spent["generated_tokens"]);
    EXPECT_THAT(result.err, HasSubstr("(Shrink "));

    const Json shown = parseJson(run("show r --json").out);
    for (const char* key : {"arms", "cases", "trials", "headline"})
        EXPECT_EQ(shown[key], json[key]) << key;
    ASSERT_EQ(run("export r --out b.zip").status, 0);
    EXPECT_EQ(run("verify b.zip").status, 0);
}

TEST_F(InvestigateCommand, LeavesTheServersFlagsToTheServer) {
    const auto result = run("investigate -- neartie-lab --json --bisect");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("--json"));
    EXPECT_EQ(result.out, "");
}

TEST_F(InvestigateCommand, NamesWhatIsWrongWithItsTarget) {
    EXPECT_THAT(run("investigate").err, HasSubstr("-- llama-server -m model.gguf"));
    EXPECT_THAT(run("investigate llama-server").err, HasSubstr("neither a file nor a URL"));
    EXPECT_THAT(run("investigate missing.toml").err, HasSubstr("missing.toml"));
    EXPECT_THAT(run("investigate localhost:1 -- neartie-lab").err, HasSubstr("not both"));
    EXPECT_THAT(run("investigate --budget 0 -- neartie-lab").err, HasSubstr("above 0"));
    const FakeServer server;
    EXPECT_THAT(run("investigate --try=-x " + server.url()).err, HasSubstr("only on a server that Neartie starts"));
    EXPECT_THAT(server.requests(), testing::IsEmpty());
}

TEST_F(InvestigateCommand, KeepsToAPoliteWidthOnAUrl) {
    std::atomic_int widest = 0;
    const FakeServer server({.behave = [&](const FakeRequest& request,
                                           FakeReply&) { widest = std::max(widest.load(), request.concurrent); },
                             .llama = false,
                             .stepMs = 1});
    const auto result = run("investigate --idle 0 --min-requests 20 --json " + server.url());
    EXPECT_EQ(result.status, 0) << result.out;
    EXPECT_LE(widest, 8);
    EXPECT_TRUE(parseJson(result.out)["cure"].is_null());
    EXPECT_THAT(result.out, HasSubstr("so it tried no restart"));
}

TEST_F(InvestigateCommand, StoppedAfterTheCauseLosesNothingAndResumesToTheCure) {
    stopAt(Step::Cure, labStudy(""));
    const Json stopped = parseJson(run("show r --json").out);
    EXPECT_EQ(stopped["minimal"]["width"], 2);
    EXPECT_TRUE(stopped["cure"].is_null());
    const Json resumed = parseJson(run("investigate s.toml --out r --resume --json").out);
    EXPECT_EQ(resumed["cure"]["confirmed"], true);
    EXPECT_EQ(resumed["minimal"], stopped["minimal"]);
    EXPECT_LT(resumed["arms"][0]["answers"], stopped["arms"][0]["answers"].get<int>() * 3 / 2);
}

// The fixed plan would take the stopped start as its own, and could pass without the probes that were still to come.
TEST_F(InvestigateCommand, ARunThatResumesAnUnfinishedInvestigationGoesOnInvestigating) {
    stopAt(Step::Find, labStudy("--batch-invariant --cache-f16"), 2);
    EXPECT_EQ(run("show r").status, 3);
    const Json resumed = parseJson(run("run s.toml --out r --resume --json").out);
    EXPECT_EQ(resumed["minimal"]["cause"], "cache");
}

TEST_F(InvestigateCommand, ResumingAPassTriesEveryProbeAgain) {
    std::atomic_bool faulty = false;
    const FakeServer server({.behave = [&](const FakeRequest& request, FakeReply& reply) {
        if (faulty && request.concurrent > 2)
            reply.drift(-1e-3);
    }});
    ASSERT_EQ(run("investigate --out r" + Small + server.url()).status, 0);
    faulty = true;
    EXPECT_EQ(run("investigate --out r --resume " + server.url()).status, 1);
}

TEST_F(InvestigateCommand, StoresNoSecretOfASwitch) {
    write("s.toml", toToml(labStudy("")));
    const auto result = run("investigate s.toml --out r --all --try=MY_TOKEN=hunter2hunter2" + Small);
    EXPECT_THAT(result.out, HasSubstr("MY_TOKEN"));
    EXPECT_THAT(result.out + result.err + readFile(m_folder / "r"), Not(HasSubstr("hunter2")));
}

TEST_F(InvestigateCommand, IsolateResumesARecordingOfTheStudy) {
    Study study = labStudy("");
    study.starts = 1;
    write("s.toml", toToml(study));
    ASSERT_EQ(run("run s.toml --out r").status, 1);
    const std::int64_t began = recording("r").rounds.front().beganAtMs;
    const auto result = run("isolate s.toml --out r --resume --json");
    EXPECT_EQ(parseJson(result.out)["switches"], Json::array({"--batch-invariant"})) << result.err;
    EXPECT_EQ(recording("r").rounds.front().beganAtMs, began);
}

TEST_F(InvestigateCommand, AnArmThatCuresOneCauseIsNamedAndKeptInTheNextAdvice) {
    Study study = labStudy("--cache-f16");
    study.probes = {"width", "cache"};
    study.starts = 1;
    study.arms.push_back(launching("neartie-lab", "--step-ms 1 --cache-f16 --batch-invariant", "invariant"));
    const Measured measured(study);
    EXPECT_THAT(measured.text.cure, testing::ContainsRegex("“invariant” [a-z ]*fix(es)? batch width"));
    EXPECT_THAT(measured.text.next, HasSubstr("Try `--no-cache-prompt`, which is untried, in a copy of “invariant”"));
}

} // namespace
} // namespace neartie::test
