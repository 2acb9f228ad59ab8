// What a status, a gate or a budget must never pass over.

#include "cli/cli_fixture.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "store/study_toml.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Gates : public Cli {
protected:
    Program::Result runStudy(const Study& study, const std::string& flags = {}) const {
        write("study.toml", toToml(study));
        return run("run study.toml " + flags);
    }

    static Study against(const FakeServer& control, const FakeServer& other) {
        Study study = quickStudy(attachedTo(control, "control"));
        study.arms.push_back(attachedTo(other, "other"));
        return study;
    }

    const FakeServer m_sound;
};

TEST_F(Gates, AnArmThatVariesOnlyInBatchesDoesNotMatchTheControl) {
    const FakeServer other(forkingUnderLoad());
    Study study = against(m_sound, other);
    EXPECT_EQ(runStudy(study, "--gate matches-control --junit g.xml").status, 1);
    EXPECT_THAT(readFile(m_folder / "g.xml"), HasSubstr(R"(name="matches control"><failure)"));
    // The flag question does not name the probe.
    study.probes = {"repeat", "quality"};
    EXPECT_EQ(runStudy(study, "--gate matches-control").status, 1);
}

TEST_F(Gates, AnArmThatWasTriedOnLessThanTheControlIsNoMatch) {
    const FakeServer other(forkingUnderLoad());
    Study study = against(m_sound, other);
    study.arms[1].widths = {1};
    EXPECT_EQ(runStudy(study, "--gate matches-control").status, 3);
    study = against(m_sound, m_sound);
    study.arms[1].request.maxTokens = 2;
    EXPECT_EQ(runStudy(study, "--gate matches-control").status, 3);
}

TEST_F(Gates, AnArmThatFailsOnlyInBatchesIsNoMatch) {
    const FakeServer other({.behave = [](const FakeRequest& request, FakeReply& reply) {
        reply.status = request.concurrent > 1 ? 500 : 200;
    }});
    EXPECT_EQ(runStudy(against(m_sound, other), "--gate matches-control").status, 3);
}

TEST_F(Gates, AComparisonThatCoversPartOfItsBaselineIsInconclusive) {
    Study whole = quickStudy(attachedTo(m_sound));
    whole.prompts = {{.text = "One"}, {.text = "Two"}};
    runStudy(whole, "--out whole.neartie");
    const std::vector<std::pair<int, std::function<void(Study&)>>> changes{
        {0, [](Study&) {}},
        {3, [](Study& study) { study.prompts.pop_back(); }},
        {3, [](Study& study) { study.probes = {"repeat"}; }},
        {3, [](Study& study) { study.request.maxTokens /= 2; }}};
    for (int number = 0; const auto& [status, change] : changes) {
        Study part = whole;
        change(part);
        runStudy(part, fmt::format("--out {}.neartie", ++number));
        EXPECT_EQ(run(fmt::format("compare whole.neartie {}.neartie --gate matches-control", number)).status, status)
            << number;
    }
}

TEST_F(Gates, ALibraryThatDidNotLoadIsAnError) {
    write("empty.so", "");
    for (const auto& [library, status] :
         {std::pair("/no/such/library.so", 2), {"libnosuch.so", 2}, {"./empty.so", 2}, {"libm.so.6", 0}}) {
        Study study = quickStudy(launching("fake_engine", "", "control"));
        study.probes = {"repeat"};
        study.arms.push_back(launching("fake_engine", "", "preloaded"));
        study.arms[1].env["LD_PRELOAD"] = library;
        const auto result = runStudy(study);
        EXPECT_EQ(result.status, status) << library << result.err;
    }
    // A wrapper that clears the variable gives no message of the loader's.
    Study study = quickStudy(launching("fake_engine", ""));
    study.arms[0].command.insert(study.arms[0].command.begin(), {"env", "-u", "LD_PRELOAD"});
    study.arms[0].env["LD_PRELOAD"] = "libanl.so.1";
    EXPECT_THAT(runStudy(study).err, HasSubstr("did not load libanl"));
}

TEST_F(Gates, NoFlagIsAcceptedAndIgnored) {
    runStudy(quickStudy(attachedTo(m_sound)), "--out r.neartie --seed 1");
    for (const char* words : {"diff a b --gate repeats", "isolate study.toml --gate matches-control",
                              "run study.toml --dry-run --gate repeats", "run study.toml --nodes 2",
                              "run study.toml --out r.neartie --resume --seed 2", "trace r.neartie --seed 2",
                              "export r.neartie --operator op --no-prompts"}) {
        const auto result = run(words);
        EXPECT_EQ(result.status, 2) << words;
        EXPECT_THAT(result.err, HasSubstr("--")) << words;
    }
}

TEST_F(Gates, ARequestThatHangsUntilTheBudgetEndsIsAFailureAndIsNamed) {
    for (const char* command : {"check", "investigate"}) {
        const FakeServer server(
            {.behave = [](const FakeRequest& request, FakeReply& reply) { reply.hang = request.serial == 9; },
             .stepMs = 0});
        const auto result = run(fmt::format("{} {} --budget 8 --json", command, server.url()));
        EXPECT_EQ(result.status, 3) << command;
        EXPECT_EQ(parseJson(result.out)["arms"][0]["failed"], 1) << command;
        EXPECT_THAT(result.out, HasSubstr("still unanswered"));
        EXPECT_THAT(lowercase(result.out), Not(HasSubstr("larger budget")));
    }
}

TEST_F(Gates, StoppingAServerThatIgnoresSigtermIsInsideTheBudget) {
    write("stubborn.sh", "trap '' TERM; \"$@\"; sleep 600");
    const Clock::time_point began = Clock::now();
    run(fmt::format("investigate --budget 2 -- sh stubborn.sh {} --port {{port}}",
                    (programFolder() / "fake_engine").string()));
    // The arm's own stop_timeout is a minute.
    EXPECT_LT(secondsSince(began), 30);
}

TEST_F(Gates, AFailedOrEmptyAnswerIsAWrongOne) {
    const auto answering = [](bool spoils) {
        return FakeOptions{.behave =
                               [spoils](const FakeRequest& request, FakeReply& reply) {
                                   reply.tokens.back().text = " 7";
                                   reply.status = spoils && contains(request.prompt, "fails") ? 500 : 200;
                                   if (spoils && contains(request.prompt, "empty")) {
                                       reply.tokens.clear();
                                       reply.finish = "stop";
                                   }
                               },
                           .llama = false};
    };
    const FakeServer control(answering(false));
    const FakeServer other(answering(true));
    Study study = against(control, other);
    study.probes = {"repeat"};
    study.prompts = {{.text = "first", .expected = "7"},
                     {.text = "fails", .expected = "7"},
                     {.text = "empty", .expected = "7"},
                     {.text = "last", .expected = "7"}};
    const Json accuracy = parseJson(runStudy(study, "--json").out)["comparisons"][0]["quality"]["accuracy"];
    EXPECT_EQ(accuracy["arm"], (Json{{"count", 2}, {"of", 4}}));
    EXPECT_EQ(accuracy["right_to_wrong"], 2);

    study.prompts[0].expected = "0,5";
    study.prompts[1].expected = "1,250";
    EXPECT_THAT(runStudy(study).err, HasSubstr("could be read in two ways"));
}

} // namespace
} // namespace neartie::test
