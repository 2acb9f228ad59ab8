#include "step_gate.h"

#include <chrono>
#include <fstream>
#include <thread>
#include <utility>

#include <unistd.h>

namespace neartie::preload::tracer {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

bool otherThreadsSleep() {
    std::error_code ignored;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
        std::string status;
        std::getline(std::ifstream(thread.path() / "stat"), status);
        // The state follows the thread's name, which is in brackets.
        const std::size_t name = status.rfind(") ");
        if (name != std::string::npos && status[name + 2] != 'S' &&
            thread.path().filename() != std::to_string(gettid()))
            return false;
    }
    return true;
}

/// A server does not say when it has queued a request. But until it has, one of its threads is at work.
void waitUntilRequestsAreQueued() {
    constexpr int QuietLooksNeeded = 3;
    // Some libraries keep their idle threads spinning.
    const Clock::time_point giveUp = Clock::now() + 500ms;
    for (int quiet = 0; quiet < QuietLooksNeeded && Clock::now() < giveUp; std::this_thread::sleep_for(1ms))
        quiet = otherThreadsSleep() ? quiet + 1 : 0;
}

} // namespace

int StepGate::round() {
    int label = m_round;
    std::ifstream(m_folder / "trace-round") >> label;
    m_outputs = label == m_round ? m_outputs : 0;
    return m_round = label;
}

void StepGate::pass(std::size_t outputs) {
    round();
    m_outputs += outputs;
    // A server that is held cannot end when it is asked to, so no hold lasts long.
    constexpr auto LongestHold = 10s;
    bool held = false;
    for (Clock::time_point since = Clock::now(); Clock::now() < since + LongestHold; std::this_thread::sleep_for(1ms)) {
        long order = 0;
        std::size_t holdAt = 0;
        if (!(std::ifstream(m_folder / "trace-hold") >> order >> holdAt))
            return;
        const bool isNew = std::exchange(m_lastOrder, order) != order;
        // A new order comes after a request was sent.
        if (held && isNew)
            waitUntilRequestsAreQueued();
        if (m_outputs < holdAt)
            return;
        if (!std::exchange(held, true) || isNew) {
            std::ofstream(m_folder / "trace-held") << order << '\n';
            since = Clock::now();
        }
    }
}

} // namespace neartie::preload::tracer
