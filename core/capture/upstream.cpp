#include "capture/upstream.h"

#include "base/text.h"
#include "http/transfer.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <memory>

namespace neartie {
namespace {

struct Reception {
    void* handle;
    Passage& passage;
    const Upstream::Receiver& receiver;
    bool hasHead = false;
};

std::size_t takeHeaderLine(char* bytes, std::size_t size, std::size_t count, void* state) {
    auto& [handle, passage, receiver, hasHead] = *static_cast<Reception*>(state);
    const std::string_view line = trim({bytes, size * count});
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    // What comes before the real head is a 100 Continue, and what comes after it is a trailer.
    if (status < 200 || hasHead || line.starts_with("HTTP/"))
        return size * count;
    if (line.empty()) {
        hasHead = true;
        passage.status = static_cast<int>(status);
        return receiver.head() ? size * count : 0;
    }
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos && !isHopByHop(line.substr(0, colon)))
        passage.reply.headers.push_back(
            {std::string(line.substr(0, colon)), std::string(trim(line.substr(colon + 1)))});
    return size * count;
}

std::size_t takeBody(char* bytes, std::size_t size, std::size_t count, void* state) {
    return static_cast<Reception*>(state)->receiver.body({bytes, size * count}) ? size * count : 0;
}

int askWhetherWanted(void* state, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<Reception*>(state)->receiver.stillWanted() ? 0 : 1;
}

} // namespace

bool isHopByHop(std::string_view name) {
    return isAmong(
        lowercase(name),
        " connection keep-alive proxy-connection proxy-authenticate proxy-authorization te trailer transfer-encoding upgrade ");
}

Upstream::Upstream(const Endpoint& server) : m_handle(newCurlHandle(server)) {}

Upstream::~Upstream() {
    curl_easy_cleanup(m_handle);
}

std::string Upstream::send(Passage& passage, const Receiver& receiver) {
    // An empty value keeps curl from adding a header that the client did not send.
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(curl_slist_append(nullptr, "Expect:"),
                                                               curl_slist_free_all);
    std::string given = " ";
    for (const auto& [name, value] : passage.request.headers) {
        given += lowercase(name) + " ";
        if (lowercase(name) != "content-length")
            curl_slist_append(headers.get(), fmt::format("{}{}{}", name, value.empty() ? ";" : ": ", value).c_str());
    }
    for (const std::string name : {"accept", "content-type"})
        if (!isAmong(name, given))
            curl_slist_append(headers.get(), (name + ":").c_str());

    Reception reception{m_handle, passage, receiver};
    std::array<char, CURL_ERROR_SIZE> reason{};
    const auto set = [this](CURLoption option, auto value) { curl_easy_setopt(m_handle, option, value); };
    set(CURLOPT_URL, passage.url.c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_HTTPGET, 1L);
    set(CURLOPT_NOBODY, passage.method == "HEAD" ? 1L : 0L);
    if (!passage.request.body.empty() || isAmong(passage.method, " POST PUT PATCH ")) {
        set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(passage.request.body.size()));
        set(CURLOPT_POSTFIELDS, passage.request.body.data());
    }
    set(CURLOPT_CUSTOMREQUEST, passage.method.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_ERRORBUFFER, reason.data());
    set(CURLOPT_HEADERFUNCTION, takeHeaderLine);
    set(CURLOPT_WRITEFUNCTION, takeBody);
    set(CURLOPT_XFERINFOFUNCTION, askWhetherWanted);
    for (const CURLoption option : {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_XFERINFODATA})
        set(option, &reception);
    set(CURLOPT_NOPROGRESS, 0L);
    const CURLcode code = curl_easy_perform(m_handle);
    // The handle outlives what these refer to.
    set(CURLOPT_NOPROGRESS, 1L);
    set(CURLOPT_ERRORBUFFER, nullptr);
    return code == CURLE_OK ? "" : reason[0] != 0 ? reason.data() : curl_easy_strerror(code);
}

} // namespace neartie
