// Plays the parts in the process tests that a shell cannot:
//   listen ADDRESS PORT      listens, and says so
//   count-terms              prints a line for each SIGTERM, and never exits
//   own SCRIPT STOP-SCRIPT   stands in for Neartie: launches the script as a server, and waits to be killed

#include "hosts/local_server.h"

#include <csignal>
#include <iostream>

#include <netdb.h>
#include <unistd.h>

namespace {

[[noreturn]] void waitForEver() {
    for (;;)
        pause();
}

int listenOn(const std::string& host, const std::string& port) {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* address = nullptr;
    if (getaddrinfo(host.c_str(), port.c_str(), &hints, &address) != 0)
        return 1;
    const int listener = socket(address->ai_family, SOCK_STREAM, 0);
    const bool bound = bind(listener, address->ai_addr, address->ai_addrlen) == 0;
    freeaddrinfo(address);
    if (!bound || listen(listener, 1) != 0)
        return 1;
    std::cout << "listening" << std::endl;
    waitForEver();
}

[[noreturn]] void countTerms() {
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, nullptr);
    std::cout << "ready" << std::endl;
    for (;;)
        if (sigwaitinfo(&term, nullptr) == SIGTERM)
            std::cout << "term" << std::endl;
}

[[noreturn]] void own(const std::string& script, const std::string& stopScript) {
    const neartie::LocalServer server({.command = {"sh", "-c", script},
                                       .stopCommand = {"sh", "-c", stopScript},
                                       .stopTimeout = std::chrono::seconds(3)},
                                      [](const std::string&) {});
    waitForEver();
}

} // namespace

int main(int count, char** values) {
    const std::vector<std::string> words(values + 1, values + count);
    if (words.size() == 3 && words[0] == "listen")
        return listenOn(words[1], words[2]);
    if (words.size() == 1 && words[0] == "count-terms")
        countTerms();
    if (words.size() == 3 && words[0] == "own")
        own(words[1], words[2]);
    return 2;
}
