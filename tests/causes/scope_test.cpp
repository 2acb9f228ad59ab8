// A pass says how far it went, and a run that measured nothing is no pass.
#include "base/clock.h"
#include "cli/cli_fixture.h"
#include "hosts/local_server.h"
#include "http/client.h"
#include "model/command_line.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Scope : public Cli {
protected:
    /// Starts a lab, and gives its address once it answers.
    std::string startLab(const std::string& flags) {
        m_lab.emplace(LaunchSpec{splitCommand((programFolder() / "neartie-lab").string() +
                                              " --port {port} --step-ms 1 " + flags)},
                      [](const std::string&) {});
        const std::string url = "127.0.0.1:" + std::to_string(m_lab->port());
        for (int tries = 0; tries < 500 && !fetch(Endpoint::parse(url), {.route = "/health"}).ok(); ++tries)
            sleepFor(Seconds(0.02), {});
        return url;
    }

    std::optional<LocalServer> m_lab;
};

TEST_F(Scope, OfAPassIsStatedAndCanBeWidened) {
    const std::string check = "check " + startLab("--fault-from-width 9") + " --max-tokens 12 --rounds 2 ";
    const auto passed = run(check + "--junit j.xml");
    EXPECT_EQ(passed.status, 0) << passed.out;
    EXPECT_THAT(passed.out, AllOf(HasSubstr("That covers batches of up to 4"), HasSubstr("--widths")));
    EXPECT_THAT(readFile(m_folder / "j.xml"), HasSubstr("That covers batches of up to 4"));

    Json covered = parseJson(run(check + "--json --prompt-tokens 600").out)["arms"][0]["covered"];
    EXPECT_EQ(covered["width"], 4);
    EXPECT_EQ(covered["answer_tokens"], 12);
    EXPECT_GE(covered["prompt_tokens"], 600);
    EXPECT_EQ(covered["starts"], 1);
    EXPECT_EQ(run(check + "--widths 1,12").status, 1);
}

TEST_F(Scope, OfResumingAFinishedRecordingIsNothing) {
    const std::string check = "check " + startLab("--batch-invariant") + " --max-tokens 4 --rounds 1 --out r --resume";
    EXPECT_EQ(run(check).status, 0);
    m_lab.reset();
    const auto again = run(check);
    EXPECT_EQ(again.status, 3);
    EXPECT_THAT(again.out, HasSubstr("Nothing was measured"));
    EXPECT_EQ(parseJson(run(check + " --json").out)["measured"], false);
    EXPECT_EQ(run("show r").status, 0);
}

} // namespace
} // namespace neartie::test
