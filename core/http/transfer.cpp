#include "http/transfer.h"

#include "base/resources.h"
#include "base/text.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

/// A stored reply says nothing about the server, so gateways are asked for a fresh one, and for who gave it.
constexpr std::array HeadersOfPost{"Content-Type: application/json", "Expect:", "Cache-Control: no-cache, no-store",
                                   "cf-aig-skip-cache: true", "X-OpenRouter-Metadata: enabled"};

} // namespace

void initialiseCurl() {
    static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (initialised != CURLE_OK)
        throw Error(fmt::format("libcurl cannot start: {}.", curl_easy_strerror(initialised)));
}

void* newCurlHandle(const Endpoint& endpoint) {
    initialiseCurl();
    CURL* handle = curl_easy_init();
    if (handle == nullptr)
        throw std::bad_alloc();
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    // HTTP/2 would put the requests of a round on one connection.
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    if (endpoint.loopback)
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"})
        if (const char* certificates = std::getenv(name))
            curl_easy_setopt(handle, CURLOPT_CAINFO, certificates);
    return handle;
}

Transfer::Transfer(const Endpoint& endpoint, const std::string& url, const HttpRequest& request, Sink sink)
    : m_request(request), m_sink(std::move(sink)), m_handle(newCurlHandle(endpoint)) {
    static_assert(sizeof m_curlError >= CURL_ERROR_SIZE);
    const auto set = [this](CURLoption option, auto value) { curl_easy_setopt(m_handle, option, value); };
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, fmt::format("neartie/{}", version()).c_str());
    set(CURLOPT_ERRORBUFFER, m_curlError.data());
    // curl silently resends when a reused connection has died.
    set(CURLOPT_FRESH_CONNECT, 1L);
    set(CURLOPT_FORBID_REUSE, 1L);
    set(CURLOPT_BUFFERSIZE, 128 * 1024L);
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, &Transfer::receiveHeader);
    set(CURLOPT_HEADERDATA, this);
    if (request.body) {
        set(CURLOPT_POST, 1L);
        set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
        set(CURLOPT_READFUNCTION, &Transfer::send);
        set(CURLOPT_READDATA, this);
        for (const std::string_view own : HeadersOfPost) {
            const auto replacesIt = [&](const std::string& given) {
                return lowercase(given).starts_with(lowercase(own.substr(0, own.find(':') + 1)));
            };
            if (std::ranges::none_of(endpoint.headers, replacesIt))
                m_headers = curl_slist_append(m_headers, std::string(own).c_str());
        }
    }
    for (const std::string& header : endpoint.headers)
        m_headers = curl_slist_append(m_headers, header.c_str());
    set(CURLOPT_HTTPHEADER, m_headers);
}

Transfer::~Transfer() {
    curl_easy_cleanup(m_handle);
    curl_slist_free_all(m_headers);
}

std::size_t Transfer::send(char* buffer, std::size_t size, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    const std::string& body = *transfer.m_request.body;
    const std::size_t allowed = transfer.m_released || body.empty() ? body.size() : body.size() - 1;
    if (transfer.m_sent == allowed && !transfer.m_released) {
        transfer.m_poised = true;
        return CURL_READFUNC_PAUSE;
    }
    const std::size_t copied = body.copy(buffer, std::min(size * count, allowed - transfer.m_sent), transfer.m_sent);
    transfer.m_sent += copied;
    return copied;
}

std::size_t Transfer::receive(char* bytes, std::size_t size, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    const std::string_view chunk(bytes, size * count);
    if (transfer.m_reply.body.size() + chunk.size() > transfer.m_request.largestReply) {
        transfer.m_reply.error =
            fmt::format("the reply grew past {} MiB, so Neartie hung up", transfer.m_request.largestReply / MiB);
        return 0;
    }
    transfer.m_reply.body += chunk;
    transfer.m_sink(chunk);
    return chunk.size();
}

std::size_t Transfer::receiveHeader(char* bytes, std::size_t size, std::size_t count, void* self) {
    std::string& headers = static_cast<Transfer*>(self)->m_reply.headers;
    headers.append(bytes, size * count);
    return headers.size() > MiB ? 0 : size * count;
}

void Transfer::release(std::int64_t nowUs) {
    m_released = true;
    m_reply.releasedUs = nowUs;
    if (m_poised)
        curl_easy_pause(m_handle, CURLPAUSE_CONT);
}

void Transfer::stamp(std::int64_t nowUs) {
    if (m_reply.body.size() > (m_reply.arrivals.empty() ? 0 : m_reply.arrivals.back().bytes))
        m_reply.arrivals.push_back({m_reply.body.size(), nowUs});
}

std::string Transfer::redirect() const {
    const char* url = nullptr;
    curl_easy_getinfo(m_handle, CURLINFO_REDIRECT_URL, &url);
    return url != nullptr ? url : "";
}

HttpReply Transfer::finish(int code, std::int64_t nowUs) {
    stamp(nowUs);
    long status = 0;
    curl_easy_getinfo(m_handle, CURLINFO_RESPONSE_CODE, &status);
    m_reply.status = static_cast<int>(status);
    m_reply.endedUs = nowUs;
    if (!m_released)
        m_reply.releasedUs = nowUs;
    if (code != CURLE_OK && m_reply.error.empty())
        m_reply.error = m_curlError[0] != 0 ? m_curlError.data() : curl_easy_strerror(static_cast<CURLcode>(code));
    return std::move(m_reply);
}

std::string HttpReply::header(std::string_view name) const {
    for (const std::string_view line : split(headers, '\n'))
        if (line.size() > name.size() && line[name.size()] == ':' && lowercase(line.substr(0, name.size())) == name)
            return std::string(trim(line.substr(name.size() + 1)));
    return {};
}

} // namespace neartie
