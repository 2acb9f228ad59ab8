#include "bench/plain_script.h"

#include "base/json.h"
#include "http/client.h"

#include <benchmark/benchmark.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <future>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace neartie::bench {
namespace {

constexpr int RoundWidth = 64;
constexpr int RoundCount = 21;

/// Dates the last byte of each request by the kernel's clock, so that its own scheduling plays no part.
class Receiver {
public:
    Receiver() : m_socket(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        const int on = 1;
        setsockopt(m_socket, SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
        if (bind(m_socket, reinterpret_cast<sockaddr*>(&address), size) != 0 || listen(m_socket, 2 * RoundWidth) != 0)
            throw Error("cannot listen");
        getsockname(m_socket, reinterpret_cast<sockaddr*>(&address), &size);
        url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    }
    ~Receiver() { close(m_socket); }

    /// The median, over the rounds that `send` releases, of the time from a round's first arrival to its last.
    double medianSpread(const std::function<void()>& send) const {
        auto sending = std::async(std::launch::async, send);
        std::vector<double> spreads;
        for (int round = 0; round < RoundCount; ++round) {
            std::vector<int> connections(RoundWidth);
            std::ranges::generate(connections, [this] { return accept(m_socket, nullptr, nullptr); });
            std::vector<double> times(RoundWidth);
            std::ranges::transform(connections.rbegin(), connections.rend(), times.begin(), timeOfLastByte);
            spreads.push_back(std::ranges::max(times) - std::ranges::min(times));
            for (const int connection : connections) {
                constexpr std::string_view reply =
                    "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\n{}";
                ::send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
                close(connection);
            }
        }
        sending.get();
        std::ranges::sort(spreads);
        return spreads[RoundCount / 2];
    }

    std::string url;

private:
    static double timeOfLastByte(int connection) {
        std::array<char, 4096> bytes{};
        alignas(cmsghdr) std::array<char, 128> control{};
        while (true) {
            iovec vector{bytes.data(), bytes.size()};
            msghdr message{
                .msg_iov = &vector, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
            const ssize_t size = recvmsg(connection, &message, 0);
            if (size <= 0 || CMSG_FIRSTHDR(&message) == nullptr)
                throw Error("a request came without its time");
            timespec time{};
            std::memcpy(&time, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof time);
            if (bytes[size - 1] == '}')
                return static_cast<double>(time.tv_sec % 86400) + 1e-9 * static_cast<double>(time.tv_nsec);
        }
    }

    int m_socket;
};

void spreadOfArrival(benchmark::State& state) {
    const std::string body = R"({"prompt":"Tell me a story","n_predict":64})";
    const TemporaryFolder folder;
    const Json request{{"route", "/completion"}, {"body", body}, {"delay", 0}};
    writeFile(folder / "plan", dumpJson(std::vector(RoundCount, std::vector(RoundWidth, request))));
    const Receiver receiver;
    for ([[maybe_unused]] const auto pass : state) {
        const double script = receiver.medianSpread([&] {
            secondsOfScript(folder.path(), {"send", receiver.url, "plan"});
        });
        const double own = receiver.medianSpread([&] {
            const std::vector requests(RoundWidth, HttpRequest{"/completion", body});
            for (int round = 0; round < RoundCount; ++round)
                releaseRound(Endpoint::parse(receiver.url), requests, 0,
                             {.finished = [](std::size_t, const HttpReply&) {}}, {});
        });
        state.SetIterationTime(own);
        state.counters["neartie / script"] = own / script;
    }
}

BENCHMARK(spreadOfArrival)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace neartie::bench
