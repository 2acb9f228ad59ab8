#include "kit/worker.h"
#include "ui/window_fixture.h"

#include <QThread>

#include <latch>
#include <list>

namespace neartie::test {
namespace {

void waitForStop(const std::stop_token& stop) {
    std::latch stopped(1);
    const std::stop_callback release(stop, [&stopped] { stopped.count_down(); });
    stopped.wait();
}

TEST(Worker, DropsTheResultsOfEarlierRequests) {
    needApplication();
    std::latch gate(1);
    std::vector<int> delivered;
    ui::Worker worker;
    for (const int number : {1, 2, 3}) {
        const auto work = [&gate, number](const std::stop_token&) {
            gate.wait();
            return number;
        };
        worker.request(work, [&delivered](int result) { delivered.push_back(result); }, {});
    }
    gate.count_down();
    EXPECT_TRUE(eventually([&] { return !worker.busy(); }));
    EXPECT_EQ(delivered, std::vector{3});
}

TEST(Worker, DeliversAStoppedJobButNotACancelledOne) {
    needApplication();
    std::vector<std::string> delivered;
    ui::Worker stopped;
    ui::Worker cancelled;
    stopped.request(waitForStop, [&delivered] { delivered.emplace_back("stopped"); }, {});
    cancelled.request(waitForStop, [&delivered] { delivered.emplace_back("cancelled"); }, {});
    EXPECT_TRUE(stopped.stop());
    EXPECT_FALSE(stopped.stop());
    cancelled.cancel();
    EXPECT_TRUE(eventually([] { return !ui::Worker::anyBusy(); }));
    EXPECT_EQ(delivered, std::vector<std::string>{"stopped"});
}

TEST(Worker, EndsItsJobBeforeItIsDestroyed) {
    needApplication();
    const auto ended = std::make_shared<bool>(false);
    {
        ui::Worker worker;
        const auto work = [ended](const std::stop_token& stop) {
            waitForStop(stop);
            *ended = true;
        };
        worker.request(work, [] { ADD_FAILURE() << "A destroyed worker delivered its result."; }, {});
    }
    EXPECT_TRUE(*ended);
    EXPECT_EQ(ended.use_count(), 1);
    EXPECT_FALSE(ui::Worker::anyBusy());
    QCoreApplication::processEvents();
}

TEST(Worker, RunsAShortJobWhileLongOnesOutnumberTheCores) {
    needApplication();
    std::list<ui::Worker> occupied(QThread::idealThreadCount() + 1);
    for (ui::Worker& worker : occupied)
        worker.request(waitForStop, [] {}, {});
    bool delivered = false;
    ui::Worker quick;
    quick.request([](const std::stop_token&) {}, [&delivered] { delivered = true; }, {});
    EXPECT_TRUE(eventually([&] { return delivered; }));
}

} // namespace
} // namespace neartie::test
