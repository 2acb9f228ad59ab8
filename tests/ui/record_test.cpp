#include "ui/window_fixture.h"

#include "http/client.h"

#include <gmock/gmock.h>

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QTreeWidget>

namespace neartie::test {
namespace {

TEST_F(Window, RecordsTwoRunsOfAnAppAndOpensTheTurnAtWhichTheyPart) {
    const FakeServer server({.behave =
                                 [](const FakeRequest& request, FakeReply& reply) {
                                     if (request.serial == 3)
                                         reply.forkAt(2);
                                 },
                             .llama = false});
    click("recordApp");
    type(one("recordUrl"), QString::fromStdString(server.url()));
    const auto isRecording = [&] { return one("copyAddress")->isEnabled(); };
    for (int run = 0; run < 2; ++run) {
        click("record");
        ASSERT_TRUE(eventually(isRecording));
        click("copyAddress");
        for (const std::string question : {"one", "two"})
            fetch(Endpoint::parse(QApplication::clipboard()->text().toStdString()),
                  {"/v1/chat/completions", R"({"messages": [{"role": "user", "content": ")" + question + "\"}]}"});
        const auto* turns = one<QTreeWidget>("capturedTurns");
        ASSERT_TRUE(eventually([&] { return turns->topLevelItemCount() == 2; }));
        EXPECT_EQ(turns->topLevelItem(1)->text(3), "two");
        click("record");
        ASSERT_TRUE(eventually([&] { return !isRecording(); }));
    }
    if (const char* picture = std::getenv("NEARTIE_PICTURE"))
        window->grab().save(picture);
    click("compareCaptures");
    ASSERT_TRUE(reaches(Page::Results));
    EXPECT_EQ(selection().results()->text.headline, "These runs part in turn 2.");

    press(Qt::Key_6, Qt::ControlModifier);
    click("investigateCapture");
    EXPECT_TRUE(reaches(Page::Setup));
}

} // namespace
} // namespace neartie::test
