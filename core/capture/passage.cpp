#include "capture/passage.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "http/endpoint.h"
#include "masking/marks.h"
#include "masking/rewriter.h"
#include "masking/shapes.h"
#include "model/prompt_json.h"
#include "model/request_body.h"
#include "replies/reply.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

/// Empty unless it is a route that Neartie knows.
std::string knownRouteOf(const Passage& passage) {
    try {
        return passage.method == "POST" ? Endpoint::parse(passage.url).route : "";
    } catch (const Error&) {
        return {};
    }
}

/// Those that say how a reply is laid out, or whether a gateway had it stored.
bool isPlainReplyHeader(const std::string& name) {
    return name.ends_with("cache-status") ||
           isAmong(name, " content-length content-encoding date age server retry-after x-cache helicone-cache ");
}

} // namespace

Passage withoutSecrets(Passage passage) {
    const Json body = parseJsonOrNull(passage.request.body);
    passage.asksModel = !knownRouteOf(passage).empty() || looksLikeGeneration(body);
    if (!passage.asksModel)
        passage.request.body = passage.reply.body = "";

    std::vector<std::string> secrets;
    const auto kept = [](std::string_view text) { return std::string(text); };
    const Rewriter rewriter({[&](const NamedValue& each) {
                                 if (each.sensitivity == Sensitivity::Secret)
                                     secrets.push_back(each.value);
                                 return each.sensitivity == Sensitivity::Secret    ? std::string(MaskMark)
                                        : each.sensitivity == Sensitivity::Unknown ? taggedMark(each.value)
                                                                                   : each.value;
                             },
                             kept, kept});
    passage.url = rewriter.url(passage.url);
    for (Fact& header : passage.request.headers)
        header.value =
            lowercase(header.name) == "content-length" ? header.value : rewriter.header(header.name, header.value);
    for (Fact& header : passage.reply.headers)
        header.value =
            isPlainReplyHeader(lowercase(header.name)) ? header.value : rewriter.header(header.name, header.value);
    passage.request.body = body.is_structured() ? rewriter.request(passage.request.body) : "";
    if (passage.status / 100 != 2)
        passage.reply.body = maskSecretShapes(passage.reply.body);

    // A server may repeat a key in an error, and an agent may have read its own into a prompt. Clients of local servers
    // send a word such as "ollama" for a key, and that may well stand in a prompt too.
    constexpr std::size_t ShortestKeyInAnswer = 12;
    for (const std::string& secret : secrets) {
        const bool couldBeWord = secret.size() < ShortestKeyInAnswer;
        if (!couldBeWord)
            passage.request.body = replaceAll(passage.request.body, secret, MaskMark);
        if (!couldBeWord || passage.status / 100 != 2)
            passage.reply.body = replaceAll(passage.reply.body, secret, MaskMark);
        passage.error = couldBeWord ? passage.error : replaceAll(passage.error, secret, MaskMark);
    }
    return passage;
}

std::string questionOf(const Passage& passage) {
    try {
        return promptAsItIs(passage.request.body, knownRouteOf(passage)).text;
    } catch (const Error&) {
        return fmt::format("{} {}", passage.method,
                           passage.url.substr(std::min(passage.url.find('/', 8), passage.url.size())));
    }
}

std::string answerOf(const Passage& passage) {
    const Answer answer = parseReply(passage.reply.body, {.httpStatus = passage.status}).answer;
    return answer.whole()                                 ? answer.payload->text()
           : !passage.error.empty() || !passage.asksModel ? passage.error
                                                          : answer.error;
}

} // namespace neartie
