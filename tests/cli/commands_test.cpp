#include "cli/cli_fixture.h"

#include "base/zip.h"
#include "import/study_file.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Cli, RunShowAndExportAgreeOnAServerThatDiffers) {
    FakeOptions options = forkingUnderLoad();
    options.holdMs = 100;
    const FakeServer server(options);
    write("s.toml", toToml(quickStudy(attachedTo(server))));
    const auto ran = run("run s.toml --out r.neartie --json");
    ASSERT_EQ(ran.status, 1) << ran.err;
    Json json = parseJson(ran.out);
    EXPECT_EQ(json["verdict"], "differs");
    EXPECT_EQ(json["complete"], true);
    Json& arm = json["arms"][0];
    EXPECT_EQ(arm["evidence"], "bits");
    EXPECT_EQ(arm["probes"], Json({{"repeat", "no-difference-seen"}, {"width", "differs"}}));
    EXPECT_EQ(arm["witnesses"]["width"], "shown");
    EXPECT_EQ(arm["causes"], Json::array({"width"}));
    EXPECT_EQ(arm["cells"].back()["first_fork"], 5);
    for (const char* key : {"probe", "width", "width_reached", "prompt", "answers", "failed", "states", "texts",
                            "positions_compared", "max_abs_drift", "first_bit", "first_fork"})
        EXPECT_TRUE(arm["cells"][0].contains(key)) << key;

    ASSERT_EQ(run("export r.neartie --out b.zip").status, 0);
    json.erase("recording");
    json.erase("measured");
    for (const char* file : {"r.neartie", "b.zip"}) {
        const auto shown = run(std::string("show --json ") + file);
        EXPECT_EQ(shown.status, 1);
        EXPECT_EQ(parseJson(shown.out), json);
    }
    EXPECT_THAT(ZipReader(m_folder / "b.zip").read("report.html", 64 * MiB), HasSubstr("Batch width moves"));
    EXPECT_THAT(run("show b.zip").out, AllOf(HasSubstr("Verdict: differs"), HasSubstr("(chosen)")));
    EXPECT_EQ(run("export r.neartie --out b.zip").status, 2);
}

TEST_F(Cli, CheckPassesAServerThatRepeatsEvenWithAProxySet) {
    const FakeServer server({.llama = false, .stepMs = 1});
    const auto result = run("check " + server.url() + "/v1 --prompt Hello", {"http_proxy=http://127.0.0.1:1"});
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    EXPECT_THAT(result.out, AllOf(HasSubstr("In none of"), Not(HasSubstr("deterministic"))));
    EXPECT_TRUE(exists(m_folder / "check.neartie"));
}

TEST_F(Cli, ABudgetThatRunsOutIsInconclusive) {
    const FakeServer server({.stepMs = 20});
    const auto result = run("check " + server.url() + " --budget 1 --json");
    EXPECT_EQ(result.status, 3);
    EXPECT_EQ(parseJson(result.out)["complete"], false);
}

TEST_F(Cli, ErrorsExitWithTwoAndAreJsonWhenAsked) {
    write("bad.toml", "name = \"x\"\nround = 3\n");
    write("dead.toml", "[[arm]]\ncommand = \"no-such-server {port}\"\n");
    const std::string closed = FakeServer().url();
    const std::vector<std::pair<std::string, std::string>> cases{
        {"run bad.toml", "bad.toml, line 2"},
        {"run missing.toml", "Cannot read missing.toml"},
        {"run dead.toml", "no-such-server"},
        {"check " + closed, "No server answered"},
        {"check " + closed + " --api-key-env UNSET_KEY", "UNSET_KEY is not set"},
        {"check " + closed + " --out bad.toml", "exists already"},
        {"show bad.toml", "neither a recording nor a bundle"},
        {"show", "required"}};
    for (const auto& [words, cause] : cases) {
        const auto result = run(words + " --json");
        EXPECT_EQ(result.status, 2) << words;
        EXPECT_THAT(textOf(parseJson(result.out)["error"]), HasSubstr(cause));
    }
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(m_folder.path()), {}), 2);
}

TEST_F(Cli, ADryRunSendsNothingAndCountsWhatARunSends) {
    const FakeServer server;
    write("s.toml", toToml(quickStudy(attachedTo(server))));
    const Json plan = parseJson(run("run s.toml --dry-run --json").out);
    EXPECT_TRUE(server.requests().empty());
    run("run s.toml");
    EXPECT_EQ(plan["requests"], server.requests().size());
}

} // namespace
} // namespace neartie::test
