// libFuzzer targets for Neartie's own parsers. NEARTIE_FUZZ names the one to run. An Error is a good answer.
#include "base/error.h"
#include "evidence/fork.h"
#include "recording/packing.h"
#include "replies/reply.h"
#include "replies/reply_file.h"
#include "study/command_line.h"
#include "study/curl_command.h"
#include "study/prompt_file.h"
#include "study/study_file.h"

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
    readReplyFile(asFile("reply", bytes));
}

void fuzzCommand(std::string_view bytes) {
    const std::vector<std::string> words = splitCommand(bytes);
    require(bytes.find('\r') != std::string_view::npos || bytes.find("$'") != std::string_view::npos ||
            splitCommand(joinCommand(words)) == words);
    // With an @ it would read a file.
    if (bytes.find('@') == std::string_view::npos)
        studyFromCurl(bytes);
}

const std::map<std::string, std::function<void(std::string_view)>> Targets{
    {"reply", fuzzReply},
    {"command", fuzzCommand},
    {"payload", [](std::string_view bytes) { unpack(compress(bytes)); }},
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
