#include "cli/cli_fixture.h"

#include "analysis/changed_words.h"
#include "base/text.h"
#include "lessons/story.h"
#include "report/card.h"
#include "store/recording_file.h"
#include "support/paths.h"
#include "support/payloads.h"
#include "wording/pair_text.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Cards : public Cli {
protected:
    const Path m_sample = sourceFolder() / "resources/lessons/llama-server.neartie";
    const Recording m_recording = RecordingFile(m_sample).load();
    const Findings m_findings = analyse(m_recording);
    const FindingsText m_text = textOf(m_recording, m_findings);
};

TEST_F(Cards, HaveTheVerdictsOwnLinesAndEachSidesChoiceAheadOnThatSide) {
    const CardContent card = cardOf(m_recording, m_findings, m_text, pairToShow(m_recording, m_findings));
    EXPECT_THAT(card.status, AllOf(testing::StartsWith("differs"), HasSubstr("no sampling")));
    for (const auto& [name, line] : {std::pair("How often", m_text.howOften), {"Cure", m_text.cure}})
        EXPECT_EQ(valueOf(card.lines, name), line);
    // The pair on the card has a trace of its own, which ends at another operator than the smallest case does.
    EXPECT_THAT(valueOf(card.lines, "Operator"), HasSubstr("FLASH_ATTN_EXT"));
    EXPECT_THAT(valueOf(cardOf(m_recording, m_findings, m_text, std::nullopt).lines, "Operator"), HasSubstr("MUL_MAT"));
    EXPECT_THAT(card.versions, AllOf(HasSubstr("smollm2"), HasSubstr("Neartie"), Not(HasSubstr("/"))));
    ASSERT_EQ(card.fork.choices.size(), 2U);
    EXPECT_GT(card.fork.choices[0].probability[0], card.fork.choices[1].probability[0]);
    EXPECT_NE(card.fork.choices[0].percent[0], card.fork.choices[1].percent[0]);
    EXPECT_LT(card.fork.choices[0].probability[1], card.fork.choices[1].probability[1]);
}

TEST_F(Cards, AreExportedLightOrDarkAndNeverOverAnotherFile) {
    if (!exists(programFolder() / "neartie-gui"))
        GTEST_SKIP() << "This build has no window to draw with.";
    const std::string exporting = "export " + m_sample.string();
    ASSERT_EQ(run(exporting + " --card light.png").status, 0);
    ASSERT_EQ(run(exporting + " --card dark.png --theme dark").status, 0);
    const std::string light = readFile(m_folder / "light.png");
    // A PNG's width is the four bytes from the sixteenth, and 1200 is 0x04B0.
    EXPECT_EQ(light.substr(16, 4), std::string("\0\0\x04\xB0", 4));
    EXPECT_NE(light, readFile(m_folder / "dark.png"));

    write("mine.png", "mine");
    EXPECT_EQ(run(exporting + " --card mine.png").status, 2);
    EXPECT_EQ(readFile(m_folder / "mine.png"), "mine");
}

using Stories = Cards;

TEST_F(Stories, OfTheBuiltInRecordingHaveEveryChapterAndASumThatWasAddedAgain) {
    const std::vector<Chapter> story = storyOf(m_recording, m_findings, m_text);
    ASSERT_EQ(story.size(), static_cast<std::size_t>(Chapter::Topic::Cache) + 1);
    EXPECT_THAT(story.at(static_cast<std::size_t>(Chapter::Topic::Sum)).explanation, HasSubstr("just the totals"));
    EXPECT_THAT(story.at(static_cast<std::size_t>(Chapter::Topic::Word)).introduction, Not(HasSubstr("another pair")));
    for (const Chapter& chapter : story)
        EXPECT_LT(chapter.guess.right, chapter.guess.options.size());
}

TEST_F(Stories, AreOnePageThatNeedsNoNetworkAndNeedATrace) {
    ASSERT_EQ(run("export " + m_sample.string() + " --lesson lesson.html").status, 0);
    EXPECT_THAT(readFile(m_folder / "lesson.html"), AllOf(HasSubstr("default-src 'none'"), HasSubstr("Guess first"),
                                                          Not(HasSubstr("://")), Not(HasSubstr("src="))));

    const auto untraced = run("export " + fixture("format-1/width.neartie").string() + " --lesson other.html");
    EXPECT_EQ(untraced.status, 2);
    EXPECT_THAT(untraced.err, HasSubstr("neartie trace"));
    EXPECT_FALSE(exists(m_folder / "other.html"));
}

TEST(Choice, IsToldInPercentWithTheDriftThatWouldFlipIt) {
    const PayloadPtr a = payloadOf({{{1, std::log(0.5)}, {2, std::log(0.4)}}});
    const PayloadPtr b = payloadOf({{{2, std::log(0.46)}, {1, std::log(0.44)}}});
    EXPECT_THAT(
        describeChoice(*a, *b, 0, 0),
        testing::ContainsRegex(
            "In A, .* had 50.* had 40.*Moving 5 percentage points.*0\\.11 in each logprob\\. In B, they had 44.* and 46"));
}

TEST(ChangedWords, AreThoseThatTheOtherAnswerDoesNotGoOnToSay) {
    const auto saying = [](const std::vector<int>& ids) {
        std::vector<Top> positions;
        positions.reserve(ids.size());
        for (const int id : ids)
            positions.push_back({{id, -0.1}});
        return payloadOf(positions);
    };
    const auto [ofA, ofB] = tokensChangedAfter(1, *saying({1, 2, 3, 4, 5, 9}), *saying({1, 6, 7, 3, 4, 5}));
    EXPECT_THAT(std::vector(ofA.begin() + 2, ofA.end()), testing::ElementsAre(false, false, false, true));
    EXPECT_THAT(std::vector(ofB.begin() + 2, ofB.end()), testing::ElementsAre(true, false, false, false));
}

} // namespace
} // namespace neartie::test
