#include "cli/cli_fixture.h"

#include "base/error.h"
#include "base/text.h"
#include "base/zip.h"
#include "bundle/verify.h"
#include "import/curl_command.h"
#include "model/command_line.h"
#include "store/recorder.h"
#include "store/recording_file.h"
#include "support/paths.h"

#include <fmt/format.h>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Secrets : public Cli {
protected:
    /// The bytes of a recording or of a bundle's members, and what the recording keeps compressed.
    static std::string everythingIn(const Path& path) {
        std::string all = readFile(path);
        if (path.extension() == ".zip") {
            const ZipReader archive(path);
            for (const std::string& name : archive.names())
                all += archive.read(name, 100 * MiB);
        }
        const RecordingFile file(path);
        const Recording recording = file.load();
        for (const StartId id : recording.starts.ids())
            all += file.log(id);
        for (const AnswerId id : recording.answers.ids())
            all += file.exchange(id).request + file.exchange(id).reply;
        return all;
    }

    std::string exported(const Path& recording, const std::string& flags = {}) {
        const std::string name = fmt::format("{}.zip", ++m_bundles);
        const auto result = run(fmt::format("export {} --out {} {}", recording.string(), name, flags));
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_TRUE(verifyBundle(m_folder / name).complete);
        return everythingIn(m_folder / name);
    }

    /// What surrounds the first occurrence, because the whole is too long to print.
    static std::string around(const std::string& all, const std::string& part) {
        const std::size_t at = all.find(part);
        return at == std::string::npos ? "" : printable(all.substr(at - std::min<std::size_t>(at, 60), 140));
    }

    static Study shortStudyOf(const std::string& flags) {
        Study study = quickStudy(launching("fake_engine", flags, "arm"));
        study.starts = 1;
        study.rounds = 1;
        study.widths = {1};
        return study;
    }

    static void resume(const Study& study, const Path& file) {
        RunObserver nobody;
        neartie::Run(study, {.out = file, .resume = true}).execute(nobody, {});
    }

    /// Stores what the released version, which masked only suspicious names, would have stored.
    static void makeOld(const Measured& measured, Study study, const std::string& key) {
        for (std::string& word : study.arms[0].command)
            word = word == key ? "MASKED" : word;
        Recorder recorder(measured.file);
        recorder.setStudy(study);
        Start start = measured.recording.starts[StartId{0}];
        start.facts = {{"Command", joinCommand(study.arms[0].command)}, {"Environment", "VLLM_LICENCE=hush-old-1"}};
        recorder.putStart(start, StartId{0});
        recorder.addLog(StartId{0}, "api_key=hush-old-2\n");
    }

    int m_bundles = 0;
};

TEST_F(Secrets, OfAnArmAndOfItsLogReachNeitherTheRecordingNorTheBundle) {
    setenv("VLLM_LICENCE", "hush-inherited", 1);
    write("server.sh", R"(echo 'api_key=hush-log-1 {"password": "hush-log-2"} user:hush-log-3@db'; exec "$@")");
    Study study = shortStudyOf("-H 'X-Api-Key: hush-header' -H 'Authorization: Basic hush-basic' --admin-pwd hush-pwd "
                               "--unlock hush-unknown -ctk q8_0");
    Arm& arm = study.arms[0];
    arm.command.insert(arm.command.begin(), {"sh", m_folder / "server.sh"});
    arm.name = "--unlock hush-unknown";
    arm.env = {{"GITHUB_PAT", "hush-pat"}, {"API_KEY_PROD", "hush-prod"}, {"CUDA_VISIBLE_DEVICES", "0,1"}};
    arm.url = "http://127.0.0.1:{port}/?code=hush-code&api-version=2024-10-21-preview";
    study.arms.push_back({.name = "fails",
                          .command = {"sh", "-c", "echo --port {port} --unlock hush-shell; exit 1"},
                          .stop = {"sh", "-c", "true --unlock hush-stop"},
                          .readyTimeoutSeconds = 2,
                          .stopTimeoutSeconds = 1});
    const Measured measured(study);
    unsetenv("VLLM_LICENCE");
    ASSERT_GT(measured.arm().answers, 0U);
    for (const std::string& all : {everythingIn(measured.file), exported(measured.file, "--whole-logs")}) {
        EXPECT_EQ(around(all, "hush-"), "");
        for (const char* kept : {"-ctk q8_0", "CUDA_VISIBLE_DEVICES=0,1", "api-version=2024-10-21-preview",
                                 "api_key=MASKED", "Authorization: Basic MASKED", "VLLM_LICENCE=MASKED-"})
            EXPECT_TRUE(contains(all, kept)) << kept;
    }
}

TEST_F(Secrets, OfAPastedCurlCommandAndOfErrorsAreNotStored) {
    const FakeServer server({.behave = [](const FakeRequest& request, FakeReply& reply) {
        if (request.serial == 2) {
            reply.status = 500;
            reply.rawBody = R"({"error": {"message": "no db at bob:hush-1@db", "password": "hush-2"}})";
        }
    }});
    Study study =
        studyFromCurl(
            fmt::format(
                R"(curl '{}/v1/chat/completions?code=hush-code' -H 'X-Api-Key: hush-header' -u bob:hush-user -d '{}')",
                server.url(),
                R"({"messages": [{"role": "user", "content": "Hi"}], "temperature": 0, "api_key": "hush-body"})"))
            .study;
    study.probes = {"repeat"};
    const Measured measured(study);
    EXPECT_TRUE(contains(everythingIn(measured.file), "bob:MASKED@db"));
    EXPECT_EQ(around(everythingIn(measured.file), "hush-"), "");
    EXPECT_EQ(around(exported(measured.file), "hush-"), "");
}

TEST_F(Secrets, OfATenantInAPastedRequestAreNotShared) {
    const FakeServer server;
    Study study = studyFromCurl(readFile(fixture("inputs/results/secrets.curl"))).study;
    study.probes = {"repeat"};
    study.arms[0].url = server.url() + "/v1/chat/completions?key=heldQ12345";
    study.arms.push_back({.name = "gateway", .url = server.url() + "/gw/LEAKtenant7/v1/chat/completions"});
    const Measured measured(study);
    ASSERT_GT(measured.arm().answers, 0U);
    for (const std::string& all : {everythingIn(measured.file), exported(measured.file)}) {
        EXPECT_EQ(around(all, "LEAK") + around(all, "held1") + around(all, "12345"), "");
        EXPECT_TRUE(contains(all, "Referer") && contains(all, "\"user\":\"MASKED-"));
    }
}

TEST_F(Secrets, ThatSavedRepliesStateOfThemselvesAreNotStored) {
    const auto reply = [](const std::string& model) {
        return R"({"model":")" + model + R"(","choices":[{"text":"a","finish_reason":"stop"}]})";
    };
    write("a.json", reply("m"));
    write("token=LEAKname1.json", reply("https://bob:LEAKword2@gpu/m?key=LEAKquery3"));
    const auto result = run("diff a.json token=LEAKname1.json --out r");
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(around(result.out + readFile(m_folder / "r") + exported(m_folder / "r"), "LEAK"), "");
}

TEST_F(Secrets, ABundleHoldsOnlyTheLinesOfALogThatItsEngineIsKnownToPrint) {
    write("server.sh", fmt::format(R"(cat {}; echo "build: 9222 (9a532ae4b) by LEAKbuilder"; exec "$@")",
                                   fixture("inputs/results/server-log.txt").string()));
    Study study = shortStudyOf("--db postgres://bob:pa/LEAK@localhost/db");
    study.arms[0].command.insert(study.arms[0].command.begin(), {"sh", m_folder / "server.sh"});
    write("dies.sh", "echo 'CUDA error: out of memory for LEAKalice at db7.corp.example'; exit 1");
    study.arms.push_back(
        {.name = "dies", .command = {"sh", m_folder / "server.sh", "sh", m_folder / "dies.sh", "{port}"}});
    const Measured measured(study);
    const std::string all = exported(measured.file);
    EXPECT_EQ(around(all, "LEAK") + around(all, "PLAIN") + around(all, "corp.example"), "");
    EXPECT_TRUE(contains(all, "build: 9222 (9a532ae4b)"));
    EXPECT_TRUE(contains(all, "CUDA error: out of memory for MASKED at HOST"));
    EXPECT_THAT(run("export --dry-run --whole-logs " + measured.file.string()).out,
                AllOf(HasSubstr("PLAIN cache_key: prefix"), HasSubstr("Check before you share")));
}

TEST_F(Secrets, InGeneratedTextAndInPromptsAreEvidenceAndStay) {
    const auto behave = [](const FakeRequest&, FakeReply& reply) { reply.tokens[0].text = "password: generated "; };
    const Measured measured =
        measureFake({.behave = behave}, [](Study& study) { study.prompts[0].text = "Fix api_key=asked"; });
    EXPECT_THAT(RecordingFile(measured.file).exchange(AnswerId{0}).request, HasSubstr("api_key=asked"));
    const std::string all = exported(measured.file);
    EXPECT_TRUE(contains(all, "password: generated"));
    EXPECT_EQ(around(all, "api_key=MASKED"), "");
}

TEST_F(Secrets, MayChangeBeforeResumingButAnUnknownValueMayNot) {
    const Measured measured(shortStudyOf("--api-key first-key --flavour mint"));
    EXPECT_NO_THROW(resume(shortStudyOf("--api-key second-key --flavour mint"), measured.file));
    EXPECT_THROW(resume(shortStudyOf("--api-key first-key --flavour lime"), measured.file), Error);
}

TEST_F(Secrets, AnOldRecordingResumesAndIsExportedByTodaysRule) {
    const Study study = shortStudyOf("--api-key the-key --admin-pwd hush-pwd --flavour mint-leaf");
    const Measured measured(study);
    makeOld(measured, study, "the-key");
    const std::string all = exported(measured.file);
    EXPECT_EQ(around(all, "hush-") + around(all, "mint-leaf"), "");
    const std::string unmasked = exported(measured.file, "--unmask flavour");
    EXPECT_TRUE(contains(unmasked, "--flavour mint-leaf"));
    EXPECT_EQ(around(unmasked, "hush-"), "");

    EXPECT_THROW(resume(shortStudyOf("--api-key the-key --admin-pwd hush-pwd --flavour lime"), measured.file), Error);
    EXPECT_NO_THROW(resume(study, measured.file));
}

TEST_F(Secrets, ExportMasksAndUnmasksWhatTheUserNames) {
    Study study = shortStudyOf("--model /home/alice/orion.gguf --alias nightjar -np 3 --api-key the-key");
    study.prompts[0].text = "Tell me about Bluebird";
    const Measured measured(study);
    const std::string all = exported(measured.file, "--mask Bluebird --mask=--alias --mask np --unmask home");
    EXPECT_EQ(around(all, "Bluebird") + around(all, "nightjar") + around(all, "-np 3"), "");
    EXPECT_TRUE(contains(all, "/home/alice/orion.gguf"));

    EXPECT_EQ(around(exported(measured.file, "--mask model"), "orion"), "");

    const std::string dryRun = "export --dry-run " + measured.file.string();
    EXPECT_THAT(run(dryRun).out, AllOf(HasSubstr("nightjar"), HasSubstr("never stored"), Not(HasSubstr("the-key"))));
    EXPECT_THAT(run(dryRun + " --unmask api-key").err, HasSubstr("never stored"));
    EXPECT_THAT(run(dryRun + " --unmask nothing").err, HasSubstr("Nothing named"));
}

} // namespace
} // namespace neartie::test
