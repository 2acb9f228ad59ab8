#include "ui/window_fixture.h"

#include "base/error.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

bool workersFinish() {
    return eventually([] { return !ui::Worker::anyBusy(); });
}

} // namespace

TEST_F(Window, CancelsAnOpeningOnEscAndOnClosing) {
    ASSERT_NO_FATAL_FAILURE(measure(FakeServer(forksUnderLoad())));
    const ui::ResultsPtr before = selection().results();
    window->open({before->path});
    press(Qt::Key_Escape);
    ASSERT_TRUE(workersFinish());
    EXPECT_THAT(textOf("notice"), testing::HasSubstr("cancelled"));
    EXPECT_EQ(selection().results(), before);

    window->open({before->path});
    ASSERT_TRUE(workersFinish());
    const ui::ResultsPtr reopened = selection().results();
    EXPECT_NE(reopened, before);

    window->open({before->path});
    ASSERT_TRUE(window->close());
    ASSERT_TRUE(workersFinish());
    EXPECT_EQ(selection().results(), reopened);
}

TEST_F(Window, StopsReadingAndAnalysingARecordingOnAStop) {
    ASSERT_NO_FATAL_FAILURE(measure(FakeServer(forksUnderLoad())));
    std::stop_source source;
    source.request_stop();
    EXPECT_THROW(ui::loadResults(selection().results()->path, source.get_token()), Cancelled);
    EXPECT_THROW(ui::resultsOf(selection().results()->recording, source.get_token()), Cancelled);
}

TEST_F(Window, ForgetsAReplyWhoseOpeningWasCancelled) {
    for (const char* name : {"a.txt", "b.txt", "c.txt"})
        writeFile(folder / name, name);
    window->open({folder / "a.txt"});
    ASSERT_TRUE(workersFinish());
    window->open({folder / "b.txt"});
    press(Qt::Key_Escape);
    window->open({folder / "c.txt"});
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().results()->recording.answers.size(), 2U);
}

} // namespace neartie::test
