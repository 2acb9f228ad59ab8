#include "server_fixture.h"

#include <spawn.h>
#include <sys/wait.h>

namespace neartie::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Stop = ServerFixture;

TEST_F(Stop, AServerMayFinishItsCleaningUp) {
    LocalServer server(script("trap 'sleep 0.3 && echo saved; exit 0' TERM; (echo ready; exec sleep 600) & wait"),
                       sink());
    ASSERT_TRUE(logs("ready"));
    server.stop();
    EXPECT_THAT(log(), ElementsAre("ready", "saved"));
    EXPECT_EQ(server.ended(), "exited with status 0");
}

TEST_F(Stop, AServerThatIgnoresSigtermGetsOneAndIsKilledAtTheDeadline) {
    LaunchSpec spec = running({puppet(), "count-terms"});
    spec.stopTimeout = std::chrono::seconds(1);
    LocalServer server(spec, sink());
    ASSERT_TRUE(logs("ready"));
    const auto start = std::chrono::steady_clock::now();
    server.stop();
    EXPECT_GE(std::chrono::steady_clock::now() - start, spec.stopTimeout);
    EXPECT_THAT(log(), ElementsAre("ready", "term", HasSubstr("SIGKILL")));
    EXPECT_EQ(server.ended(), "was killed by signal 9 (SIGKILL)");
}

TEST_F(Stop, WorkersInOtherSessionsAreAskedAndThenKilled) {
    LaunchSpec spec = script("(setsid $PUPPET count-terms &); setsid $PUPPET count-terms & wait");
    spec.stopTimeout = std::chrono::seconds(1);
    LocalServer server(spec, sink());
    ASSERT_TRUE(comesTrue([&] { return log().size() == 2; }));
    EXPECT_EQ(marked().size(), 3U);
    server.stop();
    EXPECT_THAT(log(), Contains("term").Times(2));
    EXPECT_TRUE(marked().empty());
}

TEST_F(Stop, AServerThatKeepsStartingWorkersIsEnded) {
    LaunchSpec spec = script("trap '' TERM; echo ready; while :; do (setsid sleep 600 &); sleep 0.02; done");
    spec.stopTimeout = std::chrono::milliseconds(200);
    LocalServer server(spec, sink());
    ASSERT_TRUE(logs("ready"));
    server.stop();
    EXPECT_TRUE(marked().empty());
}

TEST_F(Stop, ASuspendedServerIsWokenToTakeItsSigterm) {
    LocalServer server(script("trap 'exit 7' TERM; echo $$; kill -STOP $$; sleep 600"), sink());
    ASSERT_TRUE(comesTrue([&] { return !log().empty() && contains(readFile("/proc/" + log()[0] + "/stat"), ") T"); }));
    server.stop();
    EXPECT_EQ(server.ended(), "exited with status 7");
}

TEST_F(Stop, OneServersEndLeavesAnotherAlone) {
    LocalServer first(running({"sleep", "600"}), sink());
    const LocalServer second(running({"sleep", "600"}), sink());
    first.stop();
    first.stop();
    EXPECT_EQ(first.ended(), "was killed by signal 15 (SIGTERM)");
    EXPECT_EQ(second.ended(), std::nullopt);
    EXPECT_TRUE(comesTrue([&] { return marked().size() == 1; }));
}

TEST_F(Stop, TheStopCommandRunsBeforeAnySignal) {
    LaunchSpec spec = script("trap 'echo term; exit' TERM; (echo ready; exec sleep 600) & wait");
    spec.stopCommand = {"sh", "-c", "sleep 0.2; echo stop {port} $TEST_MARK"};
    LocalServer server(spec, sink());
    ASSERT_TRUE(logs("ready"));
    server.stop();
    EXPECT_THAT(log(),
                ElementsAre("ready", "stop " + std::to_string(server.port()) + " " + m_folder.path().string(), "term"));
}

TEST_F(Stop, ACommandThatLeftItsServerToADaemonLastsUntilItIsStopped) {
    LaunchSpec spec = running({"true"});
    spec.stopCommand = {"echo", "stopped"};
    LocalServer server(spec, sink());
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    EXPECT_EQ(server.ended(), std::nullopt);
    EXPECT_TRUE(log().empty());
    server.stop();
    EXPECT_THAT(log(), ElementsAre("stopped"));
}

TEST_F(Stop, AStopCommandThatFailsOrHangsIsLoggedAndTheServerStillEnds) {
    LaunchSpec spec = running({"sleep", "600"});
    spec.stopCommand = {"false"};
    LocalServer(spec, sink()).stop();
    EXPECT_THAT(log(), ElementsAre(HasSubstr("stop command exited with status 1")));
    spec.stopCommand = {"sleep", "600"};
    spec.stopTimeout = std::chrono::milliseconds(200);
    LocalServer(spec, sink()).stop();
    EXPECT_THAT(log(), Contains(HasSubstr("stop command outlasted")));
}

TEST_F(Stop, AServerWhoseStopProgramIsMissingDoesNotStart) {
    LaunchSpec spec = running({"touch", "started"});
    spec.stopCommand = {"no-such-docker", "stop"};
    EXPECT_THAT(launchError(spec), HasSubstr("no-such-docker was not found"));
    EXPECT_FALSE(std::filesystem::exists(m_folder / "started"));
}

TEST_F(Stop, ASignalToTheGuardianStopsTheServer) {
    for (const std::string name : {"TERM", "INT", "HUP"})
        EXPECT_EQ(runToEnd(script("setsid sleep 600 & kill -" + name + " $PPID; exec sleep 600")),
                  "was killed by signal 15 (SIGTERM)");
}

TEST_F(Stop, AKilledGuardianIsReportedAndTakesTheCommandWithIt) {
    const LocalServer server(script("echo $PPID; exec sleep 600"), sink());
    ASSERT_TRUE(comesTrue([&] { return !log().empty(); }));
    kill(std::stoi(log().front()), SIGKILL);
    EXPECT_THAT(endOf(server), HasSubstr("lost its guardian"));
    EXPECT_TRUE(comesTrue([&] { return marked().empty(); }));
}

TEST_F(Stop, NothingOutlivesAnOwnerThatIsKilledWithItsWholeGroup) {
    // Both scripts print more than a pipe holds, when Neartie is no longer there to read it.
    const std::string enter = "cd '" + m_folder.path().string() + "'; ";
    std::vector<std::string> words{puppet(),
                                   "own",
                                   enter + "trap 'seq 50000 && touch saved; exit' TERM; (trap '' TERM; setsid sleep "
                                           "600 &); sleep 600 & ln -s {fresh} fresh; wait",
                                   enter + "seq 50000 && touch stopped",
                                   mark(),
                                   "PATH=/usr/bin:/bin"};
    const std::vector<char*> arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
    const std::vector<char*> environment{words[4].data(), words[5].data(), nullptr};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t owner = 0;
    ASSERT_EQ(posix_spawn(&owner, arguments[0], nullptr, &attributes, arguments.data(), environment.data()), 0);
    posix_spawnattr_destroy(&attributes);

    EXPECT_TRUE(comesTrue([&] { return std::filesystem::exists(m_folder / "fresh"); }));
    EXPECT_GE(marked().size(), 4U);
    kill(-owner, SIGKILL);
    waitpid(owner, nullptr, 0);

    EXPECT_TRUE(comesTrue([&] { return marked().empty(); }));
    EXPECT_TRUE(std::filesystem::exists(m_folder / "stopped"));
    EXPECT_TRUE(std::filesystem::exists(m_folder / "saved"));
    EXPECT_FALSE(std::filesystem::exists(m_folder / "fresh"));
}

} // namespace
} // namespace neartie::test
