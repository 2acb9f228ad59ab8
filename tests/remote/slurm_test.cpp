#include "remote/remote_fixture.h"

#include "base/text.h"
#include "hosts/remote_machine.h"
#include "store/recording_file.h"
#include "store/study_toml.h"

#include <future>

namespace neartie::test {
namespace {

/// On the second node the lab has other arithmetic.
constexpr const char* ByNode = R"($([ "$SLURMD_NODENAME" = n2 ] && echo --bf16-logits))";

TEST_F(Remote, ADifferenceThatFollowsTheNodeIsBlamedOnNoArmAndNoRestart) {
    Study study = solos({lab("", "", ByNode), lab("", "", std::string("--slots 2 ") + ByNode),
                         lab("", "", std::string("--repeat-penalty 1.9 ") + ByNode)},
                        4, 2);
    const Measured run(study);
    EXPECT_THAT(run.arm().causes, ElementsAre("backend")) << run.story();
    EXPECT_THAT(run.arm().suspects, ElementsAre());
    EXPECT_EQ(run.findings.comparisons.at(0).verdict, Verdict::NoDifferenceSeen) << run.comparisonSummary(0);
    EXPECT_EQ(run.findings.comparisons.at(1).verdict, Verdict::Differs) << run.comparisonSummary(1);

    std::map<ArmId, std::multiset<std::string>> nodes;
    for (const Start& start : run.recording.starts)
        nodes[start.arm].insert(start.node());
    for (const auto& each : nodes)
        EXPECT_EQ(each.second, nodes[ControlArm]);
}

TEST_F(Remote, ANodeThatTakesNoSshIsAnErrorAndNothingIsOpenedToTheCluster) {
    const Path closed = Path(std::getenv("SLURM_CONF")).parent_path() / "no-ssh-to-n2";
    writeFile(closed, "");
    EXPECT_THAT(errorOf(lab("", "-w n2")), HasSubstr("The node n2 took no ssh connection"));
    remove(closed);
}

TEST_F(Remote, AJobHasEveryCoreAndAllTheMemoryOfItsNode) {
    const TemporaryFolder folder;
    const std::string seen = (folder / "seen").string();
    const Measured run(solos(
        {lab(
            "", "", "",
            "echo $(grep Cpus_allowed: /proc/self/status) $(scontrol show job $SLURM_JOB_ID | grep -o 'MinMemoryNode=[0-9]*') >" +
                seen)},
        1, 1));
    EXPECT_EQ(trim(readFile(seen)),
              std::string(trim(cluster().outputOf("echo $(grep Cpus_allowed: /proc/self/status)"))) +
                  " MinMemoryNode=0");
}

TEST_F(Remote, InsideAnAllocationAServerRunsAsAStepAndLeavesNothing) {
    const TemporaryFolder folder;
    writeFile(folder / "study.toml", toToml(solos({lab("", "")}, 2, 1)));
    const std::string output = cluster().outputOf("cd " + folder.path().string() + "; salloc -Q --exclusive " +
                                                  (programFolder() / "neartie").string() + " run study.toml 2>&1");
    EXPECT_THAT(output, HasSubstr("Verdict: no difference seen"));
}

TEST_F(Remote, WithOneStartOnEachNodeTheNodeIsOnlyASuspect) {
    const Measured run(solos({lab("box", "", ByNode, "sleep 2")}, 2, 2));
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
    EXPECT_THAT(run.arm().causes, ElementsAre()) << run.story();
    EXPECT_THAT(run.arm().suspects, testing::UnorderedElementsAre("backend", "restart"));
}

TEST_F(Remote, EqualArmsThatChangeAtEveryStartAreNotSaidToDiffer) {
    const TemporaryFolder folder;
    const std::string starts = (folder / "starts").string();
    const Arm arm = lab("", "", "--fixed-share 0.$(($(grep -n ^$$ " + starts + " | cut -d: -f1) * 2))",
                        "echo $$ >>" + starts + "; sleep 1");
    Study study = solos({arm, arm}, 2, 2);
    study.arms[1].name = "same";
    const Measured run(study);
    EXPECT_EQ(run.findings.comparisons.at(0).verdict, Verdict::Inconclusive) << run.comparisonSummary(0);
}

TEST_F(Remote, ArmsThatNeverSharedANodeAreNotSaidToDiffer) {
    Measured run(solos({lab("", "-w n1", ByNode), lab("", "-w n2", std::string("--slots 2 ") + ByNode)}, 1, 1));
    EXPECT_EQ(run.findings.comparisons.at(0).verdict, Verdict::Differs);
    // The same starts, had Slurm chosen their nodes.
    run.recording.study.arms[1].slurm = run.recording.study.arms[0].slurm;
    EXPECT_EQ(analyse(run.recording).comparisons.at(0).basis, ArmComparison::Basis::OtherNodes);
}

TEST_F(Remote, TheNodeThatTheUserNamesOverridesThatOfEarlierStarts) {
    const RemoteMachine machine(lab("", "-w n2"), "n1", {.log = [](auto&&) {}, .queued = [](auto&&) {}}, {});
    EXPECT_EQ(machine.factOfAgent("node"), "n2");
}

TEST_F(Remote, APreemptedJobIsSubmittedAgainAndKeepsItsRounds) {
    struct Watcher : RunObserver {
        std::atomic_bool waited = false;
        void serverChanged(ArmId, int, ServerState state, const std::string& reason) override {
            waited = waited || (state == ServerState::Queued && reason != "submitting the job");
        }
    } watcher;
    Study study = quickStudy(lab("box", "", "--slots 4 --batch-invariant --step-ms 8"));
    study.rounds = 8;
    const TemporaryFolder folder;
    neartie::Run run(study, {.out = folder / "run.neartie"});
    auto running = std::async(std::launch::async, [&] { run.execute(watcher, {}); });
    ASSERT_TRUE(comesTrue([&] {
        return std::ranges::any_of(run.snapshot().rounds,
                                   [](const Round& round) { return round.width > 1 && round.repetition == 1; });
    }));
    cluster().outputOf("srun -p urgent -N 2 sleep 3");
    running.get();

    const Recording recording = RecordingFile(folder / "run.neartie").load();
    ASSERT_EQ(recording.starts.size(), 2U);
    EXPECT_EQ(valueOf(recording.starts.front().facts, InterruptedFact), "preemption");
    EXPECT_TRUE(watcher.waited);
    EXPECT_EQ(analyse(recording).verdict, Verdict::NoDifferenceSeen);
    const auto firstWideRounds = std::ranges::count_if(recording.rounds, [](const Round& round) {
        return round.start == 1 && round.width > 1 && round.repetition == 0;
    });
    EXPECT_EQ(firstWideRounds, 0);
}

} // namespace
} // namespace neartie::test
