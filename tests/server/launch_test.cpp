#include "server_fixture.h"

#include "hosts/descriptor.h"
#include "hosts/line_splitter.h"

#include <fcntl.h>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Launch = ServerFixture;
using FreshCopy = ServerFixture;
using Port = ServerFixture;

TEST_F(Launch, AServerThatExitsWhileStartingGivesItsStatusAndItsWholeLog) {
    EXPECT_EQ(runToEnd(script("seq 50000; printf 'no such model' >&2; exit 3")), "exited with status 3");
    ASSERT_EQ(log().size(), 50001U);
    EXPECT_EQ(log().back(), "no such model");
}

TEST_F(Launch, ACrashNamesTheSignalAndTakesTheWorkersWithIt) {
    EXPECT_EQ(runToEnd(script("setsid sleep 600 & kill -KILL $$")), "was killed by signal 9 (SIGKILL)");
}

TEST_F(Launch, ALauncherThatLeavesItsServerBehindHasNotEnded) {
    const LocalServer server(script("(sleep 0.2; echo alone; exec sleep 600) &"), sink());
    ASSERT_TRUE(logs("alone"));
    EXPECT_EQ(server.ended(), std::nullopt);
}

TEST_F(Launch, AMissingProgramIsNamed) {
    EXPECT_THAT(launchError(running({"no-such-server"})), HasSubstr("no-such-server was not found on PATH"));
    EXPECT_THAT(launchError(running({"bin/server"})), HasSubstr((m_folder / "bin/server").string() + " was not found"));
    EXPECT_THAT(launchError(running({})), HasSubstr("`command` is empty"));
}

TEST_F(Launch, AProgramThatCannotRunSaysWhy) {
    put("plain", "#!/bin/sh\n");
    putProgram("bare", "echo\n");
    putProgram("orphan", "#!/no/such/python\n");
    EXPECT_THAT(launchError(running({"./plain"})), HasSubstr("chmod +x"));
    EXPECT_THAT(launchError(running({"./bare"})), HasSubstr("needs a #! line"));
    EXPECT_THAT(launchError(running({"./orphan"})), HasSubstr("interpreter or loader is missing"));
}

TEST_F(Launch, AMissingFolderIsNamed) {
    LaunchSpec spec = script("true");
    spec.cwd = m_folder / "gone";
    EXPECT_THAT(launchError(spec), AllOf(HasSubstr(spec.cwd.string()), HasSubstr("`cwd`")));
}

TEST_F(Launch, WordsThatNoProcessCouldGetAreRefused) {
    EXPECT_THAT(launchError(script(std::string("true\0l", 6))), HasSubstr("NUL"));
    LaunchSpec spec = script("true");
    spec.env["A=B"] = "C";
    EXPECT_THAT(launchError(spec), HasSubstr("cannot name an environment variable"));
}

TEST_F(Launch, TheProgramIsFoundFromTheArmsFolderAndItsPath) {
    putProgram("bin/mine", "#!/bin/sh\necho mine\n");
    runToEnd(running({"bin/mine"}));
    LaunchSpec spec = running({"mine"});
    spec.env["PATH"] = "/nowhere:bin";
    runToEnd(spec);
    EXPECT_THAT(log(), ElementsAre("mine", "mine"));
}

TEST_F(Launch, ArgumentsAndEnvironmentArriveAsWrittenWithThePortFilledIn) {
    setenv("TEST_KEPT", "inherited", 1);
    setenv("TEST_REPLACED", "inherited", 1);
    LaunchSpec spec = running(
        {"sh", "-c", R"(printf '[%s]\n' "$@" "$TEST_KEPT" "$TEST_REPLACED")", "sh", "", "a b;$HOME", "--port={port}"});
    spec.env["TEST_REPLACED"] = "host:{port}";
    const LocalServer server(spec, sink());
    endOf(server);
    const std::string port = std::to_string(server.port());
    EXPECT_THAT(log(), ElementsAre("[]", "[a b;$HOME]", "[--port=" + port + "]", "[inherited]", "[host:" + port + "]"));
    EXPECT_EQ(server.command().back(), "--port=" + port);
}

TEST_F(Launch, TheServerInheritsNoSignalSettingsAndNoDescriptors) {
    const Descriptor leaked(fcntl(STDERR_FILENO, F_DUPFD, 20));
    const auto before = std::signal(SIGPIPE, SIG_IGN);
    runToEnd(running({"grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"}));
    static_cast<void>(std::signal(SIGPIPE, before));
    runToEnd(running({"ls", "-m", "/proc/self/fd"})); // The fourth is that of the listing.
    EXPECT_THAT(log(), ElementsAre("SigBlk:\t0000000000000000", "SigIgn:\t0000000000000000", "0, 1, 2, 3"));
}

TEST_F(Launch, TheServerLeadsItsOwnGroupOutsideOurSession) {
    const LocalServer server(script("echo $$; exec sleep 600"), sink());
    ASSERT_TRUE(comesTrue([&] { return !log().empty(); }));
    const pid_t id = std::stoi(log().front());
    EXPECT_EQ(getpgid(id), id);
    EXPECT_NE(getsid(id), getsid(0));
}

TEST_F(Launch, ASinkThatThrowsDoesNotBlockTheServer) {
    const LocalServer server(script("seq -f %0100g 2000"), [](const std::string&) { throw Error("disk full"); });
    EXPECT_EQ(endOf(server), "exited with status 0");
}

TEST(LogLines, EndAtEitherBreakWhereverTheBytesAreCut) {
    const std::string_view output = "one\r\n10%\r20%\r\n\nlast";
    for (std::size_t cut = 0; cut <= output.size(); ++cut) {
        std::vector<std::string> lines;
        LineSplitter splitter([&](std::string line) { lines.push_back(std::move(line)); });
        splitter.feed(output.substr(0, cut));
        splitter.feed(output.substr(cut));
        splitter.flush();
        EXPECT_THAT(lines, ElementsAre("one", "10%", "20%", "last"));
    }
}

TEST(LogLines, AreShortenedBetweenCharacters) {
    std::vector<std::string> lines;
    LineSplitter splitter([&](std::string line) { lines.push_back(std::move(line)); });
    const std::string start(LineSplitter::MaxLineBytes - 1, 'x');
    splitter.feed(start + "é" + std::string(MiB, 'y') + "\nnext\n");
    EXPECT_THAT(lines, ElementsAre(start + "…", "next"));
}

TEST_F(FreshCopy, EveryStartGetsItsOwnAndTheOriginalsStay) {
    LaunchSpec spec = script("cd {fresh}; cat state kept/link; echo used > state; echo used > kept/link");
    spec.fresh = {{put("state", "clean\n")}, {"kept/"}};
    std::filesystem::create_directory(m_folder / "kept");
    std::filesystem::create_symlink(put("target", "linked\n"), m_folder / "kept/link");
    EXPECT_EQ(runToEnd(spec), "exited with status 0");
    EXPECT_EQ(runToEnd(spec), "exited with status 0");
    EXPECT_THAT(log(), ElementsAre("clean", "linked", "clean", "linked"));
}

TEST_F(FreshCopy, EditedContentIsFilledInAndRemovedAfterwards) {
    LaunchSpec spec = script("cat {fresh}/config; exec sleep 600");
    spec.fresh = {{m_folder / "config", "{fresh}\n{port}\n"}};
    LocalServer server(spec, sink());
    ASSERT_TRUE(logs(std::to_string(server.port())));
    EXPECT_TRUE(std::filesystem::is_directory(log().front()));
    server.stop();
    EXPECT_FALSE(std::filesystem::exists(log().front()));
}

TEST_F(FreshCopy, AMissingSourceOrASharedNameIsAnError) {
    LaunchSpec spec = script("true");
    spec.fresh = {{m_folder / "profile.bin"}};
    EXPECT_THAT(launchError(spec), HasSubstr("profile.bin does not exist"));
    spec.fresh = {{put("a/state", "")}, {put("b/state", "")}};
    EXPECT_THAT(launchError(spec), HasSubstr("b/state needs a name of its own"));
    spec.fresh = {{m_folder.path().parent_path()}};
    EXPECT_THAT(launchError(spec), HasSubstr("would hold its own copy"));
}

TEST_F(Port, AWorkerInAnotherSessionIsOurListener) {
    LocalServer server(script("until [ -e go ]; do sleep 0.02; done; setsid $PUPPET listen 127.0.0.1 {port} &"),
                       sink());
    EXPECT_EQ(server.listener(), Server::Listener::None);
    put("go", "");
    ASSERT_TRUE(logs("listening"));
    EXPECT_EQ(server.listener(), Server::Listener::Ours);
    server.stop();
    EXPECT_EQ(server.listener(), Server::Listener::None);
}

TEST_F(Port, AListenerOnIpv6IsSeen) {
    const LocalServer server(running({puppet(), "listen", "::1", "{port}"}), sink());
    ASSERT_TRUE(comesTrue([&] { return server.ended() || !log().empty(); }));
    if (server.ended())
        GTEST_SKIP() << "This machine has no IPv6 loopback address.";
    EXPECT_EQ(server.listener(), Server::Listener::Ours);
}

TEST_F(Port, AStrangerThatGetsThereFirstIsNotTakenForTheServer) {
    const LocalServer slow(running({"sleep", "600"}), sink());
    const LocalServer stranger(running({puppet(), "listen", "127.0.0.1", std::to_string(slow.port())}), sink());
    ASSERT_TRUE(logs("listening"));
    EXPECT_EQ(slow.listener(), Server::Listener::Foreign);
}

TEST_F(Port, OneSharedWithAStrangerIsNotOurs) {
    const LocalServer server(running({puppet(), "listen", "127.0.0.2", "{port}"}), sink());
    const LocalServer stranger(running({puppet(), "listen", "127.0.0.1", std::to_string(server.port())}), sink());
    ASSERT_TRUE(comesTrue([&] { return log().size() == 2; }));
    EXPECT_EQ(server.listener(), Server::Listener::Foreign);
}

TEST_F(Port, AFixedOneIsRefusedWhileItIsTaken) {
    LaunchSpec spec = running({puppet(), "listen", "127.0.0.1", "{port}"});
    LocalServer first(spec, sink());
    ASSERT_TRUE(logs("listening"));
    spec.port = first.port();
    EXPECT_THAT(launchError(spec), HasSubstr("Port " + std::to_string(first.port()) + " is taken"));
    first.stop();
    EXPECT_EQ(LocalServer(spec, sink()).port(), first.port());
    spec.port = 70000;
    EXPECT_THAT(launchError(spec), HasSubstr("is not a port"));
}

} // namespace
} // namespace neartie::test
