#include "runner/session.h"
#include "store/recording_file.h"
#include "support/measure.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace neartie::test {
namespace {

TEST(Session, LetsASearchChooseEachRoundFromTheLastOne) {
    const FakeServer server({.behave =
                                 [](const FakeRequest& request, FakeReply& reply) {
                                     if (request.concurrent >= 3)
                                         reply.drift(-1e-3);
                                 },
                             .stepMs = 10});
    const TemporaryFolder folder;
    Runner runner(quickStudy(attachedTo(server)), {.out = folder / "r"});
    RunObserver nobody;

    int width = 1;
    const Status status = runner.withSession({ControlArm, 0}, nobody, {}, [&](Session& session) {
        const auto send = [&](const char* probe, const char* step) {
            return session.send(roundOfCopies(probe, step, {}, 0, width), "search").value().answers;
        };
        const PayloadPtr solo = send(probe::Repeat, step::Opening).front().payload;
        const auto agrees = [&](const Answer& answer) { return !compare(*solo, *answer.payload).differs(); };
        do
            ++width;
        while (width < 8 && std::ranges::all_of(send(probe::Width, step::AtOnce), agrees));
    });
    runner.finish(status);

    EXPECT_EQ(width, 3);
    const Recording recording = RecordingFile(folder / "r").load();
    EXPECT_EQ(recording.answers.size(), 1U + 2 + 3);
    // One round could be chance, so a search must confirm what it finds.
    EXPECT_THAT(analyse(recording).arms.at(0).causes, testing::IsEmpty());
    EXPECT_THAT(analyse(recording).arms.at(0).suspects, testing::Contains("width"));
}

} // namespace
} // namespace neartie::test
