#include "remote/remote_fixture.h"

#include "hosts/local_server.h"
#include "hosts/ssh_config.h"
#include "masking/masker.h"
#include "masking/redactor.h"
#include "store/recording_file.h"

namespace neartie::test {
namespace {

TEST_F(Remote, WordsFilesAndFactsCrossTheConnection) {
    const TemporaryFolder here;
    writeFile(here / "config.json", R"({"slots": 1})");
    const std::string awkward = "a b; $(touch x) 'q' \"d\" \\ * \n ü";
    Arm arm = lab("box", nullptr, "--slots 4",
                  R"({ printf '<%s>\n' "$0" "$GREETING" "$PWD" "$SSH_CONNECTION"; cat {fresh}/config.json; } >)" +
                      (here / "seen").string());
    arm.command.push_back(awkward);
    arm.env = {{"GREETING", "~/x"}};
    arm.cwd = "/usr";
    arm.fresh = {here / "config.json"};
    arm.edits = {{here / "config.json", R"({"set": {"slots": 7}})"}};
    const Measured run(quickStudy(arm));

    EXPECT_THAT(run.arm().causes, ElementsAre("width")) << run.story();
    for (const char* part : {"<a b; $(touch x) 'q' \"d\" \\ * \n ü>", "</root/x>", "</usr>", "<127.0.0.1 ", "7"})
        EXPECT_THAT(readFile(here / "seen"), HasSubstr(part));
    EXPECT_THAT(RecordingFile(run.file).log(StartId{0}), HasSubstr("is listening"));
    const Facts& facts = run.recording.starts[StartId{0}].facts;
    EXPECT_EQ(valueOf(facts, "Run by"), "ssh box");
    EXPECT_EQ(valueOf(facts, "System"), valueOf(machineFacts(), "System"));
    EXPECT_EQ(valueOf(facts, programHashFact(facts)).size(), 64U);
}

TEST_F(Remote, ADistantServerShowsOnlyTheWidthThatItHas) {
    Study study = quickStudy(lab("far", nullptr, "--slots 4 --step-ms 12 --hold 4 --hold-ms 400"));
    study.arms.push_back(lab("far", nullptr, "--slots 1 --step-ms 3"));
    study.arms.push_back(lab("far", nullptr, "--slots 1 --step-ms 3 --openai-only"));
    study.widths = {4};
    study.rounds = 2;
    const Measured run(study);
    EXPECT_EQ(run.arm(0).covered.width, 4);
    for (const int serial : {1, 2}) {
        EXPECT_LE(run.arm(serial).covered.width.value_or(1), 1);
        EXPECT_NE(run.probe("width", serial).status, FactorStatus::RuledOut);
    }
}

TEST_F(Remote, WhatStandsInTheWayIsNamed) {
    EXPECT_THAT(errorOf(lab("stranger", nullptr)), HasSubstr("key is unknown or has changed"));
    EXPECT_THAT(errorOf(lab("locked", nullptr)), HasSubstr("never types a password"));
    EXPECT_THAT(errorOf(lab("", "-p nowhere")), HasSubstr("partition"));
    EXPECT_THAT(errorOf(lab("box", "--gres gpu:8")), HasSubstr("Check the arm's `slurm`"));
    EXPECT_THAT(errorOf({.name = "missing", .command = {"no-such-engine", "{port}"}, .ssh = {"box"}}),
                HasSubstr("Through `ssh box`: The program no-such-engine was not found on PATH"));
    EXPECT_THAT(errorOf(lab("box", nullptr, "", "echo no such model; exit 3")),
                testing::AllOf(HasSubstr("exited with status 3"), HasSubstr("no such model")));
}

TEST_F(Remote, ACommandThatHidesItsMachineAndAUrlLeaveItUnknown) {
    const Measured hidden(quickStudy(lab("", nullptr, "", "ssh -N box & sleep 0.3")));
    const Measured attached = measureFake({});
    for (const Measured* run : {&hidden, &attached}) {
        EXPECT_THAT(valueOf(run->recording.starts[StartId{0}].facts, "Machine"), testing::StartsWith("unknown"));
        EXPECT_EQ(valueOf(run->recording.starts[StartId{0}].facts, "CPU"), "");
    }
}

TEST(Places, AreCheckedStoredAndMasked) {
    const auto studyWith = [](const std::string& keys) { return parseStudy("[[arm]]\n" + keys, "study.toml"); };
    const std::string command = "command = 'serve {port}'\n";
    for (const std::string& keys : {command + "ssh = '-o StrictHostKeyChecking=no box'", command + "ssh = 'ssh box'",
                                    command + "ssh = '-oUserKnownHostsFile=/dev/null box'", command + "ssh = '-tt box'",
                                    command + "slurm = '--output=job.out'", command + "slurm = 'srun -p a'",
                                    std::string("url = 'localhost:1'\nssh = 'box'")})
        EXPECT_THROW(studyWith(keys), Error) << keys;
    const Study study =
        studyWith(command + "ssh = ['-J', 'gate', 'box']\nslurm = '-p h100 --export=ALL,HF_TOKEN=abcd1234'");
    EXPECT_EQ(parseStudy(toToml(study), "study.toml").arms, study.arms);
    EXPECT_THAT(Masker(study).mask(study).arms[0].place(),
                testing::AllOf(HasSubstr("ssh -J gate box, then srun -p h100"), testing::Not(HasSubstr("abcd1234"))));
    EXPECT_TRUE(parseStudy(toToml(studyWith(command + "slurm = ''")), "study.toml").arms[0].slurm);
}

TEST(Places, StayApartAndUnnamedInABundle) {
    const Recording recording{
        .study = {.arms = {{.name = "amber", .command = {"serve"}, .ssh = {"-l", "alice", "amber"}},
                           {.name = "birch", .command = {"serve"}, .ssh = {"-oProxyJump=gate", "birch"}}}}};
    const Study masked = Redactor(recording, {}).study(recording.study);
    EXPECT_NE(masked.arms[0].name, masked.arms[1].name);
    EXPECT_THAT(toToml(masked), testing::Not(testing::ContainsRegex("amber|birch|alice|gate")));
}

TEST(Places, OfferTheHostsOfTheSshConfiguration) {
    const TemporaryFolder folder;
    writeFile(folder / "config",
              "Include more*\r\nHost gpu-box spare *.corp !old # note\r\n  HostName 10.0.0.1\r\nhost=login\r\n");
    writeFile(folder / "more.conf", "Include config\nHost \"lab\" gpu-box\n");
    EXPECT_THAT(hostsInSshConfig(folder / "config"), ElementsAre("gpu-box", "spare", "login", "lab"));
    EXPECT_THAT(hostsInSshConfig(folder / "absent"), ElementsAre());
}

} // namespace
} // namespace neartie::test
