#include "lab/server/options.h"

#include <charconv>
#include <map>
#include <sstream>
#include <stdexcept>

namespace neartie::lab {
namespace {

template <typename Number>
Number flagNumber(const std::string& flag, const std::string& text, Number lowest, Number highest) {
    Number number{};
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    if (parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() && number >= lowest && number <= highest)
        return number;
    std::ostringstream message;
    message << flag << " takes a number from " << lowest << " to " << highest << ", not '" << text << "'";
    throw std::runtime_error(message.str());
}

} // namespace

LabOptions parseOptions(const std::vector<std::string>& arguments) {
    LabOptions options;
    Mechanisms& mechanisms = options.mechanisms;
    const std::map<std::string, bool*> switches{{"--batch-invariant", &mechanisms.batchInvariant},
                                                {"--attention-split", &mechanisms.attentionSplit},
                                                {"--cache-f16", &mechanisms.cacheF16},
                                                {"--autotune", &options.autotune},
                                                {"--timed-share", &mechanisms.timedShare},
                                                {"--slow-first-request", &mechanisms.slowFirstRequest},
                                                {"--stale-slot", &mechanisms.staleSlot},
                                                {"--bf16-logits", &mechanisms.bf16Logits},
                                                {"--help", &options.help},
                                                {"--version", &options.version}};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string& flag = arguments[index];
        const auto value = [&] {
            if (++index == arguments.size())
                throw std::runtime_error(flag + " needs a value");
            return arguments[index];
        };
        if (switches.contains(flag))
            *switches.at(flag) = true;
        else if (flag == "--host")
            options.host = value();
        else if (flag == "--port")
            options.port = flagNumber(flag, value(), 1, 65535);
        else if (flag == "--slots" || flag == "-np")
            options.slots = flagNumber(flag, value(), 1, 1024);
        else if (flag == "--step-ms")
            options.stepTime = Milliseconds(flagNumber(flag, value(), 0.0, 60'000.0));
        else if (flag == "--profile")
            options.profile = value();
        else if (flag == "--fixed-share")
            mechanisms.fixedShare = flagNumber(flag, value(), 0.0, 1.0);
        else if (flag == "--repeat-penalty")
            options.defaults.sampling.repeatPenalty = flagNumber(flag, value(), 0.01F, 100.0F);
        else if (flag == "--no-cache-prompt")
            options.defaults.reusePrefix = false;
        else
            throw std::runtime_error("unknown flag " + flag + "; --help lists them");
    }
    return options;
}

std::string_view usage() {
    return R"(A small, real inference server with llama-server's protocol and planted causes of nondeterminism.

Usage: neartie-lab [FLAG]...

  --host ADDRESS         default 127.0.0.1
  --port N               default 8080
  --slots N, -np N       sequences that can share a step; default 16
  --step-ms X            the least time that a step takes; default 2
  --repeat-penalty X     for requests that give none; default 1
  --no-cache-prompt      reuse no prefix unless a request asks for it
  --help, --version

Mechanisms, and the cause that each plants:
  (on by default)        width: how a sum is split depends on the number of sequences in the step
  --batch-invariant      removes that
  --attention-split      neighbours: how attention is split depends on the longest sequence in the step
  --cache-f16            cache: a cached prefix is stored as float16
  --autotune             restart: a kernel is picked by timing at each start
  --profile FILE         restart: a kernel is picked from FILE, which is rewritten at exit
  --timed-share          repeat: the clock decides what share of a prompt takes a second path
  --fixed-share X        fixes that share, from 0 to 1
  --slow-first-request   warm-up: the first request takes a fallback kernel
  --stale-slot           history: a bug, by which the first token attends to the slot's last prompt
  --bf16-logits          no cause, but logprobs lie on a grid
)";
}

} // namespace neartie::lab
