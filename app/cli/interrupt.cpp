#include "interrupt.h"

#include "commands.h"
#include "output.h"

#include <csignal>
#include <thread>

namespace neartie::cli {

std::stop_token stopOnInterrupt() {
    static const std::stop_token token = [] {
        sigset_t signals;
        sigemptyset(&signals);
        for (const int number : {SIGINT, SIGTERM, SIGHUP})
            sigaddset(&signals, number);
        pthread_sigmask(SIG_BLOCK, &signals, nullptr);
        const std::stop_source source;
        std::thread([signals, source] {
            for (int number = 0; sigwait(&signals, &number) == 0;) {
                if (source.request_stop())
                    printRemark("\nStopping. What was measured is kept.");
                else if (number == SIGINT)
                    std::_Exit(Inconclusive);
            }
        }).detach();
        return source.get_token();
    }();
    return token;
}

} // namespace neartie::cli
