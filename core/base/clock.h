#pragma once

#include "base/error.h"

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stop_token>

namespace neartie {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline std::int64_t unixTimeMs() {
    return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch())
        .count();
}

inline double secondsSince(Clock::time_point then) {
    return Seconds(Clock::now() - then).count();
}

inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Cancelled();
}

inline void waitForStop(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
}

/// Throws Cancelled as soon as a stop is requested.
inline void sleepFor(Seconds time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    throwIfStopped(stop);
}

} // namespace neartie
