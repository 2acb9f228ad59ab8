#include "capture/har_file.h"

#include "base/base64.h"
#include "base/error.h"
#include "base/json.h"
#include "base/resources.h"
#include "base/text.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <unistd.h>

namespace neartie {
namespace {

constexpr std::string_view ClosingBrackets = "]}}\n";

Json messageToJson(const Passage::Message& message) {
    Json json{{"httpVersion", "HTTP/1.1"},
              {"cookies", Json::array()},
              {"headers", Json::array()},
              {"headersSize", -1},
              {"bodySize", message.size}};
    for (const Fact& header : message.headers)
        json["headers"].push_back({{"name", header.name}, {"value", header.value}});
    return json;
}

std::string mimeTypeOf(const Passage::Message& message) {
    for (const Fact& header : message.headers)
        if (lowercase(header.name) == "content-type")
            return header.value;
    return {};
}

Json entryOf(const Passage& passage) {
    Json request = messageToJson(passage.request);
    request.update({{"method", passage.method}, {"url", passage.url}, {"queryString", Json::array()}});
    if (!passage.request.body.empty())
        request["postData"] = {{"mimeType", mimeTypeOf(passage.request)}, {"text", passage.request.body}};

    const std::string& body = passage.reply.body;
    Json content{{"size", passage.reply.size}, {"mimeType", mimeTypeOf(passage.reply)}, {"text", body}};
    if (validUtf8(body) != body)
        content.update({{"text", toBase64(body)}, {"encoding", "base64"}});
    Json response = messageToJson(passage.reply);
    response.update(
        {{"status", passage.status}, {"statusText", ""}, {"redirectURL", ""}, {"content", std::move(content)}});
    // Browsers give the reason for a failure under this name too.
    if (!passage.error.empty())
        response["_error"] = passage.error;

    return {{"startedDateTime",
             fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(passage.beganUs / 1'000'000), passage.beganUs % 1'000'000)},
            {"time", passage.seconds * 1e3},
            {"request", std::move(request)},
            {"response", std::move(response)},
            {"cache", Json::object()},
            {"timings",
             {{"send", 0},
              {"wait", passage.secondsToFirstByte * 1e3},
              {"receive", (passage.seconds - passage.secondsToFirstByte) * 1e3}}}};
}

bool writeAt(int descriptor, std::string_view bytes, std::int64_t place) {
    for (ssize_t written = 0; !bytes.empty(); bytes.remove_prefix(written), place += written)
        if ((written = pwrite(descriptor, bytes.data(), bytes.size(), place)) < 0)
            return false;
    return true;
}

} // namespace

HarFile::HarFile(const Path& path)
    : m_path(path), m_descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
    if (m_descriptor < 0)
        throw Error(fmt::format("Cannot create {}: {}. Choose another name.", path.string(), systemError()));
    try {
        extend(fmt::format(R"({{"log":{{"version":"1.2","creator":{{"name":"neartie","version":"{}"}},"entries":[)",
                           version()));
    } catch (const Error&) {
        close(m_descriptor);
        throw;
    }
}

HarFile::~HarFile() {
    fsync(m_descriptor);
    close(m_descriptor);
}

void HarFile::append(const Passage& passage) {
    const std::string entry = dumpJson(entryOf(passage));
    const std::scoped_lock lock(m_mutex);
    extend((m_hasEntries ? "," : "") + entry);
    m_hasEntries = true;
}

void HarFile::extend(const std::string& text) {
    if (!writeAt(m_descriptor, fmt::format("{}\n{}", text, ClosingBrackets), m_end)) {
        const std::string reason = systemError();
        if (ftruncate(m_descriptor, m_end) == 0)
            writeAt(m_descriptor, ClosingBrackets, m_end);
        throw Error(fmt::format("Cannot write to {}: {}. The earlier entries are kept.", m_path.string(), reason));
    }
    m_end += std::ssize(text) + 1;
}

} // namespace neartie
