#include "base/error.h"
#include "import/study_file.h"
#include "store/fresh_edit.h"
#include "support/measure.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

class Edit : public testing::Test {
protected:
    Study studyWith(const std::string& edit) const {
        return parseStudy("[[arm]]\ncommand = 'serve {port} {fresh}/c.json'\nfresh = ['c.json']\nedit = " + edit,
                          m_folder / "study.toml");
    }

    TemporaryFolder m_folder;
};

TEST_F(Edit, TheServerGetsAnEditedCopyAndTheOriginalStays) {
    const std::string original = R"({"args":["-a"],"gpu":{"id":0,"share":1},"parallel":4})";
    writeFile(m_folder / "c.json", original);
    const Study read =
        studyWith(R"({ "c.json" = { append = { args = ["-b"] }, set = { parallel = 1, gpu.id = 2 } } })");
    EXPECT_EQ(parseStudy(toToml(read), m_folder / "study.toml"), read);

    Study study = quickStudy(read.arms[0]);
    study.folder = m_folder.path();
    study.arms[0].command = {"cp", "{fresh}/c.json", "seen-{port}.json"};
    const Measured run(study);
    std::vector<Json> seen;
    for (const auto& entry : std::filesystem::directory_iterator(m_folder.path()))
        if (entry.path().filename() != "c.json")
            seen.push_back(parseJson(readFile(entry.path())));
    ASSERT_EQ(seen.size(), 1U);
    EXPECT_EQ(seen[0].dump(), R"({"args":["-a","-b"],"gpu":{"id":2,"share":1},"parallel":1})");
    EXPECT_EQ(readFile(m_folder / "c.json"), original);
}

TEST_F(Edit, AnEditThatWouldDoNothingIsAnError) {
    writeFile(m_folder / "c.json", R"({"args":[]})");
    const auto refuses = [&](const char* edit, const char* why) {
        EXPECT_THAT([&] { editedContent(studyWith(edit).arms[0], "c.json", m_folder.path()); },
                    testing::ThrowsMessage<Error>(testing::HasSubstr(why)));
    };
    refuses(R"({ "d.json" = { set = { a = 1 } } })", "not in `fresh`");
    refuses(R"({ "c.json" = { add = { a = 1 } } })", "takes `set` and `append`");
    refuses(R"({ "c.json" = { append = { args = "-b" } } })", "table of lists");
    refuses(R"({ "c.json" = { append = { arg = ["-b"] } } })", "no list `arg`");
}

} // namespace
} // namespace neartie::test
