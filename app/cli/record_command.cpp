#include "commands.h"
#include "interrupt.h"
#include "output.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/proxy.h"
#include "http/endpoint.h"
#include "model/command_line.h"

#include <fmt/format.h>

#include <atomic>

namespace neartie::cli {

int recordCommand(const Arguments& arguments) {
    const std::stop_token stop = stopOnInterrupt();
    std::atomic_size_t turns = 0;
    std::atomic_size_t lost = 0;
    const auto tell = [&](const Passage& passage) {
        if (passage.asksModel || !passage.error.empty())
            printRemark(fmt::format("{:>5}  HTTP {}  {:6.2f} s  {}{}", passage.asksModel ? std::to_string(++turns) : "",
                                    passage.status, passage.seconds, printable(shortened(questionOf(passage), 60)),
                                    passage.error.empty() ? "" : " (" + passage.error + ")"));
    };
    const auto tellOfLoss = [&](const std::string& reason) {
        ++lost;
        printRemark("neartie: " + reason);
    };
    {
        const Proxy proxy({arguments.inputs.front(), arguments.listen, arguments.out, tell, tellOfLoss});
        printRemark(fmt::format(
            "Recording at {0}. Give your app this address in the place of the server's; for an OpenAI client, {0}{1}. Ctrl+C ends it.",
            proxy.url(), Endpoint::parse(arguments.inputs.front()).apiPath));
        waitForStop(stop);
    }
    printRemark(fmt::format(
        "{0} holds {1}, with their prompts. Find what moves them: neartie investigate --requests {0}. Compare two runs: neartie diff {0} OTHER.har",
        joinCommand(std::vector{arguments.out}), counted(turns, "turn")));
    if (lost > 0)
        throw Error(fmt::format("{} could not be stored, for the reason above.", counted(lost, "request")));
    return NoDifference;
}

} // namespace neartie::cli
