#include "http/endpoint.h"
#include "import/study_file.h"
#include "masking/masker.h"
#include "model/command_line.h"
#include "probes/plan.h"
#include "support/paths.h"

#include <gmock/gmock.h>

#include <array>
#include <set>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* OneArm = "\n[[arm]]\nurl = \"localhost:1\"\n";

std::string errorOfStudy(const std::string& toml) {
    try {
        parseStudy(toml, "s.toml");
    } catch (const Error& failure) {
        return failure.what();
    }
    return "no error";
}

TEST(StudyFile, EachFaultGetsItsLineAndCause) {
    const std::vector<std::array<std::string, 3>> cases{
        {std::string("name = \"x\"\nwidhts = [1]") + OneArm, "line 2", "Did you mean `widths`?"},
        {std::string("\n\nrounds = \"4\"") + OneArm, "line 3", "must be a whole number"},
        {std::string("widths = [0]") + OneArm, "line 1", "between 1 and"},
        {std::string("probes = [\"widht\"]") + OneArm, "line 1", "Did you mean `width`?"},
        {std::string("[request]\nmax_token = 3") + OneArm, "line 2", "Did you mean `max_tokens`?"},
        {std::string("[request]\nrounds = 3") + OneArm, "line 2", "Move it above"},
        {std::string("[request]\ntemperature = 1.0") + OneArm, "line 3", "Add `seed`"},
        {std::string("[request]\nextra = { n_predict = 3 }") + OneArm, "line 2", "cannot set `n_predict`"},
        {"name = \"x\"\nrounds = [", "line 2", "not valid TOML"},
        {"name = \"x\"", "line 1", "no arm"},
        {"[arm]\nurl = \"x\"", "line 1", "double brackets"},
        {"[[arm]]\nname = \"a\"", "line 1", "needs a `command`"},
        {"[[arm]]\ncommand = \"serve\"", "line 2", "{port}"},
        {"[[arm]]\ncommand = \"serve 'a\"", "line 2", "never closed"},
        {"[[arm]]\ncommand = \"A=1 serve {port}\"", "line 2", "Move it to `env`"},
        {"[[arm]]\ncommand = \"serve {port} > log\"", "line 2", "No shell"},
        {"[[arm]]\nurl = \"ftp://x\"", "line 2", "not an HTTP address"},
        {"[[arm]]\nname = \"a\"\nurl = \"x\"\n[[arm]]\nname = \"a\"\nurl = \"y\"", "line 5", "Two arms"}};
    for (const auto& [toml, line, cause] : cases)
        EXPECT_THAT(errorOfStudy(toml), AllOf(HasSubstr("s.toml, " + line + ":"), HasSubstr(cause)));
}

TEST(StudyFile, WhatIsWrittenReadsBackEqual) {
    const Study study = parseStudy(R"(
name = "q\"uote"
prompts = ["a\nb\u007f 🙂", { messages = [{ role = "system", content = "s" }, { role = "user", content = "u" }] }]
warmup = ["hello"]
[request]
timeout = 2.5
extra = { z = 1, a = { "b c" = [true, 0.5] } }
[[arm]]
command = ["serve", "it's", "--port", "{port}", "{fresh}/p"]
env = { THREADS = 2 }
fresh = ["p"]
stop = "docker stop 'a b'"
request = { stream = false, seed = 3 }
widths = [3]
compare = false
)",
                                   "s.toml");
    EXPECT_EQ(study.prompts[1].text, "u");
    EXPECT_EQ(study.request.extra, R"({"z":1,"a":{"b c":[true,0.5]}})");
    EXPECT_THAT(study.arms[0].stop, ElementsAre("docker", "stop", "a b"));
    EXPECT_EQ(parseStudy(toToml(study), "s.toml"), study);
}

TEST(StudyFile, ReadsWhatWindowsSaves) {
    const TemporaryFolder folder;
    const std::string text = "prompts = [\"\"\"a\r\nb\"\"\"]\r\n[[arm]]\r\nurl = \"localhost:1\"\r\n";
    std::string wide = "\xFF\xFE";
    for (const char letter : text)
        wide.append({letter, '\0'});
    for (const std::string& bytes : {"\xEF\xBB\xBF" + text, wide}) {
        writeFile(folder / "s.toml", bytes, Overwrite::Yes);
        EXPECT_EQ(loadStudy(folder / "s.toml").prompts[0].text, "a\nb");
    }
}

TEST(StudyFile, TheShippedStudiesLoad) {
    for (const auto& entry : std::filesystem::directory_iterator(sourceFolder() / "resources/studies"))
        EXPECT_FALSE(loadStudy(entry.path()).arms.empty());
}

TEST(Endpoint, TakesWhatUsersPaste) {
    const auto chat = [](const char* url) {
        const Endpoint endpoint = Endpoint::parse(url);
        return endpoint.urlOf(endpoint.apiPath + "/chat/completions");
    };
    for (const char* url : {"localhost:8080", "http://localhost:8080/", "http://localhost:8080/v1/",
                            "http://localhost:8080/v1/chat/completions", "http://localhost:8080/completion"})
        EXPECT_EQ(chat(url), "http://localhost:8080/v1/chat/completions");
    EXPECT_EQ(chat("https://h.example/v1beta/openai?v=2"), "https://h.example/v1beta/openai/chat/completions?v=2");
    EXPECT_TRUE(Endpoint::parse("127.0.0.2:1").loopback);
    EXPECT_FALSE(Endpoint::parse("127.example").loopback);
}

TEST(Plan, TheSeedShufflesArmsWithinEachPass) {
    Study study{.starts = 6};
    study.arms.resize(3, {.command = {"serve"}});
    const auto order = [&](std::uint64_t seed) {
        std::string arms;
        for (const PlannedStart& start : planStarts(study, seed))
            arms += std::to_string(start.arm);
        return arms;
    };
    EXPECT_EQ(order(1), order(1));
    EXPECT_NE(order(1), order(2));
    std::set<std::string> passes;
    for (std::size_t pass = 0; pass < 6; ++pass) {
        EXPECT_THAT(order(1).substr(pass * 3, 3), testing::UnorderedElementsAre('0', '1', '2'));
        passes.insert(order(1).substr(pass * 3, 3));
    }
    EXPECT_GT(passes.size(), 1U);
}

TEST(Masker, MasksKeysAndLeavesOtherFlags) {
    const Study study{
        .arms = {{.command = splitCommand("serve --api-key one1,two2 --hf-token=three3 --max-tokens 4096"),
                  .url = "http://me:four4@host/?api_key=five5",
                  .env = {{"MY_SECRET", "six66"}, {"THREADS", "1234"}}}}};
    const Masker masker(study);
    const std::string masked =
        toToml(masker.mask(study)) + masker.mask("two2 sk-abcdefghijklmnop1234 task-runner-of-the-day");
    for (const char* secret : {"one1", "two2", "three3", "four4", "five5", "six66", "abcdefghijklmnop1234"})
        EXPECT_THAT(masked, Not(HasSubstr(secret)));
    EXPECT_THAT(masked, AllOf(HasSubstr("--max-tokens 4096"), HasSubstr("1234"), HasSubstr("task-runner-of-the-day")));
}

} // namespace
} // namespace neartie::test
