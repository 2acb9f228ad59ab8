#include "http/client.h"

#include "base/text.h"
#include "http/transfer.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include <sys/resource.h>

namespace neartie {
namespace {

// A server with a short backlog may never take every connection while the others are held.
constexpr std::int64_t LongestConnectUs = 2'500'000;
// A late copy connects only this long before its release, because a held request takes up a server's thread.
constexpr std::int64_t ConnectAheadUs = 250'000;
constexpr std::int64_t AskAgainUs = 2000;
constexpr int MostRedirects = 5;

std::int64_t microseconds(Seconds time) {
    return static_cast<std::int64_t>(time.count() * 1e6);
}

void allowConnections(std::size_t count) {
    // Raised only as far as needed, because servers that are launched later inherit it.
    rlimit files{};
    if (const rlim_t needed = count + 256; getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < needed) {
        files.rlim_cur = std::min(needed, files.rlim_max);
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

class Release {
public:
    Release(const Endpoint& endpoint, std::span<const HttpRequest> requests, std::size_t concurrency,
            const RoundCallbacks& callbacks)
        : m_endpoint(endpoint), m_requests(requests), m_callbacks(callbacks),
          m_room(concurrency == 0 ? requests.size() : concurrency) {
        initialiseCurl();
        allowConnections(m_room);
        m_multi = curl_multi_init();
    }

    ~Release() {
        for (const Open& open : m_open)
            curl_multi_remove_handle(m_multi, open.transfer->handle());
        m_open.clear();
        curl_multi_cleanup(m_multi);
    }

    Release(const Release&) = delete;
    Release& operator=(const Release&) = delete;

    void run(const std::stop_token& stop) {
        const std::stop_callback wake(stop, [this] { curl_multi_wakeup(m_multi); });
        while (!stop.stop_requested()) {
            m_wakeUs = now() + 100'000;
            connectThoseDue();
            pump();
            if (releaseThoseDue())
                pump();
            endThoseOverdue();
            if (m_open.empty() && m_next == m_requests.size())
                return;
            const auto waitMs = static_cast<int>(std::max<std::int64_t>(m_wakeUs - now() + 999, 0) / 1000);
            curl_multi_poll(m_multi, nullptr, 0, waitMs, nullptr);
        }
        for (std::size_t index = m_open.size(); index-- > 0;)
            if (m_open[index].transfer->released())
                end(index, CURLE_OK, "the run was stopped", true);
    }

private:
    struct Open {
        std::size_t request;
        std::unique_ptr<Transfer> transfer;
        int redirects = 0;
    };

    std::int64_t now() const { return microseconds(Clock::now() - m_began); }

    /// True if the time has come. Otherwise the loop wakes for it.
    bool reached(std::int64_t timeUs) {
        if (now() >= timeUs)
            return true;
        m_wakeUs = std::min(m_wakeUs, timeUs);
        return false;
    }

    Open& connect(std::size_t request, const std::string& url) {
        const auto sink = [this, request](std::string_view bytes) {
            if (m_callbacks.received)
                m_callbacks.received(request, bytes);
        };
        m_open.push_back({request, std::make_unique<Transfer>(m_endpoint, url, m_requests[request], sink)});
        curl_multi_add_handle(m_multi, m_open.back().transfer->handle());
        return m_open.back();
    }

    /// Requests come in the order of their delays.
    void connectThoseDue() {
        while (m_next < m_requests.size() && m_open.size() < m_room) {
            const std::int64_t ahead = microseconds(m_requests[m_next].delay) - ConnectAheadUs;
            if (ahead > 0 && !(m_releasedUs && reached(*m_releasedUs + ahead)))
                return;
            connect(m_next, m_endpoint.urlOf(m_requests[m_next].route));
            ++m_next;
        }
    }

    bool releaseThoseDue() {
        if (!m_releasedUs) {
            const bool ready = m_requests.size() == 1 ||
                               std::ranges::all_of(m_open, [](const Open& open) { return open.transfer->poised(); });
            if (!ready && !reached(LongestConnectUs))
                return false;
            m_wakeUs = now();
            m_releasedUs = m_wakeUs;
        }
        std::size_t releasable = m_requests.size();
        if (m_callbacks.releasable) {
            releasable = m_callbacks.releasable();
            m_wakeUs = std::min(m_wakeUs, now() + AskAgainUs);
        }
        bool any = false;
        for (const Open& open : m_open) {
            if (!open.transfer->released() && open.request < releasable &&
                reached(*m_releasedUs + microseconds(m_requests[open.request].delay))) {
                open.transfer->release(now());
                any = true;
            }
        }
        return any;
    }

    void pump() {
        int running = 0;
        curl_multi_perform(m_multi, &running);
        // One time for the whole pass, so that the order in which curl visits sockets does not look like overlap.
        const std::int64_t time = now();
        for (const Open& open : m_open)
            open.transfer->stamp(time);
        int queued = 0;
        while (const CURLMsg* message = curl_multi_info_read(m_multi, &queued)) {
            const auto found = std::ranges::find(m_open, message->easy_handle,
                                                 [](const Open& open) { return open.transfer->handle(); });
            end(found - m_open.begin(), message->data.result, {}, false);
        }
    }

    void endThoseOverdue() {
        for (std::size_t index = m_open.size(); index-- > 0;) {
            const Transfer& transfer = *m_open[index].transfer;
            const HttpRequest& request = m_requests[m_open[index].request];
            if (!transfer.released())
                continue;
            if (request.hangUpAfter && reached(transfer.releasedUs() + microseconds(*request.hangUpAfter)))
                end(index, CURLE_OK, "aborted on purpose", true);
            else if (reached(transfer.releasedUs() + microseconds(request.timeout)))
                end(index, CURLE_OK, fmt::format("timed out after {} s", request.timeout.count()), false);
        }
    }

    void end(std::size_t index, CURLcode code, const std::string& reason, bool abandoned) {
        const Open open = std::move(m_open[index]);
        m_open.erase(m_open.begin() + static_cast<std::ptrdiff_t>(index));
        HttpReply reply = open.transfer->finish(code, now());
        curl_multi_remove_handle(m_multi, open.transfer->handle());
        m_wakeUs = now();
        // curl would follow a redirect to any host, and take the prompt and the headers along.
        if (const std::string next = reason.empty() ? open.transfer->redirect() : ""; !next.empty()) {
            if (m_endpoint.mayRedirectTo(next) && open.redirects < MostRedirects) {
                Open& again = connect(open.request, next);
                again.redirects = open.redirects + 1;
                return again.transfer->release(reply.releasedUs);
            }
            reply.body = reply.error = fmt::format(
                "it redirects to {}, {}. If that is the server, give its address", next.substr(0, next.find('?')),
                open.redirects < MostRedirects ? "which is another host or is not encrypted" : "again and again");
        }
        if (!reason.empty())
            reply.error = reason;
        reply.abandoned = abandoned;
        m_callbacks.finished(open.request, std::move(reply));
    }

    const Endpoint& m_endpoint;
    std::span<const HttpRequest> m_requests;
    const RoundCallbacks& m_callbacks;
    std::size_t m_room;
    CURLM* m_multi = nullptr;
    Clock::time_point m_began = Clock::now();
    std::vector<Open> m_open;
    std::size_t m_next = 0;
    std::optional<std::int64_t> m_releasedUs;
    std::int64_t m_wakeUs = 0;
};

} // namespace

void releaseRound(const Endpoint& endpoint, std::span<const HttpRequest> requests, std::size_t concurrency,
                  const RoundCallbacks& callbacks, const std::stop_token& stop) {
    Release(endpoint, requests, concurrency, callbacks).run(stop);
}

HttpReply fetch(const Endpoint& endpoint, const HttpRequest& request, const std::stop_token& stop) {
    HttpReply result;
    releaseRound(endpoint, {&request, 1}, 0,
                 {.finished = [&](std::size_t, HttpReply reply) { result = std::move(reply); }}, stop);
    throwIfStopped(stop);
    return result;
}

} // namespace neartie
