// libFuzzer targets for Neartie's own parsers. NEARTIE_FUZZ names the one to run. An Error is a good answer.
#include "base/error.h"
#include "bundle/without_prompts.h"
#include "evidence/fork.h"
#include "import/curl_command.h"
#include "import/reply_file.h"
#include "import/saved_replies.h"
#include "import/study_file.h"
#include "masking/redactor.h"
#include "model/command_line.h"
#include "replies/reply.h"
#include "store/packing.h"
#include "store/prompt_file.h"
#include "trace/closer_look.h"
#include "wording/trace_text.h"
#include "wording/wording.h"

#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>

namespace {

using namespace neartie;

void require(bool holds) {
    if (!holds)
        std::abort();
}

Path asFile(const char* name, std::string_view bytes) {
    static const TemporaryFolder folder;
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
}

void fuzzReply(std::string_view bytes) {
    const PayloadPtr payload = parseReply(bytes).answer.payload;
    require(unpack(pack(*payload))->fingerprint() == payload->fingerprint());
    judgeFork(*payload, *parseReply(bytes.substr(0, bytes.size() / 2)).answer.payload, {});
    parseReply(bytes, {.choice = EveryChoice});
    const Path file = asFile("reply", bytes);
    const SavedReplies saved = readSavedReplies(std::vector{file, file});
    textOf(saved.recording, analyse(saved.recording));
}

void fuzzCommand(std::string_view bytes) {
    const std::vector<std::string> words = splitCommand(bytes);
    require(bytes.find('\r') != std::string_view::npos || bytes.find("$'") != std::string_view::npos ||
            splitCommand(joinCommand(words)) == words);
    // With one of these it would read a file.
    if (bytes.find_first_of("@(`") == std::string_view::npos)
        studyFromCurl(bytes);
}

void fuzzMask(std::string_view bytes) {
    const std::string text(bytes);
    const Study study{.prompts = {{.text = "Tell me"}}, .arms = {{.command = {"ssh", text}, .url = text}}};
    const Redactor redactor({.study = study}, {});
    for (const bool failed : {false, true}) {
        redactor.reply(text, failed);
        replyWithoutPrompts(text, failed);
    }
    redactor.request(text);
    redactor.message(text);
    redactor.study(study);
}

/// Random bytes seldom make whole columns, so it also starts from a sound payload and overwrites parts of it.
void fuzzPayload(std::string_view bytes) {
    const PayloadPtr sound =
        parseReply(
            R"({"content":"ab","stop":true,"completion_probabilities":[{"id":1,"token":"a",)"
            R"("logprob":-1,"top_logprobs":[{"id":1,"token":"a","logprob":-1}]},{"id":2,"token":"b","logprob":-2}]})")
            .answer.payload;
    std::string columns = decompress(pack(*sound), MiB);
    for (std::size_t at = 1; at < bytes.size(); at += 2)
        columns[static_cast<unsigned char>(bytes[at - 1]) % columns.size()] = bytes[at];
    judgeFork(*sound, *unpack(compress(bytes.starts_with('\1') ? bytes : columns)), {});
}

/// The seeds hold one request in round 0 and another in round 1, and a closer look.
void fuzzTrace(std::string_view bytes) {
    const auto file = std::make_shared<const std::string>(bytes);
    const RecordedAnswer answer{
        parseReply(R"({"content":"a","stop":true,"completion_probabilities":[{"id":1,"token":"a","logprob":-1,)"
                   R"("top_logprobs":[{"id":1,"token":"a","logprob":-1},{"id":2,"token":"b","logprob":-2}]}]})")
            .answer};
    const Recording recording{.starts = {Start()}, .rounds = {Round()}, .answers = {answer}};
    const RecordedTrace trace{
        .outcome = TraceOutcome::Faithful, .sides = {{{{}, 0, 1, file}, {{}, 1, 1, file}}}, .closerLook = *file};
    textOfTrace(recording, trace, analyseTrace(recording, trace));
    const TracedPair pair(recording, trace);
    if (const std::optional<OriginPlace> origin = findOrigin(pair))
        ordersForCloserLook(pair, *origin);
    require(TracedPair(recording, withoutOtherRows(trace, pair)).commonLength() == pair.commonLength());
}

const std::map<std::string, std::function<void(std::string_view)>> Targets{
    {"reply", fuzzReply},
    {"command", fuzzCommand},
    {"mask", fuzzMask},
    {"payload", fuzzPayload},
    {"trace", fuzzTrace},
    {"csv", [](std::string_view bytes) { loadPrompts(asFile("p.csv", bytes)); }},
    {"prompts", [](std::string_view bytes) { loadPrompts(asFile("p", bytes)); }},
    {"study", [](std::string_view bytes) {
         if (bytes.find("_file") == std::string_view::npos)
             toToml(parseStudy(bytes, "s.toml"));
     }}};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const name = std::getenv("NEARTIE_FUZZ");
    try {
        Targets.at(name != nullptr ? name : "reply")({reinterpret_cast<const char*>(data), size});
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
