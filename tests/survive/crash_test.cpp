#include "cli/cli_fixture.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "import/study_file.h"
#include "store/recording_file.h"

#include <csignal>

#include <sys/resource.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

class Crash : public Cli {
protected:
    /// Every process of the arm has the folder's name in its environment.
    void writeLabStudy(int rounds) const {
        Study study = quickStudy(launching("neartie-lab", "--batch-invariant --step-ms 0.2", "lab"));
        study.arms[0].env = {{"BELONGS_TO", m_folder.path().string()}};
        study.arms[0].command.insert(study.arms[0].command.begin(),
                                     {"sh", "-c", R"(setsid sleep 600 & exec "$0" "$@")"});
        study.probes = {};
        study.starts = 2;
        study.rounds = rounds;
        study.request.maxTokens = 8;
        write("s.toml", toToml(study));
    }

    bool anyProcessLeft() const {
        for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
            try {
                if (contains(readFileStart(entry.path() / "environ", MiB), "BELONGS_TO=" + m_folder.path().string()))
                    return true;
            } catch (const Error&) {
                // Not a process, or it has just ended.
            }
        }
        return false;
    }

    bool allProcessesEnd() const {
        const Clock::time_point began = Clock::now();
        for (; secondsSince(began) < 30; sleepFor(Seconds(0.005), {}))
            if (!anyProcessLeft())
                return true;
        return false;
    }

    Recording recorded() const { return exists(m_folder / "r") ? RecordingFile(m_folder / "r").load() : Recording(); }

    Recording awaitMoreAnswers(std::size_t more) const {
        Recording now = recorded();
        const std::size_t wanted = now.answers.size() + more;
        for (const Clock::time_point began = Clock::now();
             now.answers.size() <= wanted && now.status != Status::Finished && secondsSince(began) < 60;
             now = recorded())
            sleepFor(Seconds(0.01), {});
        return now;
    }
};

using LongCrash = Crash;

TEST_F(LongCrash, AHundredKillsLoseNoCommittedAnswerAndLeaveNoProcess) {
    writeLabStudy(3);
    Random random(1);
    std::size_t killedMidway = 0;
    for (int kill = 0; kill < 100; ++kill) {
        Program program(m_folder.path(), {"neartie", "run", "s.toml", "--out", "r", "--resume"});
        // Half of the kills fall while it starts up, and half once it has answers, however slow the machine is.
        // What another process can read is committed.
        const Recording before = kill % 2 == 1 ? awaitMoreAnswers(random.below(8)) : Recording();
        sleepFor(Seconds((kill % 2 == 1 ? 0.02 : 0.3) * random.fraction() * random.fraction()), {});
        program.signal(SIGKILL);
        program.wait();
        ASSERT_TRUE(allProcessesEnd()) << "kill " << kill;
        const Recording after = recorded();
        ASSERT_GE(after.answers.size(), before.answers.size()) << "kill " << kill;
        for (const AnswerId id : before.answers.ids())
            ASSERT_EQ(after.payloadOf(id).fingerprint(), before.payloadOf(id).fingerprint());
        killedMidway += after.status == Status::Running && !after.answers.empty() ? 1 : 0;
        if (kill % 10 == 9) {
            const auto resumed = run("run s.toml --out r --resume");
            // A run that had finished before its kill leaves nothing to measure.
            ASSERT_EQ(resumed.status, after.status == Status::Finished ? 3 : 0) << resumed.out << resumed.err;
            ASSERT_FALSE(exists(m_folder / "r-wal"));
            remove(m_folder / "r");
        }
    }
    EXPECT_GE(killedMidway, 25U);
    EXPECT_TRUE(allProcessesEnd());
}

TEST_F(Crash, CtrlCKeepsWhatWasMeasuredAndIsNoPass) {
    writeLabStudy(5000);
    Program program(m_folder.path(), {"neartie", "run", "s.toml", "--out", "r"});
    while (recorded().answers.empty())
        sleepFor(Seconds(0.02), {});
    program.signal(SIGINT);
    EXPECT_EQ(program.wait().status, 3);
    EXPECT_FALSE(anyProcessLeft());
    EXPECT_EQ(recorded().status, Status::Stopped);
}

// A limit on file size fails a write as a full disk does, and needs no privilege.
TEST_F(Crash, AFullDiskIsAnErrorAndWhatWasWrittenResumes) {
    writeLabStudy(6);
    rlimit unlimited{};
    getrlimit(RLIMIT_FSIZE, &unlimited);
    const rlimit small{MiB, unlimited.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    const auto full = run("run s.toml --out r");
    setrlimit(RLIMIT_FSIZE, &unlimited);
    EXPECT_EQ(full.status, 2);
    EXPECT_THAT(full.err, HasSubstr("disk has room"));
    EXPECT_FALSE(anyProcessLeft());
    EXPECT_GT(recorded().answers.size(), 0U);
    EXPECT_EQ(run("show r").status, 3);
    EXPECT_EQ(run("run s.toml --out r --resume").status, 0);
}

TEST_F(Crash, AnOutputThatExistsOrCannotBeWrittenIsRefusedBeforeAnythingStarts) {
    writeLabStudy(1);
    write("r", "precious");
    for (const char* flags : {"--out r", "--out r --resume", "--out missing/r"}) {
        const auto result = run(std::string("run s.toml ") + flags);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, testing::Not(HasSubstr("measuring")));
    }
    EXPECT_EQ(readFile(m_folder / "r"), "precious");
}

} // namespace
} // namespace neartie::test
