#include "cli/cli_fixture.h"

#include "import/study_file.h"

namespace neartie::test {
namespace {

class Limit : public Cli {
protected:
    static std::string repeated(const std::string& part, int times) {
        std::string whole;
        for (; times > 0; --times)
            whole += part;
        return whole;
    }

    void expectRefusal(const std::string& command, const std::string& content, const std::string& message) const {
        write("file", content);
        const auto result = run(command);
        EXPECT_EQ(result.status, 2) << content.substr(0, 40);
        EXPECT_THAT(result.err, testing::HasSubstr(message));
    }
};

TEST_F(Limit, OnNestingHoldsForEveryWayToNest) {
    for (const char* part : {"a.", "\",\" . ", "'#'."}) {
        expectRefusal("run file", "name = 'x'\n" + repeated(part, 300'000) + "a = 1", "line 2: Keys are nested");
        expectRefusal("run file", "[" + repeated(part, 300'000) + "a]", "line 1: Keys are nested");
    }
    expectRefusal("run file", "a = " + repeated("[", 300'000), "nested");
    expectRefusal("run file",
                  "a = " + repeated("{b = 1, " + repeated("a.", 60) + "a = ", 250) + "1" + repeated("}", 250),
                  "nested");
    expectRefusal("diff file file", repeated("{\"a\":", 300'000), "nested deeper than 128");
}

TEST_F(Limit, OnNestingLeavesDotsInTextAlone) {
    const std::string dots = repeated(".", 200);
    const Study study =
        parseStudy("# it's " + dots + "\nprompts = [\"\\\"" + dots + "\", '\\', '" + dots + "', \"\"\"a\"" + dots +
                       "\"\"\"\", '" + dots + "']\n[[arm]]\nurl = 'localhost:1'\n",
                   "s.toml");
    ASSERT_EQ(study.prompts.size(), 5U);
    EXPECT_EQ(study.prompts[3].text, "a\"" + dots + "\"");
}

TEST_F(Limit, OnWidthAndSizeIsNamed) {
    expectRefusal("run file", "widths = [4097]\n[[arm]]\nurl = 'localhost:1'\n", "between 1 and 4096");
    expectRefusal("diff file file", "{" + repeated("\"k\":1,", 20'001) + "\"k\":1}", "more than 20,000 keys");
    resize_file(m_folder / "file", 65 * MiB);
    EXPECT_THAT(run("run file").err, testing::HasSubstr("larger than 64 MiB"));
}

} // namespace
} // namespace neartie::test
