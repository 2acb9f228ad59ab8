#include "cli/cli_fixture.h"

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "base/zip.h"
#include "report/terminal.h"
#include "store/database.h"
#include "store/packing.h"
#include "store/recording_file.h"

namespace neartie::test {
namespace {

using testing::HasSubstr;

class BadFile : public Cli {
protected:
    /// What opening it says. Anything but an Error fails the test.
    std::string opening(std::string_view bytes) const {
        write("bad", bytes);
        try {
            const RecordingFile file(m_folder / "bad");
            const Recording recording = file.load();
            const Findings findings = analyse(recording);
            toTerminal(documentOf(recording, findings, textOf(recording, findings)), {});
            if (!recording.answers.empty())
                file.exchange(AnswerId{0});
            return "opens";
        } catch (const Error& failure) {
            return failure.what();
        }
    }

    std::string after(const char* sql) const {
        write("edited", m_good);
        Database(m_folder / "edited", Database::Access::Write).script(sql);
        return opening(readFile(m_folder / "edited"));
    }

    const std::string m_good = readFile(measureFake(forkingUnderLoad()).file);
};

TEST_F(BadFile, ThatIsCutIsRefused) {
    const std::string bundle = makeZip({{RecordingMember, m_good}});
    ASSERT_EQ(opening(bundle), "opens");
    for (const std::string* whole : {&m_good, &bundle})
        for (std::size_t size = whole->size() - 1; size > 0; size = size * 7 / 8)
            EXPECT_NE(opening(whole->substr(0, size)), "opens") << size;
}

TEST_F(BadFile, WithFlippedBytesOpensOrIsRefusedAndNeverCrashes) {
    Random random(1);
    int refused = 0;
    for (int attempt = 0; attempt < 300; ++attempt) {
        std::string bytes = m_good;
        for (int flip = 0; flip < 12; ++flip)
            bytes[random.below(bytes.size())] = static_cast<char>(random.next());
        refused += opening(bytes) != "opens" ? 1 : 0;
    }
    EXPECT_GT(refused, 100);
}

TEST_F(BadFile, WhoseRowsContradictEachOtherIsRefused) {
    for (const char* sql : {"DELETE FROM answers WHERE id = 2", "UPDATE answers SET payload = 99",
                            "UPDATE rounds SET start = -1", "UPDATE starts SET arm = 4", "DROP TABLE rounds",
                            "UPDATE payloads SET packed = x'00'", "UPDATE answers SET prompt = 1",
                            R"(UPDATE meta SET value = '{"prompt_file":"/dev/zero"}' WHERE key = 'study')"})
        EXPECT_THAT(after(sql), HasSubstr("is damaged")) << sql;
}

TEST_F(BadFile, ThatIsTooNewOrNotOursSaysSo) {
    EXPECT_THAT(after("PRAGMA user_version = 99"), HasSubstr("Update to a newer Neartie"));
    EXPECT_THAT(after("PRAGMA application_id = 1"), HasSubstr("not a Neartie recording"));
    EXPECT_THAT(opening(makeZip({{"other", "x"}})), HasSubstr("not a Neartie bundle"));
}

TEST_F(BadFile, WithAPathThatClimbsOutOrAMemberThatInflatesIsRefused) {
    EXPECT_THAT(opening(makeZip({{RecordingMember, m_good}, {"../evil", "x"}})), HasSubstr("climbs out"));
    EXPECT_THAT(opening(makeZip({{RecordingMember, std::string(40 * MiB, 0)}})), HasSubstr("inflate past"));
    EXPECT_THROW(decompress(compress(std::string(2 * MiB, 0)), MiB), Error);
}

} // namespace
} // namespace neartie::test
