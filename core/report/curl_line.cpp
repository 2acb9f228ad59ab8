#include "report/curl_line.h"

#include "base/text.h"
#include "hosts/host.h"
#include "http/endpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace neartie {
namespace {

/// Controls are spelled out, because a terminal acts on them before the shell sees any quote.
std::string curlWord(std::string_view text) {
    if (printable(text) == text)
        return "'" + replaceAll(text, "'", "'\\''") + "'";
    std::string word = "$'";
    for (const unsigned char byte : text)
        word += byte < 0x20 || byte >= 0x7F || byte == '\'' || byte == '\\' || byte == '!'
                    ? fmt::format("\\x{:02x}", byte)
                    : std::string(1, static_cast<char>(byte));
    return word + "'";
}

std::string curlAddress(const Arm& arm, const std::string& route) {
    const std::string port = std::to_string(fixedPortOf(arm).value_or(8080));
    const std::string url =
        Endpoint::parse(arm.url.empty() ? "127.0.0.1:" + port : replaceAll(arm.url, "{port}", port)).urlOf(route);
    const std::size_t at = url.find(":" + port);
    if (!arm.launched() || fixedPortOf(arm) || at == std::string::npos)
        return curlWord(url);
    return curlWord(url.substr(0, at + 1)) + "\"${PORT:-8080}\"" + curlWord(url.substr(at + 1 + port.size()));
}

} // namespace

std::string curlLine(const Arm& arm, const Exchange& exchange) {
    std::string line =
        "curl -sS -N --globoff --url " + curlAddress(arm, exchange.route) + " -H 'Content-Type: application/json'";
    if (const std::string& name = arm.apiKeyEnv; !name.empty() || !arm.pastedKey.empty()) {
        const bool variable = !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
                              std::ranges::all_of(name, [](unsigned char letter) {
                                  return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_');
                              });
        line += fmt::format(R"( -H "Authorization: Bearer ${}")", variable ? name : "API_KEY");
    }
    return line + " --data-raw " + curlWord(exchange.request);
}

} // namespace neartie
