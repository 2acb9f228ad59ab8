#include "cli/cli_fixture.h"

#include "base/text.h"
#include "base/zip.h"
#include "bundle/bundle.h"
#include "bundle/manifest.h"
#include "bundle/members.h"
#include "bundle/verify.h"
#include "hosts/local_server.h"
#include "model/command_line.h"
#include "model/prompt_json.h"
#include "report/markdown.h"
#include "store/database.h"
#include "store/packing.h"
#include "store/recorder.h"
#include "store/recording_file.h"
#include "support/paths.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>
#include <thread>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

using Members = std::map<std::string, std::string>;

class Bundles : public Cli {
protected:
    Members exported(const Path& recording, bool keepPrompts = true) {
        m_bundle = BundleDraft(recording, {.prompts = keepPrompts}).finish({});
        writeBundle(m_bundle, m_zip, Overwrite::Yes);
        Members members;
        const ZipReader archive(m_zip);
        for (const std::string& name : archive.names())
            members[name] = archive.read(name, 100 * MiB);
        return members;
    }

    /// Every member, and what the recording keeps compressed.
    std::string everything(const Members& members) const {
        std::string all;
        for (const auto& member : members)
            all += member.second;
        const RecordingFile file(m_zip);
        for (const AnswerId id : file.load().answers.ids())
            all += file.exchange(id).request + file.exchange(id).reply;
        return all;
    }

    /// Packs the members again, as a forger would if `rehash`, and gives what verify says.
    std::string verdictOn(Members members, bool rehash) const {
        const std::string sums = members.extract(SumsMember).mapped();
        std::vector<ZipMember> list{{SumsMember, rehash ? "" : sums}};
        for (const auto& [name, bytes] : members) {
            list.push_back({name, bytes});
            list[0].bytes += rehash ? fmt::format("{}  {}\n", toHex(sha256(bytes)), name) : "";
        }
        write("changed.zip", makeZip(list));
        const auto result = run("verify changed.zip");
        return fmt::format("{}: {}", result.status, result.err);
    }

    Program::Result python(const std::string& words) const {
        return Program(m_folder.path(), splitCommand("/usr/bin/env python3 reproduce.py " + words)).wait();
    }

    const Path m_sample = fixture("llama-slots.neartie");
    const Path m_zip = m_folder / "b.zip";
    Bundle m_bundle;
};

TEST_F(Bundles, OfEveryFormatOpenWholeAndVerify) {
    for (const char* bundle : {"format-1/bundle.zip", "format-2/bundle.zip", "format-3/bundle.zip"}) {
        const auto result = run("verify " + fixture(bundle).string());
        EXPECT_EQ(result.status, 0) << bundle << result.err;
        EXPECT_THAT(result.out, HasSubstr("follow from their raw replies"));
    }
}

TEST_F(Bundles, DoNotVerifyWithARewrittenReport) {
    const Members members = exported(measureFake(forkingUnderLoad()).file);
    for (const char* name : {IssueMember, ReportMember, "reproduce.py", "tables/cells.csv"}) {
        Members changed = members;
        changed[name] = "No difference seen.";
        EXPECT_THAT(verdictOn(changed, true), AllOf(HasSubstr("2: "), HasSubstr(name)));
    }
    for (const auto& forge :
         std::vector<void (*)(Json&)>{[](Json& json) { json["headline"] = "No difference seen."; },
                                      [](Json& json) { json["arms"][0].erase("causes"); },
                                      [](Json& json) {
                                          json.update({{"analysis_version", 1}, {"verdict", "no-difference-seen"}});
                                      }}) {
        Json findings = parseJson(members.at(FindingsMember));
        forge(findings);
        Members changed = members;
        changed[FindingsMember] = dumpJson(findings);
        EXPECT_THAT(verdictOn(changed, true), AllOf(HasSubstr("2: "), HasSubstr(FindingsMember)));
    }
}

TEST_F(Bundles, OfAnotherVersionNameWhatCouldOnlyBeHashed) {
    Members members = exported(measureFake(forkingUnderLoad()).file);
    EXPECT_TRUE(verifyBundle(m_zip).complete);
    members.erase(ManifestMember);
    members[IssueMember] = "No difference seen.";
    ASSERT_EQ(verdictOn(members, true), "0: ");

    const Verification result = verifyBundle(m_folder / "changed.zip");
    EXPECT_FALSE(result.complete);
    EXPECT_THAT(result.onlyHashed, testing::ElementsAre(IssueMember));
    EXPECT_THAT(result.sentences, Contains(HasSubstr("Cause: Batch width moves")));
}

TEST_F(Bundles, ThatLackMembersOrKeysAreNotCalledComplete) {
    Members members = exported(measureFake(forkingUnderLoad()).file);
    members.erase(ManifestMember);
    Members changed = members;
    changed.erase(ReportMember);
    ASSERT_EQ(verdictOn(changed, true), "0: ");
    EXPECT_FALSE(verifyBundle(m_folder / "changed.zip").complete);

    Json findings = parseJson(members[FindingsMember]);
    findings["arms"][0].erase("causes");
    members[FindingsMember] = findingsText(findings);
    ASSERT_EQ(verdictOn(members, true), "0: ");
    EXPECT_THAT(verifyBundle(m_folder / "changed.zip").onlyHashed, Contains(FindingsMember));
}

TEST_F(Bundles, WithForgedAnswersAreJudgedByTheirRawReplies) {
    const Measured measured = measureFake(forkingUnderLoad());
    const auto forged = [&](const char* parser) {
        Database(measured.file, Database::Access::Write)
            .script(
                fmt::format(
                    "UPDATE answers SET payload = 0 WHERE variant = ''; UPDATE meta SET value = '{}' WHERE key = 'parser'",
                    parser)
                    .c_str());
        return verdictOn(exported(measured.file), true);
    };
    EXPECT_THAT(forged("99"), HasSubstr("2: "));
    ASSERT_EQ(forged("1"), "0: ");
    EXPECT_THAT(verifyBundle(m_folder / "changed.zip").sentences.back(), HasSubstr("Batch width moves"));
}

TEST_F(Bundles, ThatAnOlderParserOrAnalysisReadOtherwiseAreNotCalledTampered) {
    Members members = exported(measureFake(forkingUnderLoad()).file);
    members.erase(ManifestMember);
    Json findings = parseJson(members[FindingsMember]);
    findings.update({{"analysis_version", 1}, {"verdict", "inconclusive"}});
    members[FindingsMember] = dumpJson(findings);
    write("r", members[RecordingMember]);
    Database(m_folder / "r", Database::Access::Write)
        .script("UPDATE meta SET value = '1' WHERE key = 'parser'; UPDATE answers SET prompt_tokens = 1 WHERE id = 3");
    members[RecordingMember] = readFile(m_folder / "r");
    ASSERT_EQ(verdictOn(members, true), "0: ");

    const Verification result = verifyBundle(m_folder / "changed.zip");
    EXPECT_FALSE(result.complete);
    EXPECT_THAT(result.sentences, AllOf(Contains(HasSubstr("differently, first answer 3")),
                                        Contains(HasSubstr("differently, first at /verdict"))));
}

TEST_F(Bundles, VerifyUntilOneDigitOfAReplyOrOfTheFindingsIsChanged) {
    const Measured measured = measureFake(forkingUnderLoad());
    const Members members = exported(measured.file);
    EXPECT_EQ(verdictOn(members, true), "0: ");

    Members changed = members;
    changed[FindingsMember] = replaceAll(changed[FindingsMember], "\"first_fork\": 5", "\"first_fork\": 6");
    EXPECT_THAT(verdictOn(changed, false), AllOf(HasSubstr("2: "), HasSubstr("findings.json does not match")));
    EXPECT_THAT(verdictOn(changed, true), AllOf(HasSubstr("2: "), HasSubstr("/first_fork")));

    changed = members;
    write("r", changed[RecordingMember]);
    std::string reply = RecordingFile(m_zip).exchange(AnswerId{3}).reply;
    reply[reply.find("\"logprob\":-0.3") + 13] = '4';
    Database(m_folder / "r", Database::Access::Write)
        .run("UPDATE replies SET body = ? WHERE answer = 3", Blob{compress(reply)});
    changed[RecordingMember] = readFile(m_folder / "r");
    EXPECT_THAT(verdictOn(changed, true), AllOf(HasSubstr("2: "), HasSubstr("answer 3")));
}

TEST_F(Bundles, HaveNoKeyHomeFolderOrHostName) {
    Study study = quickStudy(
        launching("fake_engine", "--api-key key-of-command --model /home/alice/m.gguf --hf-token=key-of-flag"));
    study.arms[0].url = "http://bob:key-of-url@127.0.0.1:{port}/?api_key=key-of-query";
    study.arms[0].env = {{"MY_TOKEN", "key-of-env"}, {"MY_PASS", "key-of-pass"}, {"MY_TOKEN_2", "key-of-second"}};
    study.prompts.push_back(
        promptAsItIs(R"({"prompt": "Hi", "n_predict": 4, "api_key": "key-of-body"})", "/completion"));
    study.arms[0].command.insert(study.arms[0].command.end(),
                                 {"--echo",
                                  "key-of-env key-of-url key-of-query key-of-pass key-of-second gpu7.example.org",
                                  "--cfg", R"({"api_key":"key-of-json"})", "--api-keys", "key-of-one", "key-of-two"});
    study.arms.push_back({.name = "remote", .command = {"no-such-ssh", "carol@gpu7.example.org", "{port}"}});
    const Measured measured(study);
    ASSERT_GT(measured.arm().answers, 0U);
    EXPECT_THAT(readFile(measured.file), Not(HasSubstr("key-of-")));
    const std::string all = everything(exported(measured.file));
    EXPECT_THAT(all, HasSubstr("--api-key MASKED --model ~/m.gguf"));
    for (const char* secret : {"key-of-", "alice", "bob", "carol", "gpu7"})
        EXPECT_EQ(all.find(secret), std::string::npos) << secret;
    EXPECT_NO_THROW(verifyBundle(m_zip));
}

TEST_F(Bundles, WithoutPromptsKeepTheirFindings) {
    const Json with = parseJson(exported(m_sample)[FindingsMember]);
    const Members without = exported(m_sample, false);
    EXPECT_EQ(everything(without).find("Tell me about"), std::string::npos);
    EXPECT_EQ(parseJson(without.at(FindingsMember)), with);
    EXPECT_NO_THROW(verifyBundle(m_zip));
}

TEST_F(Bundles, WithoutPromptsHaveNoErrorThatQuotesOne) {
    for (const std::string form : {R"({"error": {"message": "bad WORD"}})", R"({"message": "WORD"})", "<p>WORD</p>"}) {
        const auto behave = [&](const FakeRequest& request, FakeReply& reply) {
            if (request.serial > 1) {
                reply.status = 500;
                reply.rawBody = replaceAll(form, "WORD", "priv\\u0061te privat");
            }
        };
        const Measured measured = measureFake({.behave = behave});
        EXPECT_THAT(everything(exported(measured.file)), HasSubstr("privat"));
        EXPECT_EQ(everything(exported(measured.file, false)).find("te privat"), std::string::npos) << form;
        EXPECT_NO_THROW(verifyBundle(m_zip));
    }
}

TEST_F(Bundles, ReproduceADifferenceInHowAnswersEnd) {
    const auto behave = [](const FakeRequest& request, FakeReply& reply) {
        reply.finish = request.serial % 2 == 0 ? "stop" : "content_filter";
    };
    const FakeServer server({.behave = behave, .llama = false});
    write("reproduce.py", exported(Measured(quickStudy(attachedTo(server))).file)["reproduce.py"]);
    EXPECT_THAT(python(server.url()).out, HasSubstr("another ending"));
}

TEST_F(Bundles, FlagGeneratedTextThatLooksPrivateAndKeepIt) {
    const auto behave = [](const FakeRequest&, FakeReply& reply) { reply.tokens[0].text = "/home/alice/notes"; };
    EXPECT_THAT(everything(exported(measureFake({.behave = behave}).file)), HasSubstr("/home/alice/notes"));
    EXPECT_THAT(m_bundle.warnings, Contains(HasSubstr("look private")));
}

TEST_F(Bundles, KeepMarkupEscapesFencesAndFormulasAsText) {
    const std::string nasty = "=cmd()<script>x</script>\x1B[2J\n```\n# h | \"\"\"";
    const auto behave = [&](const FakeRequest& request, FakeReply& reply) {
        reply.tokens[1].text = nasty + (request.concurrent > 1 ? "a" : "b");
    };
    const FakeServer server({.behave = behave});
    Study study = quickStudy(attachedTo(server, nasty));
    study.prompts[0].text = nasty;
    study.arms.push_back(launching("fake_engine", joinCommand(std::vector{nasty + " too"}), "logs it"));
    const Measured measured(study);
    Members members = exported(measured.file);
    members["terminal"] = run("show --all b.zip").out;
    for (const auto& [name, bytes] : members)
        EXPECT_TRUE(name == RecordingMember || !contains(bytes, "\x1B")) << name;
    EXPECT_THAT(members["report.html"], AllOf(HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script"))));
    EXPECT_THAT(members["tables/what-repeats.csv"], HasSubstr(",\"'=cmd()"));
    std::string fence;
    for (const std::string_view line : split(members["issue.md"], '\n')) {
        const std::string ticks(line.substr(0, line.find_first_not_of('`')));
        if (ticks.size() >= std::max<std::size_t>(fence.size(), 3))
            fence = fence.empty() ? ticks : "";
        else
            EXPECT_TRUE(!fence.empty() || (!contains(line, "<script") && !line.starts_with("# h"))) << line;
    }
    EXPECT_EQ(fence, "");
    write("reproduce.py", members["reproduce.py"]);
    const auto result = python(server.url());
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(result.out, Not(HasSubstr("\x1B")));
}

TEST_F(Bundles, ReproduceTheFindingOnAFreshServerAndNotOnACuredOne) {
    Study study = quickStudy(launching("neartie-lab", "--step-ms 5"));
    study.prompts[0].text = "Tell me about the lighthouse keeper";
    write("reproduce.py", exported(Measured(study).file)["reproduce.py"]);
    for (const bool cured : {false, true}) {
        const LocalServer lab(
            {.command = launching("neartie-lab", cured ? "--batch-invariant" : "--step-ms 5").command},
            [](const std::string&) {});
        while (lab.listener() != Server::Listener::Ours && !lab.ended())
            std::this_thread::yield();
        const auto result = python(fmt::format("127.0.0.1:{}", lab.port()));
        EXPECT_EQ(result.status, cured ? 0 : 1) << result.out << result.err;
    }
}

/// A lab that is ready for requests.
std::unique_ptr<LocalServer> startLab(const std::string& flags) {
    auto lab = std::make_unique<LocalServer>(LaunchSpec{.command = launching("neartie-lab", flags).command},
                                             [](const std::string&) {});
    while (lab->listener() != Server::Listener::Ours && !lab->ended())
        std::this_thread::yield();
    return lab;
}

TEST_F(Bundles, OfAnInvestigationReproduceItsSmallestCaseAndPrintWhatDiffered) {
    // The lab holds the fifth step for a second request, so that a late one is late by as much on any machine.
    const std::string held = "--step-ms 2 --hold 2 --hold-at 5 ";
    for (const std::string fault : {"--fault-from-lag 3", "--batch-invariant --cache-f16"}) {
        const Study study{.probes = {"repeat", "width", "cache"},
                          .prompts = {{.text = "Hello"}},
                          .request = {.maxTokens = 16},
                          .arms = {launching("neartie-lab", fmt::format("{}--hold-ms 20 {}", held, fault))}};
        const Measured run(
            study,
            investigating({.width = 4, .promptTokens = 0, .answerTokens = 16, .requests = 10, .idleSeconds = 0}));
        ASSERT_EQ(run.findings.investigation.value().cases.size(), 1U) << verdictOf(run.text);
        const std::string script = exported(run.file)["reproduce.py"];
        write("reproduce.py", script);
        for (const bool cured : {false, true}) {
            const auto lab = startLab(held + (cured ? "--batch-invariant" : fault));
            const auto result = python(fmt::format("http://127.0.0.1:{}", lab->port()));
            EXPECT_EQ(result.status, cured ? 0 : 1) << result.out << result.err << script;
            EXPECT_EQ(contains(result.out, " against -"), !cured) << result.out;
        }
        EXPECT_EQ(python("not-a-url").status, 2);
        std::filesystem::remove(m_zip);
    }
}

TEST_F(Bundles, GiveCurlCommandsThatShowACachedReadAndKeepThePromptAsText) {
    const std::string fault = "--batch-invariant --cache-f16";
    const Measured run(
        {.probes = {"repeat", "cache"},
         .prompts = {{.text = "It's $(touch made) `touch made`"}},
         .request = {.maxTokens = 8},
         .arms = {launching("neartie-lab", fault)}},
        investigating({.width = 2, .promptTokens = 0, .answerTokens = 8, .requests = 10, .idleSeconds = 0}));
    const std::string issue = exported(run.file)[IssueMember];
    const auto lab = startLab(fault);
    std::vector<Json> replies;
    for (const std::string_view line : split(issue, '\n'))
        if (line.starts_with("curl ")) {
            const std::string command = replaceAll(std::string(line), ":8080", ":" + std::to_string(lab->port()));
            replies.emplace_back(Program(m_folder.path(), {"/bin/sh", "-c", command}).wait().out);
        }
    ASSERT_GE(replies.size(), 2U) << issue;
    write("a.txt", textOf(replies.front()));
    write("b.txt", textOf(replies.back()));
    EXPECT_EQ(Cli::run("diff a.txt b.txt").status, 1) << issue;
    EXPECT_FALSE(exists(m_folder / "made"));
}

TEST_F(Bundles, OfSavedRepliesShowAndVerifyLikeAnyOther) {
    const auto reply = [](const char* logprob) {
        return fmt::format(R"({{"choices":[{{"text":"a","finish_reason":"stop","logprobs":)"
                           R"({{"content":[{{"token":"a","logprob":{}}}]}}}}]}})",
                           logprob);
    };
    write("a.json", reply("-0.25"));
    write("b.json", reply("-0.5"));
    const auto compared = run("diff a.json b.json --out r --json");
    ASSERT_EQ(compared.status, 1) << compared.err;
    const auto shown = run("show r --json");
    EXPECT_EQ(shown.status, 1);
    for (const char* key : {"verdict", "headline", "lines", "states"})
        EXPECT_EQ(parseJson(shown.out).at(key), parseJson(compared.out).at(key)) << key;
    ASSERT_EQ(run("export r --out b.zip").status, 0);
    EXPECT_EQ(run("verify b.zip").status, 0);
    EXPECT_EQ(run("diff a.json a.json --out r").status, 2);
    EXPECT_EQ(run("show r").status, 1);
}

TEST_F(Bundles, ThatWereEditedSaySoWhenTheyAreOpened) {
    Members members = exported(measureFake(forkingUnderLoad()).file);
    EXPECT_EQ(doubtAbout(m_zip), "");
    members[IssueMember] += "It is a bug.";
    for (const bool rehash : {false, true}) {
        verdictOn(members, rehash);
        EXPECT_THAT(run("show changed.zip").out,
                    testing::ContainsRegex("Note: +This bundle does not verify: issue.md"));
    }
}

TEST_F(Bundles, OfAnInvestigationThatWasStoppedClaimNoSearch) {
    const FakeServer server(forkingUnderLoad());
    const Measured measured(quickStudy(attachedTo(server)),
                            investigating({.width = 2, .promptTokens = 0, .answerTokens = 8}));
    Recorder(measured.file).setStatus(Status::Stopped);
    EXPECT_THAT(lowercase(exported(measured.file)[IssueMember]),
                AllOf(Not(HasSubstr("none was found")), HasSubstr("the run was stopped early")));
}

TEST(Issue, MentionsNobody) {
    const std::string issue =
        toIssue({.headline = "@alice #12", .sections = {{.title = "Arm: @bob's #34"}}}, {{"@carol", "log"}});
    EXPECT_THAT(issue, Not(testing::ContainsRegex("@[a-z]|[^&]#[0-9]")));
    EXPECT_THAT(issue, HasSubstr("bob&#39;s"));
}

TEST(Issue, StaysUnderGitHubsLimit) {
    Document document{.headline = "h"};
    document.sections.resize(200, {.title = "long", .paragraphs = {std::string(1000, '*')}});
    const std::string issue = toIssue(document, std::vector<FoldedLog>(50, {"log", std::string(100'000, 'x')}));
    EXPECT_LT(issue.size(), LongestIssue);
    EXPECT_THAT(issue, HasSubstr("did not fit"));
}

} // namespace
} // namespace neartie::test
