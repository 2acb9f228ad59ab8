#include "import/reply_file.h"

#include "base/error.h"
#include "base/json_values.h"
#include "base/patterns.h"
#include "base/text.h"
#include "import/reply_finder.h"
#include "import/run_results.h"
#include "import/trainer_dump.h"
#include "replies/framing.h"
#include "replies/reply.h"
#include "replies/shape.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace neartie {
namespace {

/// Takes off the headers that `curl -i` prints, also those of a proxy, a redirect or 100 Continue. Gives the status.
int takeHeaders(std::string_view& text) {
    int status = 200;
    while (text.starts_with("HTTP/") && text.find(' ') < 10) {
        std::from_chars(text.data() + text.find(' ') + 1, text.data() + text.size(), status);
        const std::size_t end = text.find("\n\n");
        text = end == std::string_view::npos ? std::string_view() : text.substr(end + 2);
    }
    return status;
}

ReplyFile readBatch(std::string_view text, const Path& file) {
    ReplyFile batch;
    std::set<std::string> ids;
    forEachJsonValue(text, file, [&](const Json& line) {
        const Json& id = member(line, "custom_id");
        if (id.is_null() || (!line.contains("response") && !line.contains("error")))
            throw Error("A line of a batch's output needs `custom_id` and `response`. Is this its input?");
        const std::string name = idOf(id);
        if (!ids.insert(name).second)
            throw Error(
                fmt::format("The custom_id \"{}\" stands twice, so the replies cannot be joined. Remove one.", name));
        const Json& response = member(line, "response");
        const Json& body = !member(line, "error").is_null() ? line
                           : response.contains("body")      ? member(response, "body")
                                                            : response;
        const std::string bytes = body.is_string() ? textOf(body) : dumpJson(body);
        const auto status = static_cast<int>(integerOf(member(response, "status_code")).value_or(200));
        for (std::size_t choice = 0, count = choicesIn(bytes); choice < count; ++choice) {
            const ParsedReply parsed = parseReply(bytes, {.httpStatus = status, .choice = choice});
            if (batch.form.empty() && parsed.answer.whole())
                batch.form = "batch of " + formOf(parsed, false);
            batch.items.push_back(
                {choice == 0 ? name : fmt::format("{}, choice {}", name, choice), parsed.answer, {bytes, choice}});
        }
    });
    return batch;
}

bool isMarkup(std::string_view text) {
    return lowercase(text.substr(0, 15)).starts_with("<!doctype html") || lowercase(text.substr(0, 5)) == "<html";
}

ReplyFile plainTextOf(std::string_view text) {
    PayloadBuilder payload;
    payload.appendText(text);
    return {"plain text", true, {{"", {.outcome = Outcome::Whole, .payload = std::move(payload).build()}}}};
}

/// What `jq .choices[0].message.content` prints for several replies: a string a line, or null for an error. Empty if
/// the text is anything else.
std::vector<ReplyFile> readQuotedTexts(std::string_view text) {
    std::vector<ReplyFile> replies;
    for (const std::string_view line : split(text, '\n')) {
        if (trim(line).empty())
            continue;
        const Json value = parseJsonOrNull(line);
        // A string may also hold a whole reply, which the finder reads.
        if ((!value.is_string() && trim(line) != "null") || shapeOf(parseJsonOrNull(textOf(value))) != nullptr)
            return {};
        ReplyFile& reply = replies.emplace_back(plainTextOf(textOf(value)));
        reply.plainText = false;
        reply.part = fmt::format("reply {}", replies.size());
        if (textOf(value).empty())
            reply.items.front().answer = {.error = "null or an empty text stands in the place of a reply"};
    }
    return replies.size() > 1 ? replies : std::vector<ReplyFile>();
}

std::vector<ReplyFile> readBatchOutput(std::string_view text, const Path& file) {
    return hasJsonKey(text, "custom_id") ? std::vector{readBatch(text, file)} : std::vector<ReplyFile>();
}

ReplyFile readReply(std::string_view body) {
    ReplyFile reply;
    for (std::size_t choice = 0, count = choicesIn(body); choice < count; ++choice) {
        const ParsedReply parsed = parseReply(body, {.choice = choice});
        reply.form = choice == 0 ? formOf(parsed, splitFrames(body).streamed) : reply.form;
        reply.items.push_back(
            {choice == 0 ? "" : fmt::format("choice {}", choice), parsed.answer, {std::string(body), choice}});
    }
    return reply;
}

/// Whether the text is a reply, a stream or one reply a line, with nothing around them.
bool holdsBareReplies(std::string_view text) {
    const Framing framing = splitFrames(text);
    const auto isKnown = [](const Frame& frame) { return shapeOf(parseJsonOrNull(frame.data)) != nullptr; };
    return trim(text).starts_with('{') || trim(text).starts_with('[')
               ? isKnown(framing.frames.front())
               : framing.streamed && std::ranges::any_of(framing.frames, isKnown) && !contains(text, "\n{");
}

std::vector<ReplyFile> readReplies(std::string_view text, const Path& file) {
    if (trim(text).starts_with("HTTP/"))
        text.remove_prefix(text.find("HTTP/"));
    const int status = takeHeaders(text);
    const auto refuse = [&](std::string_view what) {
        throw Error(fmt::format("{} {}. Save a reply that has an answer in it.", file.string(), what));
    };
    if (status / 100 != 2 || isMarkup(trim(text)))
        refuse(fmt::format("is a saved error, not an answer ({}{})",
                           status == 200 ? "" : fmt::format("HTTP {}: ", status), errorMessage(text)));
    if (trim(text).empty())
        refuse("is empty");
    const bool object = trim(text).starts_with('{');
    if (std::vector<ReplyFile> texts = readQuotedTexts(text); !texts.empty())
        return texts;

    const std::string found = holdsBareReplies(text) ? "" : findReplies(text, file);
    std::vector<ReplyFile> replies;
    for (const std::string_view body : splitReplies(found.empty() ? text : found)) {
        replies.push_back(readReply(body));
        replies.back().part = fmt::format("reply {}", replies.size());
        replies.back().wrapped = !found.empty() && !object && !trim(text).starts_with('[');
    }
    if (replies.size() > 1)
        return replies;

    replies.front().part.clear();
    const std::string extension = lowercase(file.extension().string());
    const bool structured = contains(extension, "json") || extension == ".sse" || extension == ".har" ||
                            trim(text).starts_with("data:") || trim(text).starts_with("event:") ||
                            holdsBareReplies(text) ||
                            (object && trim(trim(text).substr(1)).starts_with('"') && parseJsonOrNull(text).is_null());
    for (const ReplyFile::Item& item : replies.front().items) {
        const bool unread = item.answer.error.starts_with("the reply is ");
        if (unread && !structured)
            return {plainTextOf(text)};
        if (item.answer.outcome == Outcome::Failed)
            refuse(unread ? "cannot be read: " + item.answer.error
                          : fmt::format("is a saved error, not an answer ({})", item.answer.error));
    }
    return replies;
}

} // namespace

std::string formOf(const ParsedReply& reply, bool streamed) {
    const Payload& payload = *reply.answer.payload;
    std::size_t top = 0;
    for (std::size_t position = 0; position < payload.size(); ++position)
        top = std::max(top, payload.top(position).size());
    if (payload.traits().hasInputs)
        return fmt::format("{}, {}", payload.text(), nameOf(payload.grade()));
    if (payload.traits().hasOptions)
        return fmt::format("{}, {}, {}", reply.shape, nameOf(payload.grade()), counted(payload.size(), "question"));
    // Routes of one engine share a shape, but not what they list.
    return fmt::format("{}{}, {}{}{}{}", reply.shape, streamed ? " stream" : "", nameOf(payload.grade()),
                       payload.hasIds() ? ", ids" : "", payload.size() > 0 && !payload.hasBytes() ? " only" : "",
                       top > 0 ? fmt::format(", top {}", top) : "");
}

bool isTensorDump(const Path& file) {
    constexpr std::array extensions{".pt", ".pth", ".pkl", ".pickle", ".npy", ".npz", ".safetensors"};
    const std::string start = readFileStart(file, 512);
    // A pickle begins with its protocol's number, and torch.save puts one first in a ZIP.
    return std::ranges::count(extensions, lowercase(file.extension().string())) > 0 ||
           (start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5) ||
           (start.starts_with("PK") && contains(start, "data.pkl"));
}

std::vector<ReplyFile> readReplyFile(const Path& file) {
    if (isTensorDump(file))
        throw Error(fmt::format(
            "{} is a pickle or a binary dump of tensors. Neartie never loads one, since a pickle can run code. "
            "Where you made it, write its tensors as JSON lists under their own names, as in: "
            "json.dump(torch.load(FILE), open(\"dump.json\", \"w\"), default=lambda tensor: tensor.tolist())",
            file.string()));
    const std::string text = replaceAll(readTextFile(file), "\r\n", "\n");
    const std::string values = onlyJsonValuesOf(text);
    // A line that was dropped may have stood for a row, unless it is a fence or a comment.
    static const Pattern harmless(R"((?m)(^[ \t]*(?:```|~~~|#).*|[\s,]+))");
    const auto sizeOfContent = [](std::string_view each) {
        return harmless.replaceAll(each, [](std::string_view) { return ""; }).size();
    };
    for (const auto reader : {readTrainerDump, readRunResults, readBatchOutput}) {
        std::vector<ReplyFile> parts = reader(values, file);
        const bool wrapped =
            !parts.empty() && trim(values).size() != trim(text).size() && sizeOfContent(values) != sizeOfContent(text);
        for (ReplyFile& part : parts)
            part.wrapped = wrapped;
        if (!parts.empty())
            return parts;
    }
    return readReplies(text, file);
}

} // namespace neartie
