#pragma once

#include "http/client.h"

#include <array>

struct curl_slist;

namespace neartie {

/// libcurl wants this before any handle is made. Only the first call does anything. Throws Error.
void initialiseCurl();

/// A curl handle that reaches this server as Neartie always does: by HTTP/1.1, with the user's certificates, and past
/// any proxy if it is on this machine. The caller frees it. Throws Error.
void* newCurlHandle(const Endpoint& endpoint);

/// One request's curl handle, which can hold back the last byte of its body.
class Transfer {
public:
    using Sink = std::function<void(std::string_view bytes)>;

    Transfer(const Endpoint& endpoint, const std::string& url, const HttpRequest& request, Sink sink);
    ~Transfer();
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;

    void* handle() const { return m_handle; }
    /// Only the last byte remains to be sent.
    bool poised() const { return m_poised; }
    bool released() const { return m_released; }
    void release(std::int64_t nowUs);
    /// Dates the bytes that came since the last call.
    void stamp(std::int64_t nowUs);
    std::int64_t releasedUs() const { return m_reply.releasedUs; }
    /// Where the reply redirects to. Empty if it does not.
    std::string redirect() const;
    /// `code` is curl's result.
    HttpReply finish(int code, std::int64_t nowUs);

private:
    static std::size_t send(char* buffer, std::size_t size, std::size_t count, void* self);
    static std::size_t receive(char* bytes, std::size_t size, std::size_t count, void* self);
    static std::size_t receiveHeader(char* bytes, std::size_t size, std::size_t count, void* self);

    const HttpRequest& m_request;
    Sink m_sink;
    void* m_handle;
    curl_slist* m_headers = nullptr;
    std::array<char, 256> m_curlError{};
    HttpReply m_reply;
    std::size_t m_sent = 0;
    bool m_poised = false;
    bool m_released = false;
};

} // namespace neartie
